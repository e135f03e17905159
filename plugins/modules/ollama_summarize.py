# GNU General Public License v3.0 or later (see LICENSE)
"""The ollama_summarize module."""

from __future__ import annotations

DOCUMENTATION = r"""
module: ollama_summarize
short_description: Compare models and prompts at summarizing a chat
description:
  - Has each model summarize a chat on the controller with each prompt, checks the summaries, and writes a record and
    a dashboard on the controller. C(docs/summary.md) describes the C(summary_*) variables that O(settings) takes.
  - With C(summary_url) the work runs on the controller, and the host is not contacted.
  - The chat is in no result, log or temporary file. In check mode the inputs are checked and no inference runs.
author: slotbench maintainers (!UNKNOWN)
extends_documentation_fragment:
  - slotbench.ollama.options
  - slotbench.ollama.options.api_key
  - slotbench.ollama.options.payload
requirements:
  - regex, on the controller
"""

EXAMPLES = r"""
- name: Compare two models on a chat
  slotbench.ollama.ollama_summarize:
    settings:
      summary_chat: private/chat.json
      benchmark_models: [qwen3:4b, llama3.2:3b]
"""

RETURN = r"""
record:
  description: The path of the JSON record.
  type: str
  returned: unless in check mode
dashboard:
  description: The path of the dashboard.
  type: str
  returned: unless in check mode
"""

from ..module_utils._module import API_KEY_OPTION, PAYLOAD_OPTION, SETTINGS_OPTION, run_module
from ..module_utils._summary.session import SummaryRun
from ..module_utils._types.codec import decode
from ..module_utils._types.jobs import HostArguments, Started
from ..module_utils._types.payloads import unpack
from ..module_utils._types.settings import SummarySettings
from ..module_utils._types.summary import SummaryPayload

ARGUMENT_SPEC = {**API_KEY_OPTION, **SETTINGS_OPTION, **PAYLOAD_OPTION}


def start(params: HostArguments, check_mode: bool) -> Started:
    payload = unpack(SummaryPayload, params["payload"])
    return SummaryRun(decode(SummarySettings, params["settings"]), params["api_key"], payload).start(check_mode)


def main() -> None:
    run_module(ARGUMENT_SPEC, start)


if __name__ == "__main__":
    main()
