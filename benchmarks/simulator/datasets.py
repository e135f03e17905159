"""The questions behind `--dataset`."""

from pathlib import Path
from typing import Any

import requests

from plugins.module_utils._errors import InputError, SlotbenchError
from plugins.module_utils._text import excerpt
from plugins.module_utils._types.task import Task
from plugins.plugin_utils._suites.files import SuiteFile
from plugins.plugin_utils._suites.loader import load_suites
from plugins.plugin_utils._suites.records import tasks_of

AIME = "AI-MO/aimo-validation-aime"
ROWS_URL = "https://datasets-server.huggingface.co/rows"
_PAGE = 100  # the most rows that the service gives at once
_TIMEOUT = 30


def load_dataset(name: str, split: str = "train", rows_url: str = ROWS_URL) -> list[Task]:
    """The tasks of a suite file, a built-in suite or, from Hugging Face, `aime`."""
    if name.lower() != "aime":
        return load_suites([name], Path.cwd())
    rows = _download(rows_url, split)
    if not rows:
        raise InputError(f"The split {split} of {AIME} has no questions.")
    return tasks_of(SuiteFile("aime", rows, place=str), warn=print)


def _download(url: str, split: str) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = []
    query = {"dataset": AIME, "config": "default", "split": split, "length": str(_PAGE)}
    try:
        while True:
            response = requests.get(url, {**query, "offset": str(len(rows))}, timeout=_TIMEOUT)
            response.raise_for_status()
            page = response.json()
            rows += [entry["row"] for entry in page["rows"]]
            if not page["rows"] or len(rows) >= page["num_rows_total"]:
                return rows
    except (requests.RequestException, KeyError, TypeError) as error:
        raise SlotbenchError(
            f"Cannot load the split {split} of {AIME}: {excerpt(str(error))}. "
            "Offline, give --dataset a .jsonl file with the keys problem and answer."
        ) from error
