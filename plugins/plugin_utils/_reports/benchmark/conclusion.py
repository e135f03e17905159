"""The end of a slot benchmark: its record, the selection and the reports, the most valuable first."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ....module_utils._errors import SlotbenchError
from ....module_utils._files import write_atomically
from ..._selection_file import FILE_NAME
from ..publish import path_line, publish
from ..records import save_record
from .decision import Decision


class Conclusion(NamedTuple):
    path: Path  # of the record
    outcome: dict[str, Any]
    terminal: str
    fault: str  # why there are no reports


def conclude(run: Mapping[str, Any], scored: Mapping[str, Any], folder: Path) -> Conclusion:
    """`run` is what ollama_bench returned, and `scored` what ollama_score made of it."""
    outcome = {key: scored[key] for key in ("failure", "needs_full_run")}
    outcome["adopted"] = not any(outcome.values())
    record = {**run, "outcome": outcome, "notes": scored["notes"], "selection": scored["selection"]}
    record.update(json.loads(record.pop("evidence")))
    path = save_record(folder, record)
    if outcome["adopted"]:
        _adopt(record, folder)
    try:
        terminal, fault = publish(record, path), ""
    except SlotbenchError as error:
        terminal, fault = f"{Decision(record).terminal()}\n\n{path_line('Record', path)}", str(error)
    if outcome["adopted"]:
        terminal += "\n" + path_line("Selection", folder / FILE_NAME)
    return Conclusion(path, outcome, terminal, fault)


def _adopt(record: dict[str, Any], folder: Path) -> None:
    try:
        write_atomically(folder / FILE_NAME, json.dumps(record["selection"], indent=2, sort_keys=True) + "\n")
    except SlotbenchError as error:
        record["outcome"].update(adopted=False, failure=str(error))
        with contextlib.suppress(SlotbenchError):  # the disk may be full, which `failure` already says
            save_record(folder, record)
