"""Replacing model_selection.json with a run's selection, without losing one that is not ours to discard."""

from __future__ import annotations

import json
import shlex
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from ....module_utils._errors import InputError
from ....module_utils._files import write_atomically
from ....module_utils._servers.names import normalize
from ....module_utils._types import stored
from ....module_utils._types.layout import EMPTY, SLOTS
from ....module_utils._types.records import BenchmarkRecord, Outcome
from ....module_utils._types.selection import Selection
from ..._selection_file import FILE_NAME
from ..._settings.folders import from_here, playbook_name
from ..records import free_name

_KEPT_PREFIX = "model_selection_kept"


def holders_of(selection: Selection) -> dict[str, str]:
    return {slot.key: selection.holder(slot.key) for slot in SLOTS}


def why_never(record: BenchmarkRecord) -> str:
    """Why not even the operator can adopt this run."""
    if record.outcome.needs_full_run:
        return record.outcome.needs_full_run
    return "It filled no slot." if set(holders_of(record.selection).values()) == {EMPTY} else ""


def adopt_command(path: Path) -> str:
    """Adopts the record at `path`, when run from the working folder."""
    name = from_here(path)
    return (
        f"ansible-playbook {shlex.quote(playbook_name('report'))} -e report_adopt=true {_option('report_file', name)}"
    )


class SelectionFile:
    """model_selection.json as it is now."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME
        self.selection = stored.recall(Selection, self.path)

    @property
    def is_measured_on_real_server(self) -> bool:
        return bool(self.selection and self.selection.decisions and not self.selection.simulated)

    def make_way_for(self, record: BenchmarkRecord) -> Outcome:
        """Copy the file if it must not be lost. Returns the outcome that the record has once `write` succeeds."""
        kept = self._keep(record) if self.path.is_file() else ""
        replaced = holders_of(self.selection) if self.selection else {}
        return replace(record.outcome, adopted=True, kept_beside=kept, replaced=replaced)

    def write(self, selection: Selection) -> None:
        write_atomically(self.path, stored.dumps(selection, indent=2, sort_keys=True) + "\n")

    def _keep(self, record: BenchmarkRecord) -> str:
        """Copy the file if it is worth keeping, and say so."""
        edits = self._edits()
        if edits:
            what = "had been edited by hand"
        elif not (self.selection and self.selection.decisions):
            what = "had not been written by a run of this collection"
        elif record.run.simulated and self.is_measured_on_real_server:
            what = "came from a real server, while the new one is simulated"
        else:
            return ""
        copy = self.path.with_name(f"{free_name(self.path.parent, _KEPT_PREFIX, datetime.now(UTC))}.json")
        try:
            write_atomically(copy, self.path.read_bytes(), self.path.stat().st_mode & 0o666)
        except OSError as error:
            raise InputError(f"Cannot read {self.path}: {error.strerror}.") from error
        pins = [
            _option(f"slot{number}_model", model)
            for number, model in edits.items()
            if normalize(record.run.settings.pin(number) or "") != normalize(model)
        ]
        advice = f" To make the edit last, pin it in your inventory's variables or add to each run: {' '.join(pins)}"
        return f"The previous {FILE_NAME} {what}. It is kept beside the new one, as {copy.name}.{advice * bool(pins)}"

    def _edits(self) -> dict[int, str]:
        """By slot, the holders that are not the ones that were decided."""
        if not self.selection:
            return {}
        holders = holders_of(self.selection)
        return {
            each.slot: holders[each.key]
            for each in self.selection.decisions
            if normalize(holders.get(each.key, each.model)) != normalize(each.model)
        }


def _option(name: str, value: str) -> str:
    """Ansible splits name=value at spaces, so anything but a plain word goes as JSON."""
    plain = shlex.quote(value) == value
    return f"-e {name}={value}" if plain else f"-e {shlex.quote(json.dumps({name: value}, ensure_ascii=False))}"
