"""From the names and paths in `benchmark_suites` to tasks."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...module_utils._errors import InputError
from ...module_utils._text import did_you_mean, excerpt
from ...module_utils._types.task import Task
from .._yaml import YamlList, read_yaml
from .builtin import BUILTIN_SUITES, builtin_entries
from .entries import EntryError, category_of, refuse_unknown_keys, task_from_entry, text_at
from .published import entry_from_line, read_lines

MAX_TASKS = 20_000  # in one file

_EXTENSION = re.compile(r"\.(?:(?P<yaml>ya?ml)|(?:jsonl?|ndjson)(?:\.gz)?)$", re.IGNORECASE)
_RESERVED_NAMES = (*BUILTIN_SUITES, "form")


def load_suites(names_or_paths: Sequence[str], base: Path) -> list[Task]:
    """The tasks of built-in suites and of files, in order. Relative paths start at `base`."""
    tasks: list[Task] = []
    taken = set(_RESERVED_NAMES)
    for source in dict.fromkeys(_locate(name, base) for name in names_or_paths):
        if isinstance(source, str):
            entries = enumerate(builtin_entries(source), 1)
            tasks += [task_from_entry(entry, source, None, position) for position, entry in entries]
            continue
        found = _read_file(source)
        name = found[0].suite
        numbered = (f"{name}-{number}" for number in itertools.count(2))
        free = next(each for each in itertools.chain([name], numbered) if each not in taken)
        taken.add(free)
        tasks += found if free == name else [replace(task, id=free + task.id.removeprefix(name)) for task in found]
    return tasks


def _locate(name: str, base: Path) -> str | Path:
    """The name of a built-in suite, or the path of a file."""
    name = name.strip()
    if name.lower() in BUILTIN_SUITES:
        return name.lower()
    if not _EXTENSION.search(name):
        raise InputError(
            f"The suite {excerpt(name)!r} is neither built in ({', '.join(BUILTIN_SUITES)}) "
            f"nor a .yml, .yaml, .jsonl or .jsonl.gz file.{did_you_mean(name, BUILTIN_SUITES)}"
        )
    try:
        path = base / Path(name).expanduser()
        if not path.is_file():
            hint = did_you_mean(path.name, (sibling.name for sibling in path.parent.glob("*")), cutoff=0.8)
            raise InputError(f"There is no suite file {path}.{hint}")
    except (OSError, RuntimeError) as error:
        raise InputError(f"Cannot read the suite {excerpt(name)}: {error}") from error
    return path.parent.resolve() / path.name  # a link keeps its own name, which tells the format


def _read_file(path: Path) -> list[Task]:
    stem, is_yaml = _EXTENSION.split(path.name)[:2]
    if not is_yaml:
        return _tasks(path, read_lines(path), entry_from_line, stem, None)
    suite = read_yaml(path)
    try:
        if not isinstance(suite, dict):
            raise EntryError("a suite must be a mapping with a list under the key tasks.", suite)
        refuse_unknown_keys(suite, ("name", "description", "category", "tasks"))
        entries = suite.get("tasks")
        if not isinstance(entries, YamlList):
            raise EntryError("tasks must be a list of tasks.", suite, "tasks")
        name = text_at(suite, "name") if "name" in suite else stem
        category = category_of(suite)
    except EntryError as error:
        raise InputError(f"{path}, line {error.line or 1}: {error}") from error
    return _tasks(path, zip(entries.lines.values(), entries, strict=True), lambda entry: entry, name, category)


def _tasks(
    path: Path, records: Iterable[tuple[int, Any]], to_entry: Callable[[Any], Any], name: str, category: str | None
) -> list[Task]:
    suite = excerpt(name, 80).replace("/", "-") or "suite"
    tasks: list[Task] = []
    lines: dict[str, int] = {}
    for position, (line, record) in enumerate(records, 1):
        try:
            if position > MAX_TASKS:
                raise EntryError(f"more than the limit of {MAX_TASKS:,} tasks in one file.")
            task = task_from_entry(to_entry(record), suite, category, position)
            if task.id in lines:
                raise EntryError(f"the id {task.id} is already that of the task on line {lines[task.id]}.")
        except EntryError as error:
            raise InputError(f"{path}, line {error.line or line}: {error}") from error
        lines[task.id] = line
        tasks.append(task)
    if not tasks:
        raise InputError(f"{path} has no tasks.")
    return tasks
