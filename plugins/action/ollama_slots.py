"""Reads the selection on the controller, follows ollama_slots' worker, and writes the clients' configuration."""

from __future__ import annotations

from pathlib import Path

from ansible.utils.display import Display

from ..module_utils._errors import InputError, SlotbenchError
from ..module_utils._text import printable
from ..module_utils._types.codec import Json, decode, encode
from ..module_utils._types.jobs import HostArguments
from ..module_utils._types.payloads import ServingPayload
from ..module_utils._types.serving import Served
from ..module_utils._types.settings import Settings
from ..modules.ollama_slots import ARGUMENT_SPEC
from ..plugin_utils._action import Action
from ..plugin_utils._clients.files import write_clients
from ..plugin_utils._selection_file import read_selection
from ..plugin_utils._slot_tables import served_table


class _Arguments(HostArguments):
    selection: str


class ActionModule(Action):
    argument_spec = ARGUMENT_SPEC

    def act(self, options: Json) -> Json:
        path = Path(options["selection"])
        if not path.exists():
            raise InputError(f"There is no selection at {path}. Run 03_benchmark.yml first.")
        payload = ServingPayload(read_selection(path), self.has_become_password)
        arguments = self.arguments(options, self.settings(Settings, options), payload)
        result = self.follow_job("ollama_slots", _Arguments(**arguments, selection=str(path)))
        for event in result.get("events", ()):
            self.on_event(event)
        served = decode(Served, result)
        summary = served_table([*served.slots, *served.also_warm])
        if options["clients_dir"] and served.is_applied:
            summary += self._write_clients(Path(options["clients_dir"]), served, bool(options["api_key"]))
        for note in served.notes:
            Display().warning(printable(note))
        if served.failure:
            self.say(summary)
            raise SlotbenchError(served.failure)
        return {
            "changed": served.changed,
            "slots": encode(served.slots),
            "also_warm": encode(served.also_warm),
            "summary": summary,
            "upkeep": result["upkeep"],
            "units": result["units"],
        }

    def _write_clients(self, folder: Path, served: Served, has_key: bool) -> str:
        """A line for the summary. The slots are served even if the folder cannot be written."""
        try:
            changed = write_clients(folder, [*served.slots, *served.also_warm], has_key, self._task.check_mode)
        except SlotbenchError as error:
            served.notes.append(f"The clients' configuration is out of date. {error}")
            return ""
        if not changed:
            return f"\nThe clients' configuration in {folder} is unchanged."
        served.changed = True
        return f"\n{'Would write' if self._task.check_mode else 'Wrote'} to {folder}: {', '.join(changed)}."
