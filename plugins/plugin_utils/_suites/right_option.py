"""Which option an answer means: a letter, a text or a position, settled by the whole file."""

from __future__ import annotations

import re
from collections.abc import Callable

from ...module_utils._text import excerpt
from .choices import Choice
from .fields import EntryError
from .schema import LETTERS

_LETTER = re.compile(r"(?:(?:option|choice|answer)[ _]?)?\(?([a-z])(?:[.):]\s*(.*))?", re.IGNORECASE | re.DOTALL)
_INDEX = re.compile(r"(\d{1,3})(?:\.0+)?")


def _by_label(choice: Choice) -> int | None:
    return choice.labels.index(label) if (label := choice.answer.lower()) in choice.labels else None


def _by_letter(choice: Choice) -> int | None:
    match = _LETTER.fullmatch(choice.answer)
    index = LETTERS.find(match[1].upper()) if match else -1
    if not match or not 0 <= index < len(choice.options):
        return None
    return index if (match[2] or choice.options[index]).casefold() == choice.options[index].casefold() else None


def _by_text(choice: Choice) -> int | None:
    for fold in (str, lambda text: " ".join(text.casefold().split()).removesuffix(".0").rstrip(".")):
        options = list(map(fold, choice.options))
        if fold(choice.answer) in options:
            return options.index(fold(choice.answer))
    return None


def _by_number(choice: Choice, base: int) -> int | None:
    match = _INDEX.fullmatch(choice.answer)
    return int(match[1]) - base if match and 0 <= int(match[1]) - base < len(choice.options) else None


_TEXT, _FROM = "the option's text", ("a position counted from 0", "a position counted from 1")
_READINGS: dict[str, Callable[[Choice], int | None]] = {
    "a letter": _by_letter,
    _TEXT: _by_text,
    _FROM[0]: lambda choice: _by_number(choice, 0),
    _FROM[1]: lambda choice: _by_number(choice, 1),
}


def right_options(choices: dict[int, Choice], warn: Callable[[str], None]) -> dict[int, int]:
    """The right option of each row, by the one way of reading the answers that fits the whole file."""
    labelled = _read(choices, _by_label)
    if len(labelled) == len(choices):
        return labelled
    readings = {name: _read(choices, reading) for name, reading in _READINGS.items()}
    fitting = {name: found for name, found in readings.items() if len(found) == len(choices)}
    if not fitting:
        return _mixed(choices, readings)
    disputed = [row for row in choices if len({found[row] for found in fitting.values()}) > 1]
    if not disputed:
        return next(iter(fitting.values()))
    if _TEXT in fitting and "a letter" not in fitting and all(choice.is_text for choice in choices.values()):
        return fitting[_TEXT]
    base, *others = {choice.usual_base for choice in choices.values()}
    if tuple(fitting) == _FROM and base is not None and not others:
        warn(f"each answer is read as {_FROM[base]}, as is usual with these keys. Letters would leave no doubt.")
        return fitting[_FROM[base]]
    raise _ambiguous(disputed[0], choices[disputed[0]], list(fitting))


def _read(choices: dict[int, Choice], reading: Callable[[Choice], int | None]) -> dict[int, int]:
    return {row: index for row, choice in choices.items() if (index := reading(choice)) is not None}


def _mixed(choices: dict[int, Choice], readings: dict[str, dict[int, int]]) -> dict[int, int]:
    """The right options of a file that mixes letters and texts. Positions count only if all answers are positions."""
    usual = max(readings, key=lambda name: len(readings[name]))
    right = {}
    for row, choice in choices.items():
        found = {name: reading[row] for name, reading in readings.items() if row in reading}
        answer = excerpt(choice.answer, 60)
        if not found:
            raise EntryError(f"the answer {answer} is none of the {len(choice.options)} options.", row)
        if usual in _FROM or set(found) <= set(_FROM):
            if usual not in found:
                raise EntryError(f"the answer {answer} is not {usual}, as other answers are. Use letters for all.", row)
        elif len(set(found.values())) > 1:
            raise _ambiguous(row, choice, list(found))
        right[row] = next(iter(found.values()))
    return right


def _ambiguous(row: int, choice: Choice, readings: list[str]) -> EntryError:
    return EntryError(
        f"the answer {excerpt(choice.answer, 60)} could be {' or '.join(readings)}, and the other tasks do not "
        "settle it. Give each answer as its option's letter, such as (B).",
        row,
    )
