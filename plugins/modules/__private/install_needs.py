# GNU General Public License v3.0 or later (see LICENSE)
"""Documentation of the install_needs action."""

DOCUMENTATION = r"""
module: install_needs
short_description: Install the packages that the host lacks for this collection
description:
  - Hands what M(slotbench.ollama.__private.host_needs) found to M(ansible.builtin.package). With nothing to install
    it does not contact the host, so it needs no privilege.
  - If only the sandbox cannot be installed it warns, since a benchmark can go on without one.
author: slotbench maintainers (!UNKNOWN)
options:
  packages:
    description: The packages to install.
    type: list
    elements: str
    required: true
  command:
    description: The command to name if that fails.
    type: str
    required: true
"""

EXAMPLES = r"""
# Private to the collection, and it may change in any release.
"""

RETURN = r"""#"""
