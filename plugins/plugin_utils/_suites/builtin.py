"""The suites that ship with the collection, as entries in the format of a user's own suite."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import yaml

Entry = dict[str, Any]

BUILTIN_SUITES: tuple[str, ...] = ("coding", "general", "codebench")

_FOLDER = Path(__file__).resolve().parents[3] / "roles" / "benchmark" / "files" / "suites"


def builtin_entries(name: str) -> list[Entry]:
    """The entries of one of `BUILTIN_SUITES`."""
    if name == "general":
        prompt = "What is 17 + 25? Reply with only the number."
        return [{"id": "sum", "category": "general", "prompt": prompt, "number": 42}]
    entries = yaml.load((_FOLDER / "codebench.yml").read_bytes(), Loader=yaml.CSafeLoader)
    for entry in entries:
        del entry["level"]
        entry.update(category="coding", prompt=f"Write a Python function {entry['prompt']} Reply with only the code.")
    return entries
