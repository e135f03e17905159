"""The suites that ship with the collection, as entries in the format of a user's own suite."""

from __future__ import annotations

import zlib
from collections import Counter
from pathlib import Path

import yaml

from . import generated_arithmetic, generated_logic
from .generated import Entry, generate

_FOLDER = Path(__file__).resolve().parents[3] / "roles" / "benchmark" / "files" / "suites"

# Suite: its category, and the files and generators that it draws on.
_SUITES = {
    "coding": ("coding", ("codebench", "write", "fix", "refactor", "predict")),
    "general": ("general", ("arithmetic", "logic", "instruct", "extract")),
    "codebench": ("coding", ("codebench",)),
}
BUILTIN_SUITES: tuple[str, ...] = tuple(_SUITES)

_GENERATORS = {"arithmetic": generated_arithmetic.TEMPLATES, "logic": generated_logic.TEMPLATES}
_KIND_OF_FILE = {"codebench": "write"}  # any other file is named after its kind

# The wording that all tasks of a kind share, around each task's own fields.
_FRAMES = {
    "write": "Write a Python function {prompt}\nReply with only the code, no comments or examples.",
    "fix": "This function should {prompt}. Fix it.\n```python\n{code}```\nReply with only the corrected code.",
    "refactor": "Rewrite this function {prompt}. Keep its name and behaviour.\n```python\n{code}```\n"
    "Reply with only the code.",
    "predict": "What does this Python code print?\n```python\n{code}```\nReply with only the output.",
    "extract": "Text: {passage}\nQuestion: {prompt}",
}
_AUTHORING_KEYS = ("kind", "level", "variant", "code", "passage")


def builtin_entries(name: str) -> list[Entry]:
    """The entries of one of `BUILTIN_SUITES`, in the order in which they are asked."""
    category, _ = _SUITES[name]
    return [
        {key: value for key, value in task.items() if key not in _AUTHORING_KEYS}
        | {"category": category, "prompt": _FRAMES.get(task["kind"], "{prompt}").format_map(task)}
        for task in authored_tasks(name)
    ]


def authored_tasks(name: str) -> list[Entry]:
    """A suite's tasks in the same order, as they were written: with `kind`, and `level` from 1 (easy) to 3."""
    _, sources = _SUITES[name]
    return _balanced(
        [task | {"kind": _KIND_OF_FILE.get(source, source)} for source in sources for task in _read(source)]
    )


def _read(source: str) -> list[Entry]:
    if source in _GENERATORS:
        return generate(_GENERATORS[source])
    return yaml.load((_FOLDER / f"{source}.yml").read_bytes(), Loader=yaml.CSafeLoader)


def _balanced(tasks: list[Entry]) -> list[Entry]:
    """Order tasks so that every prefix has about the whole's share of each level, kind, and pair of the two."""
    queues: dict[tuple[int, str], list[Entry]] = {}
    for task in sorted(tasks, key=_place_among_equals):
        queues.setdefault((task["level"], task["kind"]), []).append(task)
    totals = Counter(group for task in tasks for group in _groups((task["level"], task["kind"])))
    owed: Counter[object] = Counter()  # how far each group lags its share, times len(tasks) to stay in integers
    ordered = []
    for _ in tasks:
        owed.update(totals)
        pair = max((pair for pair in queues if queues[pair]), key=lambda pair: sum(owed[g] for g in _groups(pair)))
        owed.subtract(dict.fromkeys(_groups(pair), len(tasks)))
        ordered.append(queues[pair].pop(0))
    return ordered


def _place_among_equals(task: Entry) -> tuple[int, int]:
    """Scrambled, since files list the textbook tasks first; and no template twice until all have been used."""
    return task.get("variant", 1), zlib.crc32(task["id"].encode())


def _groups(pair: tuple[int, str]) -> tuple[object, ...]:
    return (*pair, pair)
