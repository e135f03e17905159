"""Grading a reply against instructions that a program can check."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from typing import Any

from .._types.task import PASSED, WRONG, Task, Verdict
from .blocks import fenced_blocks
from .cleaning import unwrapped
from .patterns import matches_any
from .runner import same
from .scorer import Response
from .statements import SENTENCE_END
from .words import has_phrase

MATCHED_CHARS = 10_000
_BULLET = re.compile(r"^[ \t]*(?:[-*+•]|\d+[.)])[ \t]+(?=\S)", re.MULTILINE)
_EDGE_MARKS = "*_`\"'\u201c\u201d"


def _with_words(parts: list[str]) -> int:
    return sum(any(map(str.isalnum, part)) for part in parts)


COUNTERS: dict[str, Callable[[str], int]] = {
    "words": lambda text: _with_words(_BULLET.sub("", text).replace("—", " ").split()),
    "lines": lambda text: sum(bool(line.strip()) for line in text.splitlines()),
    "sentences": lambda text: _with_words(SENTENCE_END.split(_BULLET.sub("", text))),
    "bullets": lambda text: len(_BULLET.findall(text)),
}


def grade_rules(task: Task, response: Response) -> Verdict | None:
    """The verdict on all of the task's rules, or None for a reply that is empty or unfinished."""
    layers = unwrapped(response.text)
    if response.truncated or not layers[0]:
        return None
    faults = [fault for rule, wanted in task.check["rules"].items() if (fault := _fault(rule, wanted, layers))]
    return Verdict(WRONG if faults else PASSED, "; ".join(faults), layers[0])


def is_settled(task: Task, text: str) -> bool:
    """Whether the finished words already break a rule that no more text can mend."""
    rules = task.check["rules"]
    if not rules.keys() & {*COUNTERS, "exclude"} or text.lstrip().startswith(("`", "~", "<", "\\", "$")):
        return False  # what is counted inside markup is known only when that closes
    if task.prompt.lstrip().startswith(text.strip()[: len(task.prompt.strip())]):
        return False  # an echo of the prompt is not counted
    finished = text[: max(text.rfind(" "), text.rfind("\n"), 0)].rstrip("0123456789.) ")
    exceeded = any(rule in rules and count(finished) > rules[rule][1] for rule, count in COUNTERS.items())
    return exceeded or any(has_phrase(finished, word) for word in rules.get("exclude", ()))


def _fault(rule: str, wanted: Any, layers: list[str]) -> str:
    """`layers` is the reply with, and then without, any markup around the whole of it."""
    if rule in COUNTERS:
        count, (least, most) = COUNTERS[rule](layers[-1]), wanted
        span = least if least == most else f"{least} to {most}"
        return "" if least <= count <= most else f"{rule}: {count}, expected {span}"
    if rule in ("include", "exclude"):
        words = [word for word in wanted if has_phrase(layers[0], word) != (rule == "include")]
        return f"{'lacks' if rule == 'include' else 'uses'} {', '.join(words)}" if words else ""
    holds, complaint = _TESTS[rule]
    return "" if holds(layers, wanted) else f"{complaint} {wanted}"


def _has_edge(layers: list[str], wanted: str, at_end: bool) -> bool:
    """Whether the text starts or ends with these whole words; punctuation counts only if the rule has it."""
    edge = wanted.casefold()[:: -1 if at_end else 1]
    for layer in layers:
        text = layer.casefold()
        plain = " ".join(text.replace("**", "").split()).strip(_EDGE_MARKS)
        for reading in (text, plain, plain.rstrip(_EDGE_MARKS + ".!,;:。")):
            reading = reading[:: -1 if at_end else 1]
            splits_word = len(edge) > 1 and edge[-1].isalnum() and reading[len(edge) : len(edge) + 1].isalnum()
            if reading.startswith(edge) and not splits_word:
                return True
    return False


def _has_case(layers: list[str], wanted: str) -> bool:
    return layers[-1].isupper() if wanted == "upper" else layers[-1].islower()


def _matches(layers: list[str], wanted: str) -> bool:
    trimmed = ("\n".join(line.rstrip() for line in layer.splitlines()) for layer in layers)
    return len(layers[0]) <= MATCHED_CHARS and matches_any(wanted, tuple(trimmed))


def _is_json(layers: list[str], wanted: str) -> bool:
    blocks = fenced_blocks(layers[-1])
    try:
        return same(json.loads(blocks[0].text if len(blocks) == 1 else layers[-1]), json.loads(wanted))
    except (ValueError, RecursionError, OverflowError):
        return False


_TESTS: dict[str, tuple[Callable[[list[str], str], bool], str]] = {
    "starts_with": (lambda layers, wanted: _has_edge(layers, wanted, at_end=False), "does not start with"),
    "ends_with": (lambda layers, wanted: _has_edge(layers, wanted, at_end=True), "does not end with"),
    "case": (_has_case, "its case is not all"),
    "matches": (_matches, "does not match"),
    "json": (_is_json, "is not the JSON value"),
}
RULES = (*COUNTERS, "include", "exclude", *_TESTS)
