# GNU General Public License v3.0 or later (see LICENSE)
"""The ollama_evaluate module."""

from __future__ import annotations

DOCUMENTATION = r"""
module: ollama_evaluate
short_description: Rank models on any suite, at Ollama or OpenAI-compatible endpoints
description:
  - Puts every task to every model, in one or more runs, with live progress. Endpoints that serve a model share it.
  - Each reply is stored on the host as it arrives, so a stopped evaluation resumes.
  - Leaves each Ollama with the models that it held before.
  - In check mode it prints its plan and runs no inference. It reports a change when it asked for new replies.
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
    description: The names to evaluate. By default C(benchmark_models) of O(settings), or else all that are served.
    type: list
    elements: str
  suites:
    description:
      - Built-in suite names, or files on the controller.
      - By default C(benchmark_suites) of O(settings), or else C(codebench).
    type: list
    elements: str
  results_dir:
    description:
      - A folder on the controller for the record, the reports and the plot.
      - With it, the leaderboard is printed, and a C(failure) fails the task once the files are written.
    type: path
  endpoints:
    description: The servers to ask, as seen from the host. By default the instances in O(urls), with O(api_key).
    type: list
    elements: dict
    suboptions:
      url:
        description: The server's base URL. For the OpenAI API it ends in C(/v1).
        type: str
        required: true
      api:
        description: The API to speak. By default C(openai) if the URL ends in C(/v1), and otherwise C(ollama).
        type: str
        choices: [ollama, openai]
      api_key:
        description: Bearer token for this server alone. It is never logged or stored.
        type: str
  judge:
    description: A model that grades free-form answers and explains failures. Tasks and replies are sent to it.
    type: dict
    suboptions:
      url:
        description: An OpenAI-compatible base URL.
        type: str
        required: true
      model:
        description: The judge's name there.
        type: str
        required: true
      api_key:
        description: Bearer token. It is never logged or stored.
        type: str
"""

EXAMPLES = r"""
- name: Rank the models of two servers on fifty problems
  slotbench.ollama.ollama_evaluate:
    suites: [gsm8k.jsonl]
    endpoints:
      - {url: "http://127.0.0.1:11434", api: ollama}
      - {url: "http://127.0.0.1:8080/v1", api: openai}
    settings: {benchmark_runs: 1, evaluate_limit: 50}
  register: evaluated
"""

RETURN = r"""
record:
  description: The evaluation.
  type: dict
  returned: unless in check mode
  contains:
    leaderboard: {description: "Each model's figures, best first.", type: list, elements: dict}
    unranked: {description: The same for models that were not fully measured., type: list, elements: dict}
    failure: {description: "Why it is incomplete, such as an endpoint that went away; empty otherwise.", type: str}
    evidence: {description: "JSON text with every task, reply and verdict. Absent with O(results_dir).", type: str}
path:
  description: The record's file.
  type: str
  returned: with O(results_dir)
plan:
  description: What would be evaluated.
  type: list
  elements: str
  returned: in check mode
"""


from ..module_utils._engine.store import ReplyStore
from ..module_utils._evaluate.evaluation import Evaluation
from ..module_utils._module import API_KEY_OPTION, INSTANCES_OPTIONS, PAYLOAD_OPTION, SETTINGS_OPTION, run_module
from ..module_utils._types.codec import decode
from ..module_utils._types.jobs import HostArguments, Started
from ..module_utils._types.payloads import EvaluationPayload, unpack
from ..module_utils._types.settings import EvaluateSettings

_SERVER = {"url": {"type": "str", "required": True}, **API_KEY_OPTION}
ARGUMENT_SPEC = {
    "models": {"type": "list", "elements": "str"},
    "suites": {"type": "list", "elements": "str"},
    "results_dir": {"type": "path"},
    "endpoints": {
        "type": "list",
        "elements": "dict",
        "options": {**_SERVER, "api": {"type": "str", "choices": ["ollama", "openai"]}},
    },
    "judge": {"type": "dict", "options": {**_SERVER, "model": {"type": "str", "required": True}}},
    **INSTANCES_OPTIONS,
    **API_KEY_OPTION,
    **SETTINGS_OPTION,
    **PAYLOAD_OPTION,
}


def start(params: HostArguments, check_mode: bool) -> Started:
    settings, payload = decode(EvaluateSettings, params["settings"]), unpack(EvaluationPayload, params["payload"])
    if payload.disposable:
        ReplyStore(settings.state_dir).discard(payload.disposable)
        return {}
    return Evaluation(settings, params["api_key"], payload).start(check_mode)


def main() -> None:
    run_module(ARGUMENT_SPEC, start)


if __name__ == "__main__":
    main()
