# GNU General Public License v3.0 or later (see LICENSE)
"""The host_needs module."""

from __future__ import annotations

DOCUMENTATION = r"""
module: host_needs
short_description: Find the packages that the host lacks for this collection
description:
  - Returns the distribution packages to install when C(become) can work. Otherwise a missing library is an error that
    names the command to run, and a missing sandbox is left for the report to mention.
  - Changes nothing, so it works in check mode.
author: slotbench maintainers (!UNKNOWN)
options:
  needs:
    description: The Python libraries that the play is going to use.
    type: list
    elements: str
    choices: [requests, numpy]
    required: true
  runs_code:
    description: Whether the play runs models' code, which takes a sandbox.
    type: bool
    default: false
  has_become_password:
    description: Whether the play has a password for C(become). The action plugin finds that out.
    type: bool
    default: false
"""

EXAMPLES = r"""
# Private to the collection, and it may change in any release.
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
may_need_profile:
  description: Whether the play runs code on a host where AppArmor restricts user namespaces, and C(become) can work.
  type: bool
  returned: success
"""

from ...module_utils._module import run_module
from ...module_utils._requirements import find_lacking
from ...module_utils._types.codec import encode

ARGUMENT_SPEC = {
    "needs": {"type": "list", "elements": "str", "choices": ["requests", "numpy"], "required": True},
    "runs_code": {"type": "bool", "default": False},
    "has_become_password": {"type": "bool", "default": False, "no_log": False},
}


def main() -> None:
    run_module(ARGUMENT_SPEC, lambda params, _: encode(find_lacking(**params)))


if __name__ == "__main__":
    main()
