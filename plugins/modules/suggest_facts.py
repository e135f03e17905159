# GNU General Public License v3.0 or later (see LICENSE)
"""Documentation of the suggest_facts action."""

DOCUMENTATION = r"""
module: suggest_facts
short_description: Propose facts that a chat's summary should state
description:
  - Prints the chat's lines with figures, times, days, money or links as entries of a facts file, and writes them to
    C(facts-skeleton.json), unless C(summary_omit_text) or check mode is on. It runs on the controller.
author: slotbench maintainers (!UNKNOWN)
extends_documentation_fragment:
  - slotbench.ollama.options
"""

EXAMPLES = r"""
- name: Propose twenty facts
  slotbench.ollama.suggest_facts:
    settings:
      summary_chat: private/chat.json
      summary_candidates: 20
"""

RETURN = r"""
candidates:
  description: How many facts were proposed.
  type: int
  returned: success
skeleton:
  description: The path of the file.
  type: str
  returned: when it was written
"""
