"""Reads the selection on the controller, then follows ollama_slots' worker."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from ansible.utils.display import Display

from ..module_utils._errors import InputError, SlotbenchError
from ..module_utils._serving.slots import FAILED
from ..module_utils._text import printable
from ..module_utils._types.codec import Json
from ..module_utils._types.payloads import ServingPayload
from ..module_utils._types.settings import Settings
from ..modules.ollama_slots import ARGUMENT_SPEC
from ..plugin_utils._action import Action
from ..plugin_utils._reports.text import terminal_table
from ..plugin_utils._selection_file import read_selection


class ActionModule(Action):
    argument_spec = ARGUMENT_SPEC

    def act(self, options: Json) -> Json:
        path = Path(options["selection"])
        if not path.exists():
            raise InputError(f"There is no selection at {path}. Run 03_benchmark.yml first.")
        payload = ServingPayload(read_selection(path), self.has_become_password)
        arguments = self.arguments(options, self.settings(Settings, options), payload)
        result = self.follow_job("ollama_slots", {**arguments, "selection": str(path)})
        for event in result.pop("events", ()):
            self.on_event(event)
        for note in result.pop("notes"):
            Display().warning(printable(note))
        failure = result.pop("failure")
        summary = _summarize(result["slots"], self._task.check_mode and result["changed"] and not failure)
        if failure:
            self.say(summary)
            raise SlotbenchError(failure)
        return {**result, "summary": summary}


def _summarize(slots: Sequence[Json], is_forecast: bool) -> str:
    header = ("Slot", "URL", "Name to call", "Model", "State after a real run" if is_forecast else "State")
    rows = [(slot["slot"], slot["url"], slot["name"] or None, slot["model"], slot["state"]) for slot in slots]
    notes = [f"Slot {slot['slot']}: {slot['note']}." for slot in slots if slot["note"] and slot["state"] != FAILED]
    return "\n".join([terminal_table(header, rows), *notes])
