"""What a model says to a prompt, and whether that is right."""

import functools
import itertools
import math
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np

from plugins.module_utils._types.task import Task, ToolCall
from plugins.plugin_utils._suites.builtin import BUILTIN_SUITES
from plugins.plugin_utils._suites.loader import load_suites

from . import texts, wording
from .client import ApiError
from .fleet import Fleet
from .matching import Matcher
from .model import Model, fingerprint
from .query import Query

NO_MATCH = "No matching question found"

_NO_CALL_TOKENS = 20


@dataclass(frozen=True)
class Reply:
    text: str
    task: str = ""
    right: bool | None = None
    calls: tuple[ToolCall, ...] = ()


class Answers:
    """The replies of a fleet's models. With a `dataset`, any other question is refused."""

    def __init__(self, fleet: Fleet, dataset: Sequence[Task] | None, tasks: Sequence[Task]) -> None:
        self._fleet = fleet
        self._strict = dataset is not None
        known = [*tasks, *(_builtin_tasks() if dataset is None else dataset)]
        self._matcher = Matcher(known) if tasks or self._strict else _builtin_matcher()
        self._unseeded: dict[tuple[str, float], Iterator[int]] = defaultdict(itertools.count)
        self._difficulties: dict[tuple[str, bool], tuple[float, ...]] = defaultdict(tuple)
        for task in {(task.prompt, task.system): task for task in known}.values():
            if task.difficulty is not None:
                self._difficulties[task.category, bool(task.tools)] += (task.difficulty,)

    def reply(self, query: Query, seed: int | None) -> Reply:
        seed = None if seed == -1 else seed  # Ollama's spelling of "random"
        model, prompt = query.model, query.prompt
        lengths = self._fleet.lengths(model)
        rng = random.Random(fingerprint(self._fleet.seed, model.weights, prompt, seed))
        if prompt.strip().lower() == "hi":
            return Reply(texts.greeting(model.greeting_length(lengths.greeting), rng))
        task = self._find(query)
        if not task and self._strict:
            raise ApiError(400, NO_MATCH)
        if not task and query.tools and not query.later and model.rate("general", tools=True):
            return Reply("", calls=(wording.sample_call(query.tools[0]),))
        if not task or task.check["type"] == "judge":
            return Reply(texts.generic(prompt, lengths.code, lengths.prose, model.all_markers, rng))
        rate = model.rate(task.category, bool(task.tools))
        lucky = self._next_in_turn(model, rate) if seed is None else rng.random() < self._chance(task, rate)
        right = lucky and wording.can_answer(task) and _is_whole(task, query)
        if task.check["type"] == "calls":
            calls = wording.calls(task, right, rng)
            return Reply("" if calls else texts.filler(_NO_CALL_TOKENS, rng), task.id, right, calls)
        tokens = lengths.checked_code if task.check["type"] == "code" else lengths.checked_other
        if self._fleet.use_usual_tokens:
            tokens = task.usual_tokens or tokens
        text = wording.answer(task, right, round(tokens * model.verbosity), rng, model.ramble_tokens)
        return Reply(text, task.id, right)

    def _find(self, query: Query) -> Task | None:
        """Of the tasks that share a prompt, the one whose system text, tools and results were sent."""
        if not (found := self._matcher.find(query.prompt)):
            return None
        whole = (task for task in self._matcher.with_prompt[found.prompt] if _is_whole(task, query))
        return max(whole, key=lambda task: (len(task.tool_results), len(task.tools), len(task.system)), default=found)

    def _chance(self, task: Task, rate: float) -> float:
        if not self._fleet.use_difficulty or task.difficulty is None or rate in (0, 1):
            return rate
        ability = _ability(rate, self._difficulties[task.category, bool(task.tools)])
        return 1 / (1 + math.exp(task.difficulty - ability))

    def _next_in_turn(self, model: Model, rate: float) -> bool:
        """Without a seed, right answers are spread evenly: at 0.8, any ten in a row hold eight."""
        turn, share = next(self._unseeded[model.weights, rate]), Fraction(str(rate))
        return math.ceil((turn + 1) * share) > math.ceil(turn * share)


def _is_whole(task: Task, query: Query) -> bool:
    """Whether the model was told all that the task holds. It cannot answer rightly otherwise."""
    return (
        task.system in f"{query.system or query.model.system}\n{query.prompt}"
        and {tool.name for tool in task.tools} <= {tool.name for tool in query.tools}
        and all(result.content in query.later for result in task.tool_results)
    )


@functools.cache
def _ability(rate: float, difficulties: tuple[float, ...]) -> float:
    """The log odds at which the mean chance over these tasks is `rate`."""
    grid = np.linspace(min(difficulties) - 12, max(difficulties) + 12, 600)
    odds_against: np.ndarray = np.exp(np.array(difficulties) - grid[:, None])
    means = (1 / (1 + odds_against)).mean(axis=1)
    return float(np.interp(rate, means, grid))


@functools.cache
def _builtin_tasks() -> list[Task]:
    return load_suites(BUILTIN_SUITES, Path())


@functools.cache
def _builtin_matcher() -> Matcher:
    return Matcher(_builtin_tasks())
