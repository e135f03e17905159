# GNU General Public License v3.0 or later (see LICENSE)
"""The poll by which action plugins follow a worker."""

from __future__ import annotations

DOCUMENTATION = r"""
module: poll_job
short_description: Fetch the progress of work that runs on the host
description:
  - The action plugins of M(slotbench.ollama.ollama_bench) and its kin call this module; a playbook has no need to.
  - It waits up to five seconds for news and renews the worker's lease. A worker that is not polled stops by itself.
author: slotbench maintainers (!UNKNOWN)
options:
  job:
    description: The worker's address, as the module that started it returned it.
    type: str
    required: true
  seen:
    description: How many events earlier polls have returned.
    type: int
    default: 0
"""

EXAMPLES = r"""
# Private to the collection, and it may change in any release.
"""

RETURN = r"""
news:
  description: JSON text with C(events) and, once the work has ended, C(result), C(error) or C(gone).
  type: str
  returned: success
"""

from ...module_utils._engine.job import poll_job
from ...module_utils._module import run_module

ARGUMENT_SPEC = {"job": {"type": "str", "required": True}, "seen": {"type": "int", "default": 0}}


def main() -> None:
    run_module(ARGUMENT_SPEC, lambda params, _: {"news": poll_job(params["job"], params["seen"])})


if __name__ == "__main__":
    main()
