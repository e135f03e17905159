"""Seeing, while a reply streams, that its answer is given. This runs for every token, so the cheap tests come first."""

from __future__ import annotations

import re
from collections.abc import Callable

from .._types.task import Task, Verdict
from .scorer import Response
from .statements import MARKER

# A model that changes its mind says so at once, so a few more words are read. A reply that just ends loses nothing.
_FOLLOWING_CHARS = range(16, 80)
_DOUBT = re.compile(
    r"\b(?:wait|oops|whoops|hmm|oh|no|not|but|however|actually|sorry|hold|let|i|my|correct(?:ion)?|wrong|incorrect|fails?"
    r"|mistake|bug|error|(?<!this )(?:corrected|fix\w*|revised|updated)|final|answer|or|off)\b|n't",
    re.IGNORECASE,
)


def finished_part(text: str) -> str:
    """The reply up to the end of a line, if it has just gone on for a few words that cast no doubt on that line."""
    end = text.rfind("\n", max(len(text) - _FOLLOWING_CHARS.stop, 0), max(len(text) - _FOLLOWING_CHARS.start + 1, 0))
    return "" if end < 0 or _DOUBT.search(text, end) else text[:end].rstrip()


def up_to_closed_block(text: str) -> str:
    """The finished part, if it ends by closing a fence. Some models close it twice."""
    head = finished_part(text)
    if head.count("```") % 2:
        head = head.removesuffix("\n```").rstrip()
    return head if head.endswith("```") and head.count("```") % 2 == 0 else ""


def ends_with_marked_answer(head: str) -> bool:
    """Whether the last line marks an answer, after some working. One that comes first is often changed by it."""
    __, has_working, line = head.rpartition("\n")
    return bool(has_working and MARKER.search(line))


def same_answer(grade: Callable[[Task, Response], Verdict | None], task: Task, head: Response, text: str) -> bool:
    """Whether the finished part has an answer, and the words after it leave that as it is."""
    early = grade(task, head)
    late = early and grade(task, Response(text))
    return bool(early and late and (early.status, early.answer) == (late.status, late.answer))
