"""Grading a reply against instructions that a program can check."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from typing import Any

from .._types.task import PASSED, WRONG, Task, Verdict
from .answers import names, normalized
from .replies import SENTENCE_END, fenced_blocks, unfenced
from .runner import same

MATCHED_CHARS = 10_000  # a suite's own pattern may be far from linear
_BULLET = re.compile(r"^[ \t]*(?:[-*+•]|\d+[.)])[ \t]+(?=\S)", re.MULTILINE)


def _with_words(parts: list[str]) -> int:
    return sum(any(map(str.isalnum, part)) for part in parts)


COUNTERS: dict[str, Callable[[str], int]] = {
    "words": lambda text: _with_words(_BULLET.sub("", text).replace("—", " ").split()),
    "lines": lambda text: sum(bool(line.strip()) for line in text.splitlines()),
    "sentences": lambda text: _with_words(SENTENCE_END.split(_BULLET.sub("", text))),
    "bullets": lambda text: len(_BULLET.findall(text)),
}


def grade_rules(task: Task, text: str, truncated: bool) -> Verdict | None:
    """The verdict on all of the task's rules, or None for a reply that is empty or unfinished."""
    text = unfenced(text)
    if truncated or not text:
        return None
    faults = [fault for rule, wanted in task.check["rules"].items() if (fault := _fault(rule, wanted, text))]
    return Verdict(WRONG if faults else PASSED, "; ".join(faults), text)


def _fault(rule: str, wanted: Any, text: str) -> str:
    if rule in COUNTERS:
        count, (least, most) = COUNTERS[rule](text), wanted
        span = least if least == most else f"{least} to {most}"
        return "" if least <= count <= most else f"{rule}: {count}, expected {span}"
    if rule in ("include", "exclude"):
        words = [word for word in wanted if names(text, word) != (rule == "include")]
        return f"{'lacks' if rule == 'include' else 'uses'} {', '.join(words)}" if words else ""
    holds, complaint = _TESTS[rule]
    return "" if holds(text, wanted) else f"{complaint} {wanted}"


def _has_edge(text: str, wanted: str, at_end: bool) -> bool:
    """Whether the text starts or ends with these whole words; punctuation counts only if the rule has it."""
    wanted = wanted.casefold()
    for reading in (text.casefold(), text.casefold().strip("*_\"'“”"), normalized(text)):
        edge, reading = (wanted[::-1], reading[::-1]) if at_end else (wanted, reading)
        splits_word = len(edge) > 1 and edge[-1].isalnum() and reading[len(edge) : len(edge) + 1].isalnum()
        if reading.startswith(edge) and not splits_word:
            return True
    return False


def _is_json(text: str, wanted: str) -> bool:
    blocks = fenced_blocks(text)
    try:
        return same(json.loads(blocks[0].text if len(blocks) == 1 else text), json.loads(wanted))
    except (ValueError, RecursionError, OverflowError):
        return False


_TESTS: dict[str, tuple[Callable[[str, str], bool], str]] = {
    "starts_with": (lambda text, wanted: _has_edge(text, wanted, at_end=False), "does not start with"),
    "ends_with": (lambda text, wanted: _has_edge(text, wanted, at_end=True), "does not end with"),
    "case": (lambda text, wanted: text.isupper() if wanted == "upper" else text.islower(), "its case is not all"),
    "matches": (
        lambda text, wanted: len(text) <= MATCHED_CHARS and bool(re.fullmatch(wanted, _trimmed(text))),
        "does not match",
    ),
    "json": (_is_json, "is not the JSON value"),
}
RULES = (*COUNTERS, "include", "exclude", *_TESTS)


def _trimmed(text: str) -> str:
    return "\n".join(line.rstrip() for line in text.splitlines())
