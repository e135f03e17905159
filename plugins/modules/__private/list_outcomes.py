# GNU General Public License v3.0 or later (see LICENSE)
"""Documentation of the list_outcomes action."""

DOCUMENTATION = r"""
module: list_outcomes
short_description: Print how the benchmark or the warm-up ended on each host
description:
  - Prints one table of the play's hosts, with each one's slots or the cause of its failure, from what the
    C(benchmark), C(report) and C(models) roles registered. With a single host it prints nothing.
  - It runs on the controller and changes nothing.
author: slotbench maintainers (!UNKNOWN)
options: {}
"""

EXAMPLES = r"""
# Private to the collection, and it may change in any release.
"""

RETURN = r"""#"""
