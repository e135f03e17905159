# GNU General Public License v3.0 or later (see LICENSE)
"""Documentation of the render_report action."""

DOCUMENTATION = r"""
module: render_report
short_description: Render a saved record's reports again
description:
  - Reads the record of a slot benchmark, a leaderboard or a summary benchmark, writes its reports beside it, and
    prints its result. In check mode it only prints.
  - It runs on the controller, contacts no host or server, and leaves C(model_selection.json) alone.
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
