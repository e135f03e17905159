"""The suites that ship with the collection, as entries in the format of a user's own suite."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

import yaml

from . import generated_arithmetic, generated_logic
from .builtin_order import balanced
from .generated import Entry, generate

BUILTIN_SUITES: tuple[str, ...] = ("coding", "general", "codebench", "predict", "tools")

_FOLDER = Path(__file__).resolve().parents[3] / "roles" / "benchmark" / "files" / "suites"
MEASURED_FILE = _FOLDER / "measured.yml"


class Kind(NamedTuple):
    """What the tasks of a kind share. The wording comes first, so that the server's prompt cache can hold it."""

    frame: str  # around a task's own fields
    max_tokens: int


_CODE = "Reply with only Python code, no comments or examples.\n"
_ANSWER = "Reply with only the answer, no explanation.\n"
KINDS = {
    "codebench": Kind("Write a Python function {prompt}\nReply with only the code, no comments or examples.", 256),
    "write": Kind(_CODE + "Write a function {prompt}", 256),
    "fix": Kind(_CODE + "Fix this function to {prompt}:\n{code}", 192),
    "refactor": Kind(_CODE + "Keeping its name and behaviour, rewrite this {prompt}:\n{code}", 160),
    "predict": Kind(_ANSWER + "```python\n{code}```\nWhat does this print?", 64),
    "worked": Kind('Be very brief: show only the calculation, then "Answer:" and the number.\n{prompt}', 224),
    "question": Kind(_ANSWER + "{prompt}", 64),
    "extract": Kind(_ANSWER + "{passage}\n{prompt}", 64),
    "instruct": Kind(_ANSWER + "{prompt}", 80),
    **dict.fromkeys(("choose", "arguments", "two_calls", "use_result", "no_call"), Kind("{prompt}", 160)),
}
_AUTHORING_KEYS = ("kind", "code", "passage")


def builtin_entries(name: str) -> list[Entry]:
    """The entries of one of `BUILTIN_SUITES`, in the order in which they are asked."""
    category = "general" if name == "general" else "coding"
    entries = []
    for task in authored_tasks(name):
        kind = KINDS[task["kind"]]
        entry = {key: value for key, value in task.items() if key not in _AUTHORING_KEYS}
        entry |= {"category": category, "prompt": kind.frame.format_map(task).strip()}
        entries.append(entry if name == "codebench" else entry | {"max_tokens": kind.max_tokens})
    return entries


def authored_tasks(name: str) -> list[Entry]:
    """A suite's tasks in the same order, as they were written: with their `kind`, and without its wording."""
    if name == "codebench":
        return _read("codebench")
    if name == "predict":
        return [task for task in authored_tasks("coding") if task["kind"] == name]
    if name == "tools":
        return [task | {"tools": group["tools"]} for group in _read("tools") for task in group["tasks"]]
    if name == "coding":
        tasks = _read("codebench", "write", "fix", "refactor", "predict")
    else:
        tasks = generate(generated_arithmetic.TEMPLATES + generated_logic.TEMPLATES) + _read("extract", "instruct")
    measured = yaml.load(MEASURED_FILE.read_bytes(), Loader=yaml.CSafeLoader)
    return balanced([task | measured.get(f"{name}/{task['id']}", {}) for task in tasks], list(KINDS))


def _read(*files: str) -> list[Entry]:
    """The items of files, each of the kind that its file is named after."""
    return [
        {"kind": name} | item
        for name in files
        for item in yaml.load((_FOLDER / f"{name}.yml").read_bytes(), Loader=yaml.CSafeLoader)
    ]
