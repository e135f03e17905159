"""Scores a run. That needs no host, so it happens on the controller."""

from __future__ import annotations

from typing import Any

from ..module_utils._errors import InputError
from ..module_utils._files import FORMAT_VERSION
from ..module_utils._slots.selection import score
from ..plugin_utils._action import Action, plain
from ..plugin_utils._settings.resolve import resolve


class ActionModule(Action):
    argument_spec = {"run": {"type": "dict", "required": True}, "settings": {"type": "dict"}}
    _requires_connection = False

    def act(self, options: dict[str, Any]) -> dict[str, Any]:
        run = options["run"]
        if (run.get("kind"), run.get("format_version")) != ("benchmark", FORMAT_VERSION):
            raise InputError("run must be the `run` that ollama_bench returned, or a benchmark's JSON record.")
        run = plain({key: value for key, value in run.items() if key not in ("evidence", "tasks", "replies")})
        settings = resolve({**run["settings"], **(options["settings"] or {})})
        if settings["benchmark_profile"] != run["basis"]["profile"]:
            raise InputError(f"This run was measured for {run['basis']['profile']}, and cannot be scored otherwise.")
        return score(run, settings)
