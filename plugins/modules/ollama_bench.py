# GNU General Public License v3.0 or later (see LICENSE)
"""The ollama_bench module."""

from __future__ import annotations

DOCUMENTATION = r"""
module: ollama_bench
short_description: Measure Ollama models for the six slots
description:
  - Asks, times and checks models on one or two instances at once, one request at a time on each, with live progress.
  - Each reply is stored on the host as it arrives and is never asked for again, so a stopped run resumes.
  - Leaves each instance with the models that it held before. A second run on the same host is refused.
  - In check mode it prints its plan and runs no inference. It reports a change when it stored new replies.
author: slotbench maintainers (!UNKNOWN)
extends_documentation_fragment:
  - slotbench.ollama.options
  - slotbench.ollama.options.api_key
  - slotbench.ollama.options.instances
  - slotbench.ollama.options.payload
requirements:
  - numpy, on the host
  - bubblewrap, on the host, to run model code
options:
  models:
    description: The C(models) that M(slotbench.ollama.ollama_list) returned, or names. By default all installed models.
    type: list
    elements: raw
  others:
    description: The C(others) that M(slotbench.ollama.ollama_list) returned. They compete with their earlier figures.
    type: list
    elements: dict
    default: []
  set_aside:
    description: The C(set_aside) that M(slotbench.ollama.ollama_list) returned, to be listed in the run.
    type: dict
    default: {}
  profile:
    description: Score by checked answers or by form alone. By default C(benchmark_profile) of O(settings).
    type: str
    choices: [verified, classic]
  suites:
    description: Built-in suite names, or files on the controller. By default C(benchmark_suites) of O(settings).
    type: list
    elements: str
  previous_selection:
    description: A C(model_selection.json) on the controller, for present holders and earlier figures. It may be absent.
    type: path
"""

EXAMPLES = r"""
- name: List the installed models
  slotbench.ollama.ollama_list:
    url: http://127.0.0.1:11434
  register: found

- name: Measure them on both instances
  slotbench.ollama.ollama_bench:
    urls: [http://127.0.0.1:11434, http://127.0.0.1:11435]
    models: "{{ found.models }}"
    profile: classic
    state_dir: ~/.local/state/slotbench
  register: bench
"""

RETURN = r"""
run:
  description: The run, for M(slotbench.ollama.ollama_score).
  type: dict
  returned: unless in check mode
  contains:
    models: {description: "Name to measurement: speed, latency, form scores and pass counts.", type: dict}
    left_out: {description: Name to the reason why it has no measurement., type: dict}
    failure: {description: "Why the run ended early, such as an instance that went away; empty otherwise.", type: str}
    evidence: {description: "JSON text with every task, reply and verdict.", type: str}
plan:
  description: What would be measured.
  type: list
  elements: str
  returned: in check mode
"""


from ..module_utils._module import API_KEY_OPTION, INSTANCES_OPTIONS, PAYLOAD_OPTION, SETTINGS_OPTION, run_module
from ..module_utils._slots.benchmark import Benchmark
from ..module_utils._types.codec import decode
from ..module_utils._types.jobs import HostArguments, Started
from ..module_utils._types.payloads import BenchmarkPayload, unpack
from ..module_utils._types.settings import Settings

ARGUMENT_SPEC = {
    "models": {"type": "list", "elements": "raw"},
    "others": {"type": "list", "elements": "dict", "default": []},
    "set_aside": {"type": "dict", "default": {}},
    "profile": {"type": "str", "choices": ["verified", "classic"]},
    "suites": {"type": "list", "elements": "str"},
    "previous_selection": {"type": "path"},
    **INSTANCES_OPTIONS,
    **API_KEY_OPTION,
    **SETTINGS_OPTION,
    **PAYLOAD_OPTION,
}


def start(params: HostArguments, check_mode: bool) -> Started:
    payload = unpack(BenchmarkPayload, params["payload"])
    return Benchmark(decode(Settings, params["settings"]), params["api_key"], payload).start(check_mode)


def main() -> None:
    run_module(ARGUMENT_SPEC, start)


if __name__ == "__main__":
    main()
