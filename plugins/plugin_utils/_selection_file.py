"""Reading model_selection.json, ours or the predecessor's."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any

from ..module_utils._errors import InputError
from ..module_utils._files import FORMAT_VERSION, read_json
from ..module_utils._slots.layout import SLOTS

FILE_NAME = "model_selection.json"

_MAX_BYTES = 20_000_000
_FIGURES = ("avg_tok_per_sec", "latency_ms", "coding_quality", "general_quality")


def read_selection(path: Path) -> dict[str, Any]:
    """The file as it is, once its shape is checked. One without `format_version` is the predecessor's."""
    try:
        selection = read_json(path, _MAX_BYTES)
        if fault := _fault(selection):
            raise InputError(f"{path} {fault}.")
    except InputError as error:
        raise InputError(f"{error} Mend it, restore it from git, or delete it and run 03_benchmark.yml.") from error
    return selection


def _fault(selection: Any) -> str:
    if not isinstance(selection, dict):
        return "does not hold a JSON object"
    if selection.get("format_version", FORMAT_VERSION) != FORMAT_VERSION:
        return "is in a format that this release does not know; upgrade the collection"
    for slot in SLOTS:
        if not (isinstance(selection.get(slot.key), str) and selection[slot.key].strip()):
            return f'has no model name (or "none") for {slot.key}'
    metrics = selection.get("all_metrics", {})
    if not (isinstance(metrics, dict) and all(map(_is_measurement, metrics.values()))):
        return "has damaged figures in all_metrics"
    instances = selection.get("instances", [])
    if not (isinstance(instances, list) and all(isinstance(x, dict) for x in (*instances, selection.get("basis", {})))):
        return "has a damaged instances or basis entry"
    return ""


def _is_measurement(metrics: Any) -> bool:
    if not isinstance(metrics, dict):
        return False
    figures = [metrics.get(key) for key in _FIGURES if metrics.get(key) is not None]
    return all(isinstance(figure, int | float) and math.isfinite(figure) for figure in figures)
