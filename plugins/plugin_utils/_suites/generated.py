"""Turns problem templates into tasks, with the same draws on every run and Python version."""

from __future__ import annotations

import random
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

Entry = dict[str, Any]

_VARIANTS = 2  # tasks drawn from each template
_NAMES = ("Alice", "Bruno", "Carla", "David", "Elena", "Felix", "Grace", "Hugo", "Irene", "Jonas", "Karim", "Laura")


class Dice:
    """Draws built on `Random.random` alone, the one method whose sequence Python promises to keep."""

    def __init__(self, seed: str) -> None:
        self._random = random.Random(seed).random

    def between(self, low: int, high: int) -> int:
        """An integer from `low` to `high`, both included."""
        return low + int(self._random() * (high - low + 1))

    def shuffled[T](self, items: Iterable[T]) -> list[T]:
        return sorted(items, key=lambda _: self._random())

    def pick[T](self, items: Iterable[T]) -> T:
        return self.shuffled(items)[0]

    def names(self, count: int) -> list[str]:
        return self.shuffled(_NAMES)[:count]


Template = Callable[[Dice], Entry]


def worked_task(question: str, answer: int) -> Entry:
    """A problem of several steps. It allows working, without which small models fail any second step."""
    return {"kind": "worked", "prompt": question, "number": answer}


def number_task(question: str, answer: int) -> Entry:
    """A problem that takes one step or one insight, so the reply is the number alone."""
    return {"kind": "question", "prompt": question, "number": answer}


def choice_task(question: str, answer: str, options: Sequence[str]) -> Entry:
    """A problem whose reply must name `answer` and none of the other options."""
    rivals = [option for option in options if option != answer]
    return {"kind": "question", "prompt": question, "text": answer, "not": rivals}


def generate(templates: Iterable[Template]) -> list[Entry]:
    """The tasks of every template."""
    return [
        {"id": f"{template.__name__}_{variant}", **entry}
        for template in templates
        for variant, entry in enumerate(_variants(template), 1)
    ]


def _variants(template: Template) -> list[Entry]:
    """Tasks with different answers, none of them a number that could be copied from the question."""
    dice = Dice(template.__name__)
    by_answer: dict[str, Entry] = {}
    while len(by_answer) < _VARIANTS:
        entry = template(dice)
        answer = str(entry["number"] if "number" in entry else entry["text"])
        if answer not in re.findall(r"\d+", entry["prompt"]):
            by_answer.setdefault(answer, entry)
    return list(by_answer.values())
