"""Completes the settings for ollama_list."""

from __future__ import annotations

from ..module_utils._types.codec import Json, encode
from ..module_utils._types.settings import Settings
from ..modules.ollama_list import ARGUMENT_SPEC
from ..plugin_utils._action import Action


class ActionModule(Action):
    argument_spec = ARGUMENT_SPEC

    def act(self, options: Json) -> Json:
        settings = encode(self.settings(Settings, options))
        return self.call("ollama_list", {"api_key": options["api_key"], "settings": settings})
