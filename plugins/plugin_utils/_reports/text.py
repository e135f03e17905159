"""Figures and tables for Markdown and the terminal. Text from outside stays text in both."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from datetime import UTC, datetime
from typing import Any

from ...module_utils._text import printable

MISSING = "–"

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
# An underscore inside a word, as in q4_K_M, is plain text already.
_INLINE_MARK = re.compile(r"[&<>\\`*\[\]|$~]|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_MARK = re.compile(r"^(\d+(?=[.)](?: |$))|(?=#|[-+](?: |$)|--))")


class Markdown(str):
    """Text that is Markdown already, and is not escaped again."""


def number(value: float | None, digits: int = 1) -> str:
    return MISSING if value is None else f"{value:.{digits}f}"


def percent(share: float | None, digits: int = 0) -> str:
    return MISSING if share is None else f"{share:.{digits}%}"


def moment(timestamp: str) -> str:
    """An ISO timestamp as people read it."""
    return datetime.fromisoformat(timestamp).astimezone(UTC).strftime("%Y-%m-%d %H:%M UTC")


def plural(count: int, noun: str, several: str = "") -> str:
    return f"{count:,} {noun if count == 1 else several or noun + 's'}"


def one_line(value: Any) -> str:
    return MISSING if value is None else printable(" ".join(str(value).split()))


def markdown(value: Any) -> Markdown:
    """Any value as one line of Markdown that reads as that value."""
    if isinstance(value, Markdown):
        return value
    inline = _INLINE_MARK.sub(lambda mark: _ENTITIES.get(mark[0], "\\" + mark[0]), one_line(value))
    return Markdown(_BLOCK_MARK.sub(r"\1\\", inline))


def fenced(text: str) -> Markdown:
    """A code block that nothing in the text can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return Markdown(f"{fence}text\n{printable(text)}\n{fence}")


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Markdown:
    """A table of escaped cells that is also aligned as plain text."""
    head, *body = _pad([[markdown(cell) for cell in row] for row in (header, *rows)])
    rule = "|" + "|".join("-" * (_width(cell) + 2) for cell in head) + "|"
    first, *rest = ("| " + " | ".join(row) + " |" for row in (head, *body))
    return Markdown("\n".join([first, rule, *rest]))


def terminal_table(header: Sequence[str], rows: Iterable[Sequence[Any]], right: Collection[int] = ()) -> str:
    """Aligned columns of printable cells. `right` numbers the columns to align right, from 0."""
    table = _pad([[one_line(cell) for cell in row] for row in (header, *rows)], right)
    return "\n".join("  ".join(row).rstrip() for row in table)


def _pad(rows: Sequence[Sequence[str]], right: Collection[int] = ()) -> list[list[str]]:
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]

    def fill(column: int, cell: str) -> str:
        gap = " " * (widths[column] - _width(cell))
        return gap + cell if column in right else cell + gap

    return [[fill(column, cell) for column, cell in enumerate(row)] for row in rows]


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(each) in "WF") for each in text if not unicodedata.combining(each))
