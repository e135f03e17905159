"""Writes a slot benchmark's files on the controller, and prints its result."""

from __future__ import annotations

from pathlib import Path

from ansible.utils.display import Display

from ...module_utils._errors import InputError, SlotbenchError
from ...module_utils._text import printable
from ...module_utils._types.codec import Json
from ...plugin_utils._action import Action, plain
from ...plugin_utils._reports.benchmark.conclusion import conclude


class ActionModule(Action):
    argument_spec = {
        "run": {"type": "dict"},
        "scored": {"type": "dict"},
        "results_dir": {"type": "path", "required": True},
    }
    _requires_connection = False

    def act(self, options: Json) -> Json:
        if self._task.check_mode:
            return {"adopted": False}
        run, scored = plain(options["run"] or {}), plain(options["scored"] or {})
        if "evidence" not in run or "selection" not in scored:
            raise InputError("run must be the `run` that ollama_bench returned, and scored ollama_score's result.")
        path, outcome, terminal, fault = conclude(run, scored, Path(options["results_dir"]).absolute())
        self.say(terminal)
        if fault:
            Display().warning(printable(f"{fault} The record is safe; report.yml renders it again."))
        if outcome["failure"]:
            raise SlotbenchError(outcome["failure"])
        return {
            "changed": True,
            "record": str(path),
            "adopted": outcome["adopted"],
            "needs_full_run": outcome["needs_full_run"],
            "simulated": run["simulated"],
            "slots": {slot["key"]: slot["model"] for slot in scored["selection"]["decisions"]},
        }
