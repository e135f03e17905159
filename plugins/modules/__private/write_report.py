# GNU General Public License v3.0 or later (see LICENSE)
"""Documentation of the write_report action."""

DOCUMENTATION = r"""
module: write_report
short_description: Write a slot benchmark's record, reports and selection
description:
  - Writes C(benchmark_<timestamp>.json), C(.md) and C(.html) on the controller, and prints the slot table.
  - Replaces C(model_selection.json) unless the score has a C(failure), needs a full run or awaits approval, or the
    run is simulated and that file is not. One that was edited by hand is kept beside the new one.
  - With a C(failure) it fails, after writing the reports. In check mode it does nothing.
author: slotbench maintainers (!UNKNOWN)
options:
  run:
    description: The C(run) that M(slotbench.ollama.ollama_bench) returned. Required except in check mode.
    type: dict
  scored:
    description: The result of M(slotbench.ollama.ollama_score). Required except in check mode.
    type: dict
  results_dir:
    description: The folder to write to, on the controller.
    type: path
    required: true
"""

EXAMPLES = r"""
# Private to the collection, and it may change in any release.
"""

RETURN = r"""
adopted:
  description: Whether C(model_selection.json) now holds this run's slots.
  type: bool
  returned: success
record:
  description: The path of the JSON record. The reports lie beside it.
  type: str
  returned: changed
slots:
  description: The model of each slot, by its key in C(model_selection.json).
  type: dict
  returned: changed
not_adopted_because:
  description: Why the slots were not adopted; empty otherwise.
  type: str
  returned: changed
simulated:
  description: Whether the figures come from the simulator.
  type: bool
  returned: changed
"""
