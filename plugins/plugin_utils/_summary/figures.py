"""The numbers in a text, compared by value however they are written."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

from .prose import LIST_NUMBER

_GAP = "[ '\u2019\u00a0\u202f\u2009]"
_NUMBER = (
    r"\d\d?[:h]\d\d(?!\d)(?::\d\d(?!\d))?"  # a time
    rf"|\d{{1,3}}(?:{_GAP}\d{{3}})+(?!\d)(?:[.,]\d+)?"
    r"|\d+(?:[.,]\d+)*"
)
_NUMBERING_OR_NUMBER = re.compile(rf"^[ \t>#*•-]*{LIST_NUMBER}|(?P<number>{_NUMBER})", re.MULTILINE)
_GROUPED = re.compile(
    rf"(?P<whole>[1-9]\d{{0,2}}(?P<mark>[.,]|{_GAP})(?:\d{{2,3}}(?P=mark))*\d{{3}})(?:(?!(?P=mark))[.,](?P<rest>\d+))?"
)
_DECIMAL = re.compile(r"(?P<whole>\d+)(?:[.,:h](?P<rest>\d+))?")
_MAY_BE_SEVERAL = re.compile(r"\d\d?[.:h]\d\d|.* .*")  # 14.30 may be a time, and 80 120 two numbers
_KEYCAP = ("\ufe0f", "\u20e3")


def find_numbers(text: str) -> Iterator[re.Match[str]]:
    """Every number but the numbering of a list."""
    for match in _NUMBERING_OR_NUMBER.finditer(text):
        if match["number"] and not text.startswith(_KEYCAP, match.end()):
            yield match


def numbers_not_in(summary: str, chat: str) -> list[str]:
    """As the summary writes them, each once."""
    known: set[str] = set()
    for written in {match[0] for match in find_numbers(chat)}:
        known.update(_values(written), _parts(written) if _MAY_BE_SEVERAL.fullmatch(written) else ())
    invented: dict[tuple[str, ...], str] = {}
    for written in (match[0] for match in find_numbers(summary)):
        if not known.issuperset(_values(written)) and not (" " in written and known.issuperset(_parts(written))):
            invented.setdefault(_values(written), written)
    return list(invented.values())


def same_number(one: str, other: str) -> bool:
    return _values(one) == _values(other)


def _values(written: str) -> tuple[str, ...]:
    """One value, or several for the likes of 19.01.2024. A time reads as a decimal, so that 20:00 is 20."""
    plain = "".join(str(unicodedata.decimal(character, character)) for character in written)
    if not (match := _GROUPED.fullmatch(plain) or _DECIMAL.fullmatch(plain)):
        return _parts(plain)
    whole = re.sub(r"\D", "", match["whole"]).lstrip("0") or "0"
    return (f"{whole}.{match['rest'] or ''}".rstrip("0").rstrip("."),)


def _parts(written: str) -> tuple[str, ...]:
    return tuple(_values(part)[0] for part in re.findall(r"\d+", written))
