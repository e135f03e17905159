"""Multiple choice: the options of a row, in the shapes that files give them."""

from __future__ import annotations

import re
import zlib
from typing import Any, NamedTuple

from .._yaml import Unquoted
from .fields import EntryError, as_list
from .questions import answer_key
from .rows import Row, is_empty, text_of, unpacked
from .schema import LETTERS

_LIST_KEYS = ("choices", "options", "endings", "answer_choices", "answer_options", "alternatives", "candidates")
_COLUMN = re.compile(r"(?:(?:option|choice|answer|ans|opt|op|sol|ending)_?)?([a-z]|\d\d?)")
_WRONG = re.compile(r"(?:distractor|(?:incorrect|wrong)(?:_answer)?)s?_?\d?")
_PREFIX = re.compile(r"\(?([A-Za-z]) ?(?:\)|[.:] )\s*(.+)", re.DOTALL)


class Choice(NamedTuple):
    options: list[str]
    labels: list[str]  # what the file itself calls them, if anything
    answer: str
    is_text: bool  # the file says that the answer is text, and no number
    usual_base: int | None  # where the published suites of this shape start counting


def choice_of(row: Row) -> Choice | None:
    """The options and the answer of a row that has options."""
    listed, columns = row.first(_LIST_KEYS), _columns(row)
    wrong = sorted(key for key in row.filled if _WRONG.fullmatch(key))
    if not (listed or columns or wrong):
        return None
    key = answer_key(row)
    given = as_list(unpacked(row.take(key)))
    if len(given) != 1:
        raise EntryError(f"{key} must name exactly one of the options.", key)
    answer, base = text_of(given[0], key).strip(), None
    is_json = not isinstance(given[0], Unquoted)  # programs write JSON, and count from 0; people may not
    if listed:
        labels, values = _listed(unpacked(row.take(listed)), listed)
        is_mmlu = listed == "choices" and (is_json or "subject" in row.values)
        base = 0 if is_mmlu or listed == "endings" else None
    elif columns:
        labels, values = list(columns), [row.take(column) for column in columns.values()]
        if labels[0].isdigit():
            labels, base = [], (None if key == "label" and labels[0] == "1" else int(labels[0]))
    else:  # the right one always stands apart, so the order must not follow the file's
        values = [answer, *(item for each in wrong for item in as_list(unpacked(row.take(each))))]
        values.sort(key=lambda value: zlib.crc32(f"{answer}{value}".encode(errors="replace")))
        labels, answer = list(LETTERS), LETTERS[values.index(answer) % len(LETTERS)]
    while values and is_empty(values[-1]):
        values.pop()
    options = [text_of(value, "an option").strip() for value in values]
    if not 2 <= len(options) <= len(LETTERS):
        raise EntryError(f"a multiple choice needs 2 to {len(LETTERS)} options; this has {len(options)}.", listed)
    base = 0 if key.endswith(("index", "idx")) and is_json else base
    # pylint: disable-next=unidiomatic-typecheck
    return Choice(_without_letters(options), labels[: len(options)], answer, type(given[0]) is str, base)


def _columns(row: Row) -> dict[str, str]:
    """The keys that hold one option each, by label: A and B, or option1 and option2, and on."""
    found = {match[1]: key for key in row.values if (match := _COLUMN.fullmatch(key))}
    for labels in (LETTERS.lower(), [str(number) for number in range("0" not in found, len(LETTERS))]):
        count = next((index for index, label in enumerate(labels) if label not in found), len(labels))
        if count > 1 and any(found[label] in row.filled for label in labels[:count]):
            return {label: found[label] for label in labels[:count]}
    return {}


def _listed(value: Any, key: str) -> tuple[list[str], list[Any]]:
    """The labels, if any, and the texts of options that stand under one key."""
    if isinstance(value, str):
        separator = next((each for each in "\n|;," if each in value.strip()), "\n")
        bare = value.strip()
        return [], (bare[1:-1] if bare[0] + bare[-1] == "[]" else bare).split(separator)
    if isinstance(value, dict):
        inner = Row(value).values
        labels, texts = (inner.get("label", []), inner["text"]) if "text" in inner else (list(value), [*value.values()])
    elif isinstance(value, list) and all(isinstance(item, dict) for item in value):
        items = [Row(item) for item in value]
        labels, texts = [item.take("label") or "" for item in items], [item.text("text") for item in items]
    else:
        labels, texts = [], value
    if not isinstance(texts, list):
        raise EntryError(f"{key} must be a list of options.", key)
    return [str(label).strip().lower() for label in as_list(labels)], list(texts)


def _without_letters(options: list[str]) -> list[str]:
    matches = [match for option in options if (match := _PREFIX.fullmatch(option))]
    is_lettered = "".join(match[1] for match in matches).upper() == LETTERS[: len(options)]
    return [match[2] for match in matches] if is_lettered else options
