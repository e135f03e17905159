"""Reading a summary: its bullets, and what it shares with the chat."""

from __future__ import annotations

import re
import unicodedata

LIST_NUMBER = r"\(?\d{1,2}(?:\.\d{1,2})?(?:[.)](?=[\s*]|[^\W\d])|、)"

_MARKER = re.compile(rf"\s*(?:[-*+–—]\s|-(?=[^\W\d])|[•◦▪‣·・]|\**{LIST_NUMBER})\s*")
_EMPHASIS = re.compile(r"\*+|__|`")
_QUOTED_WORDS = 4


def bullets(summary: str) -> list[str]:
    """Each item of a list, with the lines that it wraps onto, and each other line; without Markdown's emphasis."""
    found: list[str] = []
    in_bullet = False
    for line in summary.splitlines():
        marker = _MARKER.match(line)
        text = _EMPHASIS.sub("", line[marker.end() if marker else 0 :]).strip()
        if in_bullet and text and not marker and (line[0].isspace() or line[0].islower()):
            found[-1] += f" {text}"
        else:
            found.append(text)
            in_bullet = bool(marker)
    return [text for text in found if text]


def words(text: str) -> str:
    """Only the words, in one case and Unicode form, with a space around each."""
    return " {} ".format(" ".join(re.findall(r"\w+", unicodedata.normalize("NFKC", text).casefold())))


def quotes(label: str, chat: str) -> bool:
    """Whether the whole label, or a few of its words in a row, are in the chat, which is given as `words`."""
    own = words(label).split()
    runs = (" ".join(own[start : start + _QUOTED_WORDS]) for start in range(max(len(own) - _QUOTED_WORDS, 0) + 1))
    # Scripts that put no spaces between words have no boundary to look for.
    return any((f" {run} " if run.isascii() else run) in chat for run in runs)
