# GNU General Public License v3.0 or later (see LICENSE)
"""The documentation of show_slots, which is an action plugin alone."""

DOCUMENTATION = r"""
module: show_slots
short_description: Print the table of slots
description:
  - Prints text line by line, whatever format Ansible gives results in. It changes nothing, and works in check mode.
author: slotbench maintainers (!UNKNOWN)
options:
  summary:
    description: The C(summary) that M(slotbench.ollama.ollama_slots) returned.
    type: str
    required: true
  upkeep:
    description: A line to print above it.
    type: str
    default: ""
"""

EXAMPLES = r"""
# Private to the collection, and it may change in any release.
"""

RETURN = ""
