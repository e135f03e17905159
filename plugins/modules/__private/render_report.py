# GNU General Public License v3.0 or later (see LICENSE)
"""Documentation of the render_report action."""

DOCUMENTATION = r"""
module: render_report
short_description: Render a saved record's reports again
description:
  - Reads the record of a slot benchmark, a leaderboard or a summary benchmark, writes its reports beside it, and
    prints its result. In check mode it only prints.
  - It runs on the controller, and contacts no host or server.
author: slotbench maintainers (!UNKNOWN)
options:
  results_dirs:
    description: Results folders, one for each host. The newest record of each is rendered.
    type: list
    elements: path
    required: true
  file:
    description: The record to render instead, as a path or as a name in those folders.
    type: str
  adopt:
    description: Whether a slot benchmark's selection replaces the C(model_selection.json) beside its record.
    type: bool
    default: false
"""

EXAMPLES = r"""
# Private to the collection, and it may change in any release.
"""

RETURN = r"""
records:
  description: The paths of the records that were rendered.
  type: list
  elements: str
  returned: success
"""
