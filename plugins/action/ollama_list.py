"""Completes the settings for ollama_list."""

from __future__ import annotations

from typing import Any

from ..modules.ollama_list import ARGUMENT_SPEC
from ..plugin_utils._action import Action


class ActionModule(Action):
    argument_spec = ARGUMENT_SPEC

    def act(self, options: dict[str, Any]) -> dict[str, Any]:
        settings = self.settings(options)
        return self.call("ollama_list", {**options, "url": settings["ollama_general_url"], "settings": settings})
