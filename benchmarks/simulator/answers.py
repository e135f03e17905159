"""What a model says to a prompt, and whether that is right."""

from __future__ import annotations

import functools
import itertools
import math
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from plugins.module_utils._grading.checks import grade
from plugins.module_utils._types.task import PASSED, Task
from plugins.plugin_utils._suites.builtin import BUILTIN_SUITES
from plugins.plugin_utils._suites.loader import load_suites

from . import texts
from .client import ApiError
from .fleet import Fleet, ReplyTokens
from .matching import Matcher
from .model import Model, fingerprint

NO_MATCH = "No matching question found"

_WRONG_CODE = """def {function}(*args):
    result = []
    for value in args:
        if value not in result:
            result.append(value)
    return collect(result)
"""


@dataclass(frozen=True)
class Reply:
    text: str
    task: str = ""
    right: bool | None = None


class Answers:
    """The replies of a fleet's models. With a `dataset`, any other question is refused."""

    def __init__(self, fleet: Fleet, dataset: Sequence[Task] | None, tasks: Sequence[Task]) -> None:
        self._fleet = fleet
        self._strict = dataset is not None
        known = [*tasks, *(_builtin_tasks() if dataset is None else dataset)]
        self._matcher = Matcher(known) if tasks or self._strict else _builtin_matcher()
        self._unseeded: dict[tuple[str, float], Iterator[int]] = defaultdict(itertools.count)

    def reply(self, model: Model, prompt: str, seed: int | None) -> Reply:
        seed = None if seed == -1 else seed  # Ollama's spelling of "random"
        lengths = self._fleet.reply_tokens
        rng = random.Random(fingerprint(self._fleet.seed, model.weights, prompt, seed))
        if prompt.strip().lower() == "hi":
            return Reply(texts.greeting(model.greeting_length(lengths.greeting), rng))
        task = self._matcher.find(prompt)
        if not task and self._strict:
            raise ApiError(400, NO_MATCH)
        if not task or task.check["type"] == "judge":
            return Reply(texts.generic(prompt, lengths.code, lengths.prose, model.all_markers, rng))
        rate = model.rate(task.category)
        lucky = self._next_in_turn(model, rate) if seed is None else rng.random() < rate
        right = lucky and bool(task.reference)
        return Reply(answer(task, right, lengths, rng), task.id, right)

    def _next_in_turn(self, model: Model, rate: float) -> bool:
        """Without a seed, right answers are spread evenly: at 0.8, any ten in a row hold eight."""
        turn, share = next(self._unseeded[model.weights, rate]), Fraction(str(rate))
        return math.ceil((turn + 1) * share) > math.ceil(turn * share)


def answer(task: Task, right: bool, lengths: ReplyTokens, rng: random.Random) -> str:
    """A reply that passes or fails. Padding goes first, so that a reply which is cut short has no answer."""
    if task.check["type"] == "code":
        code = task.reference if right else _WRONG_CODE.format(function=task.check["function"])
        return _padded(code if "```" in code else f"```python\n{code.rstrip()}\n```", lengths.checked_code, rng)
    bare = _right_answer(task) if right else _wrong_answer(task)
    stated = {"output": f"```\n{bare}\n```", "rules": bare}.get(task.check["type"], f"Answer: {bare}")
    padded = _padded(stated, lengths.checked_other, rng)
    return padded if padded != stated and _passes(task, padded) == right else bare


def _right_answer(task: Task) -> str:
    return task.reference.removeprefix("Answer: ") if task.check["type"] == "number" else task.reference


def _wrong_answer(task: Task) -> str:
    check = task.check
    guesses = [*check.get("not", ()), "None", "I cannot tell.", "- No idea.\n- Sorry. " * 40]
    if check["type"] == "number":
        number = Fraction(check["expect"]) + 1
        decimal = number.denominator > 1 and "/" not in task.reference
        guesses.insert(0, str(float(number) if decimal else number))
    return next((guess for guess in guesses if not _passes(task, guess)), "")


def _passes(task: Task, text: str) -> bool:
    return grade(task, text).status == PASSED


def _padded(text: str, tokens: int, rng: random.Random) -> str:
    missing = tokens - texts.count_tokens(f"\n\n{text}")
    return f"{texts.filler(missing, rng)}\n\n{text}" if missing > 1 else text


@functools.cache
def _builtin_tasks() -> list[Task]:
    return load_suites(BUILTIN_SUITES, Path())


@functools.cache
def _builtin_matcher() -> Matcher:
    return Matcher(_builtin_tasks())
