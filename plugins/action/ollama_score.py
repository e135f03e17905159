"""Leaves a run's bulk on the controller, and completes the settings for ollama_score."""

from __future__ import annotations

from ..module_utils._types.codec import Json, encode
from ..module_utils._types.records import read_run
from ..module_utils._types.settings import Settings
from ..modules.ollama_score import ARGUMENT_SPEC
from ..plugin_utils._action import Action, plain
from ..plugin_utils._settings.resolve import resolve


class ActionModule(Action):
    argument_spec = ARGUMENT_SPEC

    def act(self, options: Json) -> Json:
        bulk = ("evidence", "tasks", "replies", "selection")
        run = read_run(plain({key: value for key, value in options["run"].items() if key not in bulk}))
        settings = resolve(Settings, {**encode(run.settings), **(options["settings"] or {})})
        return self.call("ollama_score", {"run": encode(run), "settings": encode(settings)})
