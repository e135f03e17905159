"""The end of a slot benchmark: its record, the selection and the reports, the most valuable first."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from ....module_utils._errors import InputError, SlotbenchError
from ....module_utils._types.records import BenchmarkRecord, BenchmarkRun, Evidence, Outcome
from ....module_utils._types.selection import Scored
from ..._selection_file import FILE_NAME
from ..publish import mode_of, path_line, publish
from ..records import Record, rescue, save_record, write_record
from .adoption import SelectionFile, why_never
from .decision import Decision, why_not_adopted
from .history import History
from .terminal import terminal

_SIMULATED = "This run is simulated, and that selection was measured on a real server."


class Conclusion(NamedTuple):
    path: Path  # of the record
    record: BenchmarkRecord
    terminal: str
    faults: list[str]  # what could not be written after the record


def conclude(
    run: BenchmarkRun, evidence: Evidence, scored: Scored, folder: Path, say: Callable[[str], None] = print
) -> Conclusion:
    """If the record cannot be written, the slots go to `say`, and the selection stays as it is."""
    outcome = Outcome(False, scored.failure, scored.needs_full_run, scored.awaits_approval)
    record = BenchmarkRecord(run, outcome, scored.notes, scored.selection, evidence=evidence)
    present = SelectionFile(folder)
    if run.simulated and present.is_measured_on_real_server and run.settings.benchmark_adopt != "always":
        outcome.withheld = _SIMULATED
    try:
        if not why_not_adopted(outcome):
            record.outcome = present.make_way_for(record)
    except SlotbenchError as error:
        outcome.failure = str(error)
    try:
        path = save_record(folder, record)
    except SlotbenchError as error:
        record.outcome = replace(outcome, failure=outcome.failure or str(error))
        say(terminal(Decision(record), History(record)))
        raise rescue(record, error, run.settings.state_dir) from error
    try:
        if record.outcome.adopted:
            present.write(record.selection)
    except SlotbenchError as error:
        record.outcome = replace(outcome, failure=str(error))
        return _report(record, path, _save_outcome(record, path))
    return _report(record, path, [])


def adopt_later(record: Record, path: Path, write: bool = True) -> Conclusion:
    """Make a saved run's selection the one in its folder."""
    if not isinstance(record, BenchmarkRecord):
        raise InputError(f"{path} cannot be adopted: only a run of 03_benchmark.yml chooses slots.")
    if why := why_never(record):
        raise InputError(f"{path} cannot be adopted. {why}")
    present = SelectionFile(path.parent)
    if record.outcome.adopted and present.selection == record.selection:
        return Conclusion(path, record, f"No slot changed: {present.path} is that run's selection already.", [])
    if not write:
        return Conclusion(path, record, f"{publish(record, path, write=False)}\nWould replace {present.path}.", [])
    record.outcome = present.make_way_for(record)
    present.write(record.selection)
    record.outcome.adopted_later = datetime.now(UTC).isoformat(timespec="seconds")
    return _report(record, path, _save_outcome(record, path))


def _save_outcome(record: BenchmarkRecord, path: Path) -> list[str]:
    try:
        write_record(path, record, mode_of(path))
    except SlotbenchError as error:
        return [f"{error} The record is whole, but does not say what became of its selection."]
    return []


def _report(record: BenchmarkRecord, path: Path, faults: list[str]) -> Conclusion:
    try:
        text = publish(record, path)
    except SlotbenchError as error:
        text = f"{terminal(Decision(record, path), History(record))}\n\n{path_line('Record', path)}"
        faults = [*faults, f"{error} The record is safe; report.yml renders it again."]
    if record.outcome.adopted:
        text += "\n" + path_line("Selection", path.with_name(FILE_NAME))
    return Conclusion(path, record, text, faults)
