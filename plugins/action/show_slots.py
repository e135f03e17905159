"""Prints the table of slots."""

from __future__ import annotations

from typing import Any

from ..plugin_utils._action import Action


class ActionModule(Action):
    argument_spec = {"summary": {"type": "str", "required": True}, "upkeep": {"type": "str", "default": ""}}
    _requires_connection = False

    def act(self, options: dict[str, Any]) -> dict[str, Any]:
        self.say(f"{options['upkeep']}\n{options['summary']}".lstrip())
        return {}
