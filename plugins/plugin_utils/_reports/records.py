"""The JSON records in a results folder: naming, writing, finding and reading them."""

from __future__ import annotations

import contextlib
import fcntl
import json
import os
import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from ...module_utils._errors import InputError, SlotbenchError
from ...module_utils._files import PRIVATE, read_json, write_atomically
from ...module_utils._types import stored
from ...module_utils._types.evaluation import EvaluationRecord
from ...module_utils._types.records import BenchmarkRecord, RunRecord
from ...module_utils._types.summary import SummaryRecord

Record = BenchmarkRecord | EvaluationRecord | SummaryRecord

# By `kind`: the start of a file's name, and what the file holds.
KINDS: dict[str, tuple[str, type[Record]]] = {
    "benchmark": ("benchmark", BenchmarkRecord),
    "evaluation": ("model_benchmark", EvaluationRecord),
    "summary": ("summary", SummaryRecord),
}

_STAMP = "%Y%m%d_%H%M%S"  # in UTC, so that names sort by time all year
_NAME = re.compile(r"(?P<prefix>\w+)_(?P<stamp>\d{8}_\d{6})\.json")
_MAX_BYTES = 2_000_000_000
_BULK = ("tasks", "replies")  # written last, so that `read_head` can stop before them
_BULK_START = re.compile(rb',\s*"tasks":\s*\[')
_BULK_END = re.compile(rb"\]\s*\}\s*\Z")
_HEAD_BYTES = (200_000, 2_000_000, 20_000_000)


def run_of(record: Record) -> RunRecord:
    return record if isinstance(record, SummaryRecord) else record.run


def save_record(folder: Path, record: Record, mode: int = 0o666) -> Path:
    """Write a record as <prefix>_YYYYMMDD_HHMMSS.json, and set its `id` to that name without the suffix.

    When the name is taken, the next free second is used. Saving the record again, now that it has an `id`, replaces
    its file: that is how a run keeps its record up to date.
    """
    run = run_of(record)
    with _exclusively(folder):
        record.id = record.id or free_name(folder, KINDS[run.kind][0], datetime.fromisoformat(run.started))
        path = folder / f"{record.id}.json"
        write_record(path, record, mode)
    return path


def write_record(path: Path, record: Record, mode: int) -> None:
    write_atomically(path, stored.dumps_by_line(record, _BULK), mode)


def rescue(record: Record, error: SlotbenchError, state_dir: Path) -> SlotbenchError:
    """Save a record that its own folder would not take. Returns the error to raise, which says where it went."""
    try:
        path = save_record(state_dir / "unsaved", record, PRIVATE)
    except SlotbenchError:
        return error
    return SlotbenchError(f"{error} The record is safe in {path}. Move it to the results folder, and run report.yml.")


def find_records(folder: Path, kinds: Iterable[str] = tuple(KINDS)) -> list[Path]:
    """The folder's records, oldest first."""
    prefixes = {KINDS[kind][0] for kind in kinds}
    names = (_NAME.fullmatch(path.name) for path in folder.glob("*.json"))
    found = sorted((name["stamp"], name[0]) for name in names if name and name["prefix"] in prefixes)
    return [folder / name for __, name in found]


def read_record(path: Path) -> Record:
    data = read_json(path, _MAX_BYTES)
    if not (isinstance(data, dict) and data.get("kind") in list(KINDS)):
        patterns = ", ".join(f"{prefix}_*.json" for prefix, __ in KINDS.values())
        raise InputError(f"{path} is not the record of a run ({patterns}).")
    return stored.load(KINDS[data["kind"]][1], data, path)


def read_head(path: Path) -> BenchmarkRecord:
    """A benchmark's record, whose tasks and replies are read only if it is cut short or laid out otherwise."""
    with contextlib.suppress(OSError, ValueError, RecursionError, InputError), path.open("rb") as file:
        file.seek(-64, os.SEEK_END)
        for size in _HEAD_BYTES if _BULK_END.search(file.read()) else ():
            file.seek(0)
            if bulk := _BULK_START.search(start := file.read(size)):
                return stored.load(BenchmarkRecord, json.loads(start[: bulk.start()] + b"}"), path)
    return stored.read(BenchmarkRecord, path, _MAX_BYTES)


def free_name(folder: Path, prefix: str, when: datetime) -> str:
    """<prefix>_YYYYMMDD_HHMMSS, at the first second from `when` on that no file has."""
    taken = {path.stem for path in folder.glob(f"{prefix}_*")}
    while (name := f"{prefix}_{when.astimezone(UTC):{_STAMP}}") in taken:
        when += timedelta(seconds=1)
    return name


@contextlib.contextmanager
def _exclusively(folder: Path) -> Iterator[None]:
    """Keep other runs from choosing the same name. A folder that cannot be locked may still be written to."""
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            descriptor = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
