"""Seeded fleets whose every answer is drawn beforehand, for the race."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from plugins.module_utils._errors import InputError
from plugins.module_utils._files import read_text
from plugins.module_utils._types.model import Speed
from plugins.module_utils._types.task import CATEGORIES

TASKS = 120
_KINDS = 4
_MODELS = (6, 14)


class DrawnFleet(NamedTuple):
    speeds: dict[str, Speed]
    passes: dict[str, np.ndarray]  # by category: model, task
    difficulties: dict[str, list[float]]  # as they would be shipped


class Population(Protocol):
    def draw(self, random: np.random.Generator) -> DrawnFleet: ...


@dataclass(frozen=True)
class Invented:
    """Pass rates are uniform in `rates`. Every other figure but `specialists` is a standard deviation."""

    rates: tuple[float, float]
    split: float  # between a model's two rates
    difficulty: float  # of the tasks, in log odds
    shipped_error: float | None = None  # of the shipped difficulties; None for a user's suite, which has none
    # These break the race's assumptions.
    talent: float = 0  # of a model for each kind of task, in log odds
    sharpness: float = 0  # of the logarithm of how well a task separates models
    specialists: float = 0  # the share of models that are half as often right in one category

    def draw(self, random: np.random.Generator) -> DrawnFleet:
        count = int(random.integers(_MODELS[0], _MODELS[1] + 1))
        rates = random.uniform(*self.rates, count) + random.normal(0, self.split / 2**0.5, (2, count))
        rates[random.integers(2, size=count), np.arange(count)] /= 1 + (random.random(count) < self.specialists)
        rates = rates.clip(0.02, 0.98)
        spread = self.difficulty**2 + self.talent**2
        ability = np.log(rates / (1 - rates)) * np.sqrt(1 + 0.35 * spread)  # keeps the mean rate
        difficulty = random.normal(0, self.difficulty, (2, 1, TASKS))
        talent = np.tile(random.normal(0, self.talent, (2, count, _KINDS)), TASKS // _KINDS)
        slope = random.lognormal(0, self.sharpness, (2, 1, TASKS))
        passes = random.logistic(size=(2, count, TASKS)) < slope * (ability[..., None] + talent - difficulty)
        shipped = difficulty[:, 0] + random.normal(0, self.shipped_error or 0, (2, TASKS))
        difficulties = {} if self.shipped_error is None else dict(zip(CATEGORIES, shipped.tolist(), strict=True))
        return DrawnFleet(_speeds(count, random), dict(zip(CATEGORIES, passes, strict=True)), difficulties)


@dataclass(frozen=True)
class Observed:
    """Real results by category, as model by task. Each fleet has some of the models, at invented speeds."""

    passes: Mapping[str, np.ndarray]
    task_ids: Mapping[str, Sequence[str]]
    shipped: Mapping[str, float] = field(default_factory=dict)  # by task id

    def draw(self, random: np.random.Generator) -> DrawnFleet:
        available = len(self.passes[CATEGORIES[0]])
        rows = random.permutation(available)[: random.integers(_MODELS[0], _MODELS[1] + 1)]
        passes, difficulties = {}, {}
        for category, ids in self.task_ids.items():
            columns = random.permutation(len(ids))[:TASKS].tolist()
            passes[category] = self.passes[category][rows][:, columns]
            difficulties[category] = [self.shipped.get(ids[column], 0.0) for column in columns]
        return DrawnFleet(_speeds(len(rows), random), passes, difficulties)


def read_outcomes(paths: Sequence[Path], shipped: Mapping[str, float]) -> Observed:
    """From a file for each category. It takes the models that both have, and the tasks that all of those answered."""
    if len(paths) != len(CATEGORIES):
        raise InputError("--outcomes takes two files: the coding results, a comma, and the general results.")
    results = dict(zip(CATEGORIES, map(_read, paths), strict=True))
    models = sorted(set.intersection(*map(set, results.values())))
    if len(models) < 2:
        raise InputError(f"{' and '.join(map(str, paths))} have fewer than two models in common.")
    ids = {name: sorted(set.intersection(*(set(each[model]) for model in models))) for name, each in results.items()}
    if not all(ids.values()):
        raise InputError("One of the files has no task that all of its models answered.")
    passes = {name: np.array([[results[name][model][task] for task in ids[name]] for model in models]) for name in ids}
    return Observed(passes, ids, shipped)


def _read(path: Path) -> dict[str, dict[str, bool]]:
    """By model and task. `pass1` may be a share of several samples, of which half or more is a pass."""
    results: dict[str, dict[str, bool]] = {}
    for number, line in enumerate(read_text(path, 10**9).split("\n"), 1):
        try:
            if line.strip():
                row = json.loads(line)
                results.setdefault(str(row["model"]), {})[str(row["example_id"])] = float(row["pass1"]) >= 0.5
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path}, line {number}: not a row of model, example_id and pass1.") from error
    return results


def _speeds(count: int, random: np.random.Generator) -> dict[str, Speed]:
    """5 to 25 tok/s. Two in five are named as coders."""
    names = [f"{'coder' if random.random() < 0.4 else 'chat'}-{number:02}" for number in range(count)]
    paces = random.uniform(5, 25, count)
    latencies = random.uniform(0.5, 1.5, count) * 8000 / paces
    return {name: Speed(pace, latency_ms=ms) for name, pace, ms in zip(names, paces, latencies, strict=True)}
