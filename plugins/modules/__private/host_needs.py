"""The host_needs module."""

from __future__ import annotations

DOCUMENTATION = r"""
module: host_needs
short_description: Find the packages that the host lacks for this collection
description:
  - Returns the distribution packages to install when C(become) can work. Otherwise a missing library is an error that
    names the command to run, and a missing sandbox is left for the report to mention.
  - Changes nothing, so it works in check mode.
author: slotbench maintainers
options:
  needs:
    description: What the play is going to use.
    type: list
    elements: str
    choices: [requests, numpy, bubblewrap]
    required: true
  has_become_password:
    description: Whether the play has a password for C(become). The action plugin finds that out.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: See what the host lacks
  slotbench.ollama.__private.host_needs:
    needs: [requests, numpy, bubblewrap]
  register: lacking
"""

RETURN = r"""
packages:
  description: The packages to install with C(become).
  type: list
  elements: str
  returned: success
command:
  description: The command that installs them by hand.
  type: str
  returned: success
"""

from ...module_utils._module import run_module
from ...module_utils._requirements import packages_to_install

ARGUMENT_SPEC = {
    "needs": {"type": "list", "elements": "str", "choices": ["requests", "numpy", "bubblewrap"], "required": True},
    "has_become_password": {"type": "bool", "default": False, "no_log": False},
}


def main() -> None:
    run_module(ARGUMENT_SPEC, lambda params, _: packages_to_install(params["needs"], params["has_become_password"]))


if __name__ == "__main__":
    main()
