# GNU General Public License v3.0 or later (see LICENSE)
"""The ollama_list module."""

from __future__ import annotations

DOCUMENTATION = r"""
module: ollama_list
short_description: List the installed Ollama models that are worth measuring
description:
  - Returns one model for each set of weights, with its size and tier.
  - Sets aside, each with its reason, C(benchmark_skip_aliases), further names of the same weights, models that cannot
    generate text, and cloud models. No request is made for a cloud model.
  - Changes nothing and runs no inference, so it works in check mode.
author: slotbench maintainers (!UNKNOWN)
extends_documentation_fragment:
  - slotbench.ollama.options
  - slotbench.ollama.options.api_key
options:
  url:
    description: The Ollama instance, as seen from the host. By default C(ollama_general_url) of O(settings).
    type: str
"""

EXAMPLES = r"""
- name: List the installed models
  slotbench.ollama.ollama_list:
    url: http://127.0.0.1:11434
  register: found

- name: List two of them, and fail if one is not installed
  slotbench.ollama.ollama_list:
    settings:
      benchmark_models: [qwen2.5-coder:7b, llama3.2]
"""

RETURN = r"""
models:
  description: The models to measure, by name; only those in C(benchmark_models) when that is set.
  type: list
  elements: dict
  returned: success
  contains:
    name: {description: Its own name., type: str}
    other_names: {description: Other installed names of the same weights., type: list}
    digest: {description: The hash of its manifest., type: str}
    weights: {description: The hash of its weights., type: str}
    size_gb: {description: Its size on disk., type: float}
    ram_gb: {description: Its estimated size in memory., type: float}
    tier: {description: "V(small), V(medium) or V(large).", type: str}
others:
  description: The models that C(benchmark_models) left out, in the same form.
  type: list
  elements: dict
  returned: success
set_aside:
  description: Name to reason, for every other installed name.
  type: dict
  returned: success
"""


from ..module_utils._module import API_KEY_OPTION, SETTINGS_OPTION, run_module
from ..module_utils._servers.discovery import discover
from ..module_utils._servers.ollama import OllamaClient
from ..module_utils._types.codec import Json, decode
from ..module_utils._types.model import Listing
from ..module_utils._types.settings import Settings

ARGUMENT_SPEC = {"url": {"type": "str"}, **API_KEY_OPTION, **SETTINGS_OPTION}


def list_models(params: Json, _check_mode: bool) -> Listing:
    settings = decode(Settings, params["settings"] or {})
    client = OllamaClient(params["url"] or settings.ollama_general_url, params["api_key"])
    client.greet()
    return discover(client, settings)


def main() -> None:
    run_module(ARGUMENT_SPEC, list_models)


if __name__ == "__main__":
    main()
