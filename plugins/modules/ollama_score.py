# GNU General Public License v3.0 or later (see LICENSE)
"""The ollama_score module."""

from __future__ import annotations

DOCUMENTATION = r"""
module: ollama_score
short_description: Rank a run's models and fill the six slots
description:
  - Works out each model's metrics, category and eligibility, the two rankings, the slots, and how sure each slot is.
  - It is pure arithmetic, so it changes nothing and works in check mode.
author: slotbench maintainers (!UNKNOWN)
requirements:
  - numpy, on the host
options:
  run:
    description: The C(run) that M(slotbench.ollama.ollama_bench) returned, or the content of a benchmark's JSON record.
    type: dict
    required: true
  settings:
    description: Variables that replace the run's own, such as C(benchmark_thresholds); see C(docs/variables.md).
    type: dict
"""

EXAMPLES = r"""
- name: Choose the six
  slotbench.ollama.ollama_score:
    run: "{{ bench.run }}"
  register: scored

- name: See what a stricter speed threshold would change
  slotbench.ollama.ollama_score:
    run: "{{ bench.run }}"
    settings:
      benchmark_thresholds: {min_tokens_per_sec: 10}
"""

RETURN = r"""
selection:
  description: The content of C(model_selection.json); see C(docs/output.md).
  type: dict
  returned: success
notes:
  description: Warnings about the run and the slots.
  type: list
  elements: str
  returned: success
failure:
  description: Why the selection must not be used, such as a lost instance or no eligible model; empty otherwise.
  type: str
  returned: success
needs_full_run:
  description: Why the selection must not replace the previous one, whose figures are not comparable; empty otherwise.
  type: str
  returned: success
"""

from ..module_utils._module import SETTINGS_OPTION, run_module
from ..module_utils._slots.selection import score
from ..module_utils._types.codec import Json, decode, encode
from ..module_utils._types.records import read_run
from ..module_utils._types.selection import Scored
from ..module_utils._types.settings import Settings

ARGUMENT_SPEC = {"run": {"type": "dict", "required": True}, **SETTINGS_OPTION}


def score_run(params: Json, _check_mode: bool) -> Scored:
    run = read_run(params["run"])
    return score(run, decode(Settings, {**encode(run.settings), **(params["settings"] or {})}))


def main() -> None:
    run_module(ARGUMENT_SPEC, score_run)


if __name__ == "__main__":
    main()
