# GNU General Public License v3.0 or later (see LICENSE)
"""Documentation of the check_settings action."""

DOCUMENTATION = r"""
module: check_settings
short_description: Gather and check the collection's variables
description:
  - Reads the collection's variables from the play, converts those given as text, and fills in the defaults.
  - Fails on a bad value, naming the variable, and warns of a misspelt name. It runs on the controller.
author: slotbench maintainers (!UNKNOWN)
options:
  role:
    description: The role whose variables are wanted, beyond those of C(benchmark) and C(models).
    type: str
  writes_results:
    description: Whether to require that C(benchmark_results_dir) can be written.
    type: bool
    default: false
"""

EXAMPLES = r"""
# Private to the collection, and it may change in any release.
"""

RETURN = r"""
settings:
  description: Every variable by name, for the other modules' C(settings) option. Keys and tokens are left out.
  type: dict
  returned: success
results_dir:
  description: This host's results folder on the controller.
  type: str
  returned: success
"""
