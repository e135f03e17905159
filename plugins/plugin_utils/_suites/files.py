"""A suite file of any format, as a list of records."""

from __future__ import annotations

import gzip
import json
import re
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...module_utils._errors import InputError
from ...module_utils._types.task import CATEGORIES
from .._yaml import read_document
from .fields import EntryError, validated
from .rows import ANSWER_KEYS, QUESTION_KEYS, plain_key
from .schema import Suite
from .sheets import read_sheet
from .unused import is_label, is_prose, may_be_question

MAX_BYTES = 50_000_000  # unpacked

EXTENSION = re.compile(r"\.(?:(?P<yaml>ya?ml)|(?:(?P<sheet>[ct]sv)|jsonl?|ndjson)(?:\.gz)?)$", re.IGNORECASE)

_Place = Callable[[Sequence[Any]], str]  # from a record's index and keys to "line 7" or "task 3"


@dataclass(frozen=True)
class SuiteFile:
    name: str
    records: list[Any]
    place: _Place
    category: str | None = None
    is_ours: bool = False  # a mapping with `tasks`, where ids name the tasks
    is_sheet: bool = False  # every row has every key, so an empty cell means none


def read_suite(path: Path) -> SuiteFile:
    stem, is_yaml, is_sheet = EXTENSION.split(path.name)[:3]
    if is_yaml:
        document = read_document(path)
        return _unwrapped(path, stem, document.value, lambda keys: f"line {document.line(keys)}")
    text = _read_text(path)
    try:
        by_line = read_sheet(text) if is_sheet else _read_json(text)
    except EntryError as error:
        raise InputError(f"{path}, line {error.path[0]}: {error}") from error
    lines, records = list(by_line), list(by_line.values())
    if len(records) == 1 and _holds_tasks(records[0]):
        return _unwrapped(path, stem, records[0], _task_number)
    return SuiteFile(stem, records, lambda keys: f"line {lines[keys[0]]}", is_sheet=bool(is_sheet))


def _read_text(path: Path) -> str:
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_BYTES / 1e6:g} MB, unpacked.")
        return data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: not UTF-8 text. Save it as UTF-8.") from error


def _read_json(text: str) -> dict[int, Any]:
    """The JSON values in a text, by the line on which each starts: one for a document, many for JSON Lines."""
    decoder, filled = json.JSONDecoder(), re.compile(r"\S")
    values: dict[int, Any] = {}
    line, start, end = 1, 0, 0
    while found := filled.search(text, end):
        line, start = line + text.count("\n", start, found.start()), found.start()
        if line in values:
            raise EntryError("not valid JSON (more follows a whole value). Give each task a line of its own.", line)
        try:
            values[line], end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            at = line if values else getattr(error, "lineno", line)
            raise EntryError(f"not valid JSON ({getattr(error, 'msg', error)}).", at) from error
    return values


def _task_number(keys: Sequence[Any]) -> str:
    return next((f"task {key + 1}" for key in keys if isinstance(key, int)), "at the top")


def _holds_tasks(value: object) -> bool:
    """Whether a JSON value is a whole suite, and not one task."""
    if not isinstance(value, dict):
        return isinstance(value, list)
    keys = {plain_key(key) for key in value} - {"questions"}
    return "tasks" in keys or (bool(_lists(value)) and keys.isdisjoint((*QUESTION_KEYS, *ANSWER_KEYS)))


def _lists(value: dict[Any, Any]) -> list[Any]:
    return [key for key, item in value.items() if isinstance(item, list) and item and isinstance(item[0], dict)]


def _unwrapped(path: Path, stem: str, value: Any, place: _Place) -> SuiteFile:
    """The suite in a document: a list, our own mapping, or another mapping around one list."""
    if isinstance(value, list):
        return SuiteFile(stem, value, place)
    try:
        if not isinstance(value, dict):
            raise EntryError("a suite must be a mapping with a list under the key tasks, or a list of questions.")
        if "tasks" in value or len(_lists(value)) != 1:
            suite = validated(Suite, value)
            return SuiteFile(
                suite.name or stem, suite.tasks, lambda keys: place(["tasks", *keys]), suite.category, True
            )
        (key,) = _lists(value)
        for other in map(plain_key, [each for each in value if each != key and is_prose(value[each])]):
            if other != "description" and not is_label(other):
                raise EntryError(may_be_question(other), other)
    except EntryError as error:
        raise InputError(f"{path}, {place(error.path)}: {error}") from error
    category = value["category"] if value.get("category") in CATEGORIES else None
    if "paragraphs" in value[key][0]:
        return SuiteFile(stem, _squad_records(path, value[key]), _task_number, category)
    return SuiteFile(stem, value[key], lambda keys: place([key, *keys]), category)


def _squad_records(path: Path, articles: list[Any]) -> list[Any]:
    try:
        paragraphs = [paragraph for article in articles for paragraph in article["paragraphs"]]
        return [{"context": each["context"], **question} for each in paragraphs for question in each["qas"]]
    except (KeyError, TypeError) as error:
        raise InputError(f"{path} has paragraphs, but not each with a context and qas as in SQuAD.") from error
