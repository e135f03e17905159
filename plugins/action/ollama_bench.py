"""Reads suites and the previous selection on the controller, then follows ollama_bench's worker."""

from __future__ import annotations

import json
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..module_utils._errors import InputError
from ..modules.ollama_bench import ARGUMENT_SPEC
from ..plugin_utils._action import Action
from ..plugin_utils._race_tasks import race_tasks
from ..plugin_utils._selection_file import read_selection


class ActionModule(Action):
    argument_spec = ARGUMENT_SPEC

    def act(self, options: dict[str, Any]) -> dict[str, Any]:
        settings = self.settings(options)
        tasks, warnings = race_tasks(settings, Path.cwd())
        previous = Path(options["previous_selection"] or "")
        brief = {
            "started": time.time(),
            "tasks": [asdict(task) for task in tasks],
            "previous": read_selection(previous) if previous.is_file() else {},
            "warnings": warnings,
        }
        arguments = {**self.instance_arguments(options, settings), **self._field(options, settings)}
        result = self.follow_job("ollama_bench", {**arguments, "brief": json.dumps(brief)})
        if "plan" in result:
            self.say("\n".join(result["plan"]))
            return result
        return {"changed": result["time"]["replies_new"] > 0, "run": result}

    def _field(self, options: dict[str, Any], settings: dict[str, Any]) -> dict[str, Any]:
        """`models`, `others` and `set_aside` as given, or looked up when `models` is absent or holds names."""
        models = options["models"]
        if models is None or any(isinstance(model, str) for model in models):
            named = {**settings, "benchmark_models": models or settings["benchmark_models"]}
            url = settings["ollama_general_url"]
            options = self.call("ollama_list", {"url": url, "api_key": options["api_key"], "settings": named})
        elif not all(isinstance(model, dict) and "runner_names" in model for model in models):
            raise InputError("models takes the entries that ollama_list returns, or names.")
        if not options["models"]:
            reasons = "".join(
                f" Set aside: {name}, {reason}." for name, reason in list(options["set_aside"].items())[:5]
            )
            raise InputError(
                f"{settings['ollama_general_url']} has no model to measure. Install some, for example with "
                f"`ollama pull llama3.2`.{reasons}"
            )
        return {key: options[key] for key in ("models", "others", "set_aside")}
