# GNU General Public License v3.0 or later (see LICENSE)
"""The ollama_keep_warm module."""

from __future__ import annotations

DOCUMENTATION = r"""
module: ollama_keep_warm
short_description: Install or remove the timer that keeps the slots warm
description:
  - Manages C(slotbench-keep-warm.timer), its service and its program. That takes root.
  - M(slotbench.ollama.ollama_slots) writes the timer's plan, and returns these options as C(units).
  - It is idempotent, and changes nothing in check mode.
author: slotbench maintainers (!UNKNOWN)
options:
  state:
    description: What is to become of the units. V(unchanged) needs neither root nor systemd.
    type: str
    choices: [present, absent, unchanged]
    required: true
  plan:
    description: The file on the host that lists the slots. The units of another plan are never removed.
    type: path
    required: true
  python:
    description: The interpreter that runs the program. It needs requests.
    type: path
    required: true
  user:
    description: The account that runs it and can read the plan. By default a temporary one of systemd's making.
    type: str
  metrics_dir:
    description: The one folder that it may write to.
    type: path
"""

EXAMPLES = r"""
# Private to the collection, and it may change in any release.
"""

RETURN = ""

from ...module_utils._module import run_module
from ...module_utils._serving.units import Units
from ...module_utils._types.codec import Json

ARGUMENT_SPEC = {
    "state": {"type": "str", "choices": ["present", "absent", "unchanged"], "required": True},
    "plan": {"type": "path", "required": True},
    "python": {"type": "path", "required": True},
    "user": {"type": "str"},
    "metrics_dir": {"type": "path"},
}


def apply(params: Json, check_mode: bool) -> Json:
    units = Units(params["plan"], params["python"], params["user"], params["metrics_dir"])
    installs = params["state"] == "present" and not units.are_current
    removes = params["state"] == "absent" and units.are_installed
    if installs and not check_mode:
        units.install()
    if removes and not check_mode:
        units.remove()
    return {"changed": installs or removes}


def main() -> None:
    run_module(ARGUMENT_SPEC, apply)


if __name__ == "__main__":
    main()
