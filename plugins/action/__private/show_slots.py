"""Prints the table of slots."""

from __future__ import annotations

from ...module_utils._types.codec import Json
from ...plugin_utils._action import Action


class ActionModule(Action):
    argument_spec = {"summary": {"type": "str", "required": True}, "upkeep": {"type": "str", "default": ""}}
    _requires_connection = False

    def act(self, options: Json) -> Json:
        self.say(f"{options['upkeep']}\n{options['summary']}".lstrip())
        return {}
