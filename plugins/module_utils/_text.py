"""Helpers for messages that quote text from outside."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable

# Control characters but tab and newline, bidirectional overrides, and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out every character that a terminal would obey instead of show."""
    return _UNPRINTABLE.sub(lambda match: match.group().encode("unicode_escape").decode(), text)


def excerpt(text: str, limit: int = 200) -> str:
    """One printable line of at most `limit` characters."""
    line = printable(" ".join(text.split()))
    return line if len(line) <= limit else line[: limit - 1] + "…"


def did_you_mean(word: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """A sentence to append to an error, or nothing when no known word is near."""
    spellings = {name.lower(): name for name in known}
    nearest = difflib.get_close_matches(word.lower(), spellings, n=1, cutoff=cutoff)
    return f" Did you mean {spellings[nearest[0]]}?" if nearest else ""


def duration(seconds: float) -> str:
    """A span of time as people say it."""
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
