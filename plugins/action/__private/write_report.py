"""Writes a slot benchmark's files on the controller, and prints its result."""

from __future__ import annotations

from pathlib import Path

from ansible.utils.display import Display

from ...module_utils._errors import InputError, SlotbenchError
from ...module_utils._text import printable
from ...module_utils._types.codec import Json, decode
from ...module_utils._types.payloads import unpack
from ...module_utils._types.records import Evidence, read_run
from ...module_utils._types.selection import Scored
from ...plugin_utils._action import Action, plain
from ...plugin_utils._reports.benchmark.adoption import holders_of
from ...plugin_utils._reports.benchmark.conclusion import conclude
from ...plugin_utils._reports.benchmark.decision import why_not_adopted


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
        evidence, folder = unpack(Evidence, run["evidence"]), Path(options["results_dir"]).absolute()
        path, record, terminal, faults = conclude(read_run(run), evidence, decode(Scored, scored), folder, self.say)
        self.say(terminal)
        for fault in faults:
            Display().warning(printable(fault))
        outcome = record.outcome
        if outcome.failure:
            raise SlotbenchError(outcome.failure)
        return {
            "changed": True,
            "record": str(path),
            "adopted": outcome.adopted,
            "not_adopted_because": why_not_adopted(outcome),
            "simulated": record.run.simulated,
            "slots": holders_of(record.selection),
        }
