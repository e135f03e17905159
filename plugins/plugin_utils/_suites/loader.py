"""From the names and paths in `benchmark_suites` to tasks."""

from __future__ import annotations

import contextlib
import gc
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ...module_utils._errors import InputError
from ...module_utils._text import did_you_mean, excerpt, printable
from ...module_utils._types.task import Task
from .builtin import BUILTIN_SUITES, builtin_entries
from .entries import task_from_entry
from .fields import EntryError
from .files import EXTENSION, read_suite
from .records import tasks_of

MAX_TASKS = 20_000  # in one file

_RESERVED_NAMES = (*BUILTIN_SUITES, "form")


def _show_warning(message: str) -> None:
    from ansible.utils.display import Display  # slow to import where Ansible is not running already

    Display().warning(message)


def load_suites(names_or_paths: Sequence[str], base: Path, warn: Callable[[str], None] = _show_warning) -> list[Task]:
    """The tasks of built-in suites and of files, in order. Relative paths start at `base`."""
    tasks: list[Task] = []
    taken = set(_RESERVED_NAMES)
    for source in dict.fromkeys(_locate(name, base) for name in names_or_paths):
        if isinstance(source, str):
            entries = enumerate(builtin_entries(source), 1)
            tasks += [task_from_entry(entry, source, None, position) for position, entry in entries]
            continue
        found = _read_file(source, warn)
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
    if not EXTENSION.search(name):
        hint = " Save it in one of these formats." if "." in name else did_you_mean(name, BUILTIN_SUITES)
        raise InputError(
            f"The suite {excerpt(name)!r} is neither built in ({', '.join(BUILTIN_SUITES)}) "
            f"nor a .yml, .json, .jsonl, .csv or .tsv file.{hint}"
        )
    try:
        path = base / Path(name).expanduser()
        if not path.is_file():
            hint = did_you_mean(path.name, (sibling.name for sibling in path.parent.glob("*")), cutoff=0.8)
            raise InputError(f"There is no suite file {path}.{hint}")
    except (OSError, RuntimeError) as error:
        raise InputError(f"Cannot read the suite {excerpt(name)}: {error}") from error
    return path.parent.resolve() / path.name  # a link keeps its own name, which tells the format


@contextlib.contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """Loading makes many objects and no garbage; looking for some takes longer than the loading itself."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@_no_garbage_collection()
def _read_file(path: Path, warn: Callable[[str], None]) -> list[Task]:
    file = read_suite(path)
    if not file.records:
        raise InputError(f"{path} has no tasks.")
    try:
        if len(file.records) > MAX_TASKS:
            raise EntryError(f"more than the limit of {MAX_TASKS:,} tasks in one file.", MAX_TASKS)
        tasks = tasks_of(file, lambda message: warn(printable(f"{path}: {message}")))
        first: dict[str, int] = {}
        for index, task in enumerate(tasks):
            if first.setdefault(task.id, index) != index:
                raise EntryError(f"the id {task.id} is already taken ({file.place([first[task.id]])}).", index)
    except EntryError as error:
        raise InputError(f"{path}, {file.place(error.path)}: {error}") from error
    except RecursionError as error:
        raise InputError(f"{path} is nested too deeply.") from error
    return tasks
