"""From a record to its reports.

Each `kind` of record has a module <kind>/report.py beside this file, with

    def render(record, path: Path) -> Report

which works from the record alone (`path` is where it lies, for a look at earlier ones) and writes nothing. A run
ends with `path = save_record(folder, record)` and `self.say(publish(record, path))`; report.yml calls `publish` too.
"""

from __future__ import annotations

import importlib
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ...module_utils._errors import SlotbenchError
from ...module_utils._files import write_atomically
from ...module_utils._text import excerpt, printable
from .records import Record, run_of

_LABELS = {".html": "Dashboard", ".md": "Report", ".png": "Plot", ".txt": "Prompt", ".json": "Record"}


class Report(NamedTuple):
    terminal: str  # what to print, without the paths
    files: Mapping[str, str | bytes]  # by suffix, such as ".html"; written beside the record


def publish(record: Record, path: Path, write: bool = True) -> str:
    """Write the reports of the record at `path`, no more readable than it is. Returns the text to print."""
    try:  # imported on demand, since the leaderboard's plotting library takes long to load
        report = importlib.import_module(f"{__package__}.{run_of(record).kind}.report").render(record, path)
    except SlotbenchError:
        raise
    except Exception as error:  # an edited record may have the right types and still contradict itself
        cause = excerpt(f"{type(error).__name__}: {error}")
        raise SlotbenchError(f"Cannot render {path}: it is damaged or incomplete ({cause}).") from error
    files = {path.with_suffix(suffix): content for suffix, content in report.files.items() if write}
    for file, content in files.items():
        write_atomically(file, content, mode_of(path))
    paths = [path_line(_LABELS.get(file.suffix, "File"), file) for file in (*files, path)]
    return printable("\n".join([report.terminal, "", *paths]))


def mode_of(path: Path) -> int:
    return path.stat().st_mode & 0o666


def path_line(label: str, path: Path) -> str:
    return f"{label + ':':<11}{path}"
