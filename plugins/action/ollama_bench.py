"""Reads suites and the previous selection on the controller, then follows ollama_bench's worker."""

from __future__ import annotations

import time
from dataclasses import replace
from pathlib import Path

from ..module_utils._errors import InputError
from ..module_utils._types.codec import Json, decode, encode
from ..module_utils._types.model import Listing
from ..module_utils._types.payloads import BenchmarkPayload
from ..module_utils._types.settings import Settings
from ..modules.ollama_bench import ARGUMENT_SPEC
from ..plugin_utils._action import Action
from ..plugin_utils._race_tasks import race_tasks
from ..plugin_utils._selection_file import read_selection


class ActionModule(Action):
    argument_spec = ARGUMENT_SPEC

    def act(self, options: Json) -> Json:
        settings = self.settings(Settings, options)
        tasks, warnings = race_tasks(settings, Path.cwd())
        path = Path(options["previous_selection"] or "")
        previous = read_selection(path) if path.is_file() else None
        payload = BenchmarkPayload(time.time(), self._listing(options, settings), tasks, warnings, previous)
        result = self.follow_job("ollama_bench", self.arguments(options, settings, payload))
        if "plan" in result:
            self.say("\n".join(result["plan"]))
            return result
        return {"changed": result["time"]["replies_new"] > 0, "run": result}

    def _listing(self, options: Json, settings: Settings) -> Listing:
        """`models`, `others` and `set_aside` as given, or looked up when `models` is absent or holds names."""
        models = options["models"]
        if models is None or any(isinstance(model, str) for model in models):
            named = replace(settings, benchmark_models=models or settings.benchmark_models)
            options = self.call("ollama_list", {"api_key": options["api_key"], "settings": encode(named)})
        elif not all(isinstance(model, dict) and "runner_names" in model for model in models):
            raise InputError("models takes the entries that ollama_list returns, or names.")
        listing = decode(Listing, options)
        if not listing.models:
            reasons = "".join(f" Set aside: {name}, {why}." for name, why in list(listing.set_aside.items())[:5])
            raise InputError(
                f"{settings.ollama_general_url} has no model to measure. Install some, for example with "
                f"`ollama pull llama3.2`.{reasons}"
            )
        return listing
