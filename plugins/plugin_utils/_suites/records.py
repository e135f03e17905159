"""The tasks of a file's records, whichever shape each has."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from ...module_utils._text import excerpt
from ...module_utils._types.task import CATEGORIES, Task
from .choices import Choice, choice_of
from .entries import task_from_entry
from .fields import EntryError, EntryKeys
from .files import SuiteFile
from .published import humaneval_entry, mbpp_entry
from .questions import open_entry, question_of
from .right_option import right_options
from .rows import ANSWER_KEYS, QUESTION_KEYS, Row, plain_key
from .schema import CHECK_KEYS, LETTERS
from .unused import left_out

# What any row may set beside its question, by the entry's key.
_SHARED_KEYS = {"system_prompt": "system"} | {key: key for key in ("system", "tools", "tool_results", "max_tokens")}
_ROW_KEYS = frozenset((*ANSWER_KEYS, "entry_point", "test_list"))
_OTHER_QUESTION_KEYS = frozenset(QUESTION_KEYS) - {"prompt", "text"}


def tasks_of(file: SuiteFile, warn: Callable[[str], None]) -> list[Task]:
    """The path of an error starts with the index of its record."""
    entries: list[Any] = []
    rows: dict[int, Row] = {}
    choices: dict[int, Choice] = {}
    index = 0
    try:
        for index, record in enumerate(file.records):
            if not isinstance(record, dict):
                raise EntryError("a task must be a mapping, with a question and its answer or a prompt and a check.")
            if _is_entry(tuple(record)):
                entries.append({key: cell for key, cell in record.items() if cell} if file.is_sheet else record)
                continue
            row = rows[index] = Row(record)
            if choice := choice_of(row):
                choices[index] = choice
            entries.append(_shared(row, file) | _entry(row, choice))
    except EntryError as error:
        raise error.under(index) from error
    for index, option in right_options(choices, warn).items():
        entries[index]["choice"] = LETTERS[option]
    suite, tasks = excerpt(file.name, 80).replace("/", "-") or "suite", []
    for index, entry in enumerate(entries):
        try:
            tasks.append(
                task_from_entry(entry, suite, file.category or _category(entry, file, index in rows), index + 1)
            )
        except EntryError as error:
            raise error.under(index) from error
    if keys := left_out(rows, tasks):
        warn(f"no model is shown {excerpt(', '.join(keys))}. Rename what belongs to the question to context.")
    return tasks


@functools.lru_cache(maxsize=256)
def _is_entry(written: tuple[object, ...]) -> bool:
    """Whether a record is written in our own keys, or is closer to them than to any other shape."""
    keys = set(map(plain_key, written))
    if not keys.isdisjoint(_ROW_KEYS) or ("test" in keys and "function" not in keys and "task_id" in keys):
        return False
    if "prompt" in keys and not keys.isdisjoint(CHECK_KEYS):
        return True
    return keys.isdisjoint(_OTHER_QUESTION_KEYS) and keys.isdisjoint(("solution", "response", "completion"))


def _category(entry: EntryKeys, file: SuiteFile, is_row: bool) -> str | None:
    """Our own mapping says its category; a bare list of tasks has no place to."""
    if file.is_ours and not is_row:
        return None
    return "coding" if "function" in entry else "general"


def _entry(row: Row, choice: Choice | None) -> EntryKeys:
    if "test_list" in row.values:
        return mbpp_entry(row)
    if "entry_point" in row.values or {"test", "task_id"} <= row.values.keys():
        return humaneval_entry(row)
    if choice is None:
        return open_entry(row)
    lead = "Which ending fits best?\n\n" if "endings" in row.filled else ""
    return {"prompt": lead + question_of(row), "options": choice.options}


def _shared(row: Row, file: SuiteFile) -> EntryKeys:
    shared = {name: row.take(key) for key, name in _SHARED_KEYS.items() if key in row.filled}
    if (category := str(row.values.get("category")).strip().lower()) in CATEGORIES:
        shared["category"] = category
    if file.is_ours and "id" in row.filled:
        shared["id"] = row.take("id")
    return shared
