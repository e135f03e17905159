"""The JSON records in a results folder: naming, writing, finding and reading them.

A record is a JSON object with `format_version`, `kind` (a key of PREFIXES) and `started` (an ISO timestamp).
"""

from __future__ import annotations

import contextlib
import fcntl
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from ...module_utils._errors import InputError
from ...module_utils._files import read_json, write_atomically

PREFIXES = {"benchmark": "benchmark", "evaluation": "model_benchmark", "summary": "summary"}

_STAMP = "%Y%m%d_%H%M%S"  # in UTC, so that names sort by time all year
_NAME = re.compile(r"(?P<prefix>\w+)_(?P<stamp>\d{8}_\d{6})\.json")
_MAX_BYTES = 2_000_000_000
_BULK = ("tasks", "replies")  # written last, so that `read_head` can stop before them
_BULK_START = re.compile(rb',\s*"tasks":\s*\[')
_BULK_END = re.compile(rb"\]\s*\}\s*\Z")
_HEAD_BYTES = (200_000, 2_000_000)


def save_record(folder: Path, record: dict[str, Any], mode: int = 0o666) -> Path:
    """Write a record as <prefix>_YYYYMMDD_HHMMSS.json, and set its `id` to that name without the suffix.

    When the name is taken, the next free second is used. Saving the same dict again, now that it has an `id`, replaces
    its file: that is how a run keeps its record up to date.
    """
    with _exclusively(folder):
        if "id" not in record:
            record["id"] = _free_name(folder, PREFIXES[record["kind"]], datetime.fromisoformat(record["started"]))
        path = folder / f"{record['id']}.json"
        write_atomically(path, _serialize(record), mode)
    return path


def find_records(folder: Path, kinds: Iterable[str] = PREFIXES) -> list[Path]:
    """The folder's records, oldest first."""
    prefixes = {PREFIXES[kind] for kind in kinds}
    names = (_NAME.fullmatch(path.name) for path in folder.glob("*.json"))
    found = sorted((name["stamp"], name[0]) for name in names if name and name["prefix"] in prefixes)
    return [folder / name for _, name in found]


def read_record(path: Path) -> dict[str, Any]:
    return _checked(path, read_json(path, _MAX_BYTES))


def read_head(path: Path) -> dict[str, Any]:
    """A record without its tasks and replies, which are parsed only if it is cut short or laid out otherwise."""
    with contextlib.suppress(OSError, ValueError, RecursionError, InputError), path.open("rb") as file:
        file.seek(-64, os.SEEK_END)
        for size in _HEAD_BYTES if _BULK_END.search(file.read()) else ():
            file.seek(0)
            if bulk := _BULK_START.search(start := file.read(size)):
                return _checked(path, json.loads(start[: bulk.start()] + b"}"))
    return {key: value for key, value in read_record(path).items() if key not in _BULK}


def _checked(path: Path, record: Any) -> dict[str, Any]:
    if not (isinstance(record, dict) and record.get("kind") in list(PREFIXES)):
        patterns = ", ".join(f"{prefix}_*.json" for prefix in PREFIXES.values())
        raise InputError(f"{path} is not the record of a run ({patterns}).")
    if record.get("format_version") != 1:
        raise InputError(f"{path} is in a format that this release does not know; upgrade the collection.")
    return record


def _serialize(record: Mapping[str, Any]) -> str:
    """A line for each key, and for each task and reply: quick to write, and fit for grep."""

    def value(key: str) -> str:
        if key in _BULK and isinstance(record[key], list):
            return "[\n" + ",\n".join(map(json.dumps, record[key])) + "\n]"
        return json.dumps(record[key])

    keys = [*(key for key in record if key not in _BULK), *(key for key in _BULK if key in record)]
    return "{\n" + ",\n".join(f"{json.dumps(key)}: {value(key)}" for key in keys) + "\n}\n"


def _free_name(folder: Path, prefix: str, started: datetime) -> str:
    taken = {path.stem for path in folder.glob(f"{prefix}_*")}
    while (name := f"{prefix}_{started.astimezone(UTC):{_STAMP}}") in taken:
        started += timedelta(seconds=1)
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
