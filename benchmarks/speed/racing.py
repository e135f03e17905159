"""How often the race agrees with an exhaustive run, and at what share of its tasks.

The product's own race and scoring run on seeded fleets, with no server.
"""

import statistics
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.stage import ROOT
from plugins.module_utils._slots.candidates import NOBODY, SLOT_CATEGORY, Conditions
from plugins.module_utils._slots.composite import MARGIN
from plugins.module_utils._slots.loss import composite_gap, deserves_slot
from plugins.module_utils._slots.race import Race
from plugins.module_utils._types.layout import NODES
from plugins.module_utils._types.model import FAIL, OPEN, PASS, Measurement, ModelInfo, Tally
from plugins.module_utils._types.selection import InstanceSummary
from plugins.module_utils._types.settings import Settings
from plugins.module_utils._types.task import CATEGORIES
from plugins.plugin_utils._suites.loader import load_suites

from .populations import DrawnFleet, Invented, Population, read_outcomes

HEADINGS = (
    "200 fleets with",
    "Both nodes within 0.01",
    "Tasks asked",
    "Right, of slots called 90% sure",
    "Time left within 2x",
)
REAL_OUTCOMES = [ROOT / "benchmarks" / "calibration" / "outcomes" / f"{category}.jsonl" for category in CATEGORIES]
POPULATIONS: dict[str, Population] = {
    "pass rates of 70 to 90%": Invented((0.7, 0.9), 0.05, 1.0, shipped_error=0.7),
    "pass rates of 30 to 95%": Invented((0.3, 0.95), 0.1, 1.0, shipped_error=0.7),
    "the same, and no shipped difficulties": Invented((0.3, 0.95), 0.1, 1.0),
    "the same, all tasks equally hard but shipped as unequal": Invented((0.3, 0.95), 0.1, 0.0, shipped_error=1.0),
    "the same, with specialists, talents and unequal tasks": Invented((0.3, 0.95), 0.1, 1.0, 0.7, 0.8, 0.5, 0.2),
}


class Agreement(NamedTuple):
    fleets_within: float  # the share of fleets in which both nodes are within the margin
    tasks_asked: float  # as a share of the exhaustive run's
    sure_slots_right: float
    time_left_right: float  # the share of the time, from a race's first quarter on


class _Result(NamedTuple):
    within: bool
    asked: int
    tasks: int
    sure_slots: list[bool]  # whether each is right
    time_left_right: float


def rows(outcomes: Sequence[Path] = ()) -> Iterator[Sequence[str]]:
    """For the given results alone, or else for every population."""
    shipped = {task.id: task.difficulty or 0 for task in load_suites(CATEGORIES, ROOT)}
    observed = read_outcomes(outcomes or REAL_OUTCOMES, shipped)
    populations = {**POPULATIONS, "the real fleet's results": observed}
    for label, population in [("the given results", observed)] if outcomes else populations.items():
        yield label, *(f"{figure:.1%}" for figure in measure(population))


def measure(population: Population, fleets: int = 200, first_seed: int = 2000) -> Agreement:
    with ProcessPoolExecutor() as pool:
        results = list(pool.map(partial(_race, population), range(first_seed, first_seed + fleets), chunksize=5))
    return Agreement(
        statistics.fmean(each.within for each in results),
        sum(each.asked for each in results) / sum(each.tasks for each in results),
        statistics.fmean([right for each in results for right in each.sure_slots] or [1]),
        statistics.fmean(each.time_left_right for each in results),
    )


def _race(population: Population, seed: int) -> _Result:
    fleet = population.draw(np.random.default_rng(seed))
    counts = {category: passes.shape[1] for category, passes in fleet.passes.items()}
    conditions = Conditions(Settings(), [InstanceSummary(role) for role in NODES], counts, fleet.difficulties)
    asked = {(name, category): 0 for name in fleet.speeds for category in CATEGORIES}
    batches: list[float] = []  # in seconds for each token of a task
    expected: list[float] = []  # the same, of all that seemed to be left before each
    while True:
        race = Race(known(fleet, asked), conditions, hopeful=True)
        askable = (each for each in race.questions if asked[each.name, each.category] < counts[each.category])
        if not (question := next(askable, None)):
            return _judge(race, fleet, _share_within_two(np.array(batches), np.array(expected)))
        more = min(question.tasks, counts[question.category] - asked[question.name, question.category])
        asked[question.name, question.category] += more
        in_all = sum(tasks / fleet.speeds[name].avg_tok_per_sec for name, tasks in race.expected_tasks().items())
        expected.append(in_all - sum(batches))
        batches.append(more / fleet.speeds[question.name].avg_tok_per_sec)


def _share_within_two(batches: np.ndarray, expected: np.ndarray) -> float:
    left = np.cumsum(batches[::-1])[::-1]
    counted = batches * (left <= 0.75 * batches.sum())
    return np.average((left / 2 <= expected) & (expected <= 2 * left), weights=counted) if counted.any() else 1


def _judge(race: Race, fleet: DrawnFleet, time_left_right: float) -> _Result:
    """Against every answer. A model within 0.05 of the quality threshold may be on the side that the race put it."""
    order = [list(fleet.speeds).index(name) for name in race.candidates.names]
    shares = np.stack([fleet.passes[category].mean(axis=1)[order] for category in CATEGORIES], axis=-1)
    decision, truth = race.decision, race.selector.review(race.decision, shares[None])
    gaps = [composite_gap(decision, truth, kind)[0] / SLOT_CATEGORY.count(kind) for kind in range(len(CATEGORIES))]
    filled = np.flatnonzero(decision.holder[0] != NOBODY).tolist()
    sure = [at for at in filled if deserves_slot(decision, race.scenarios, at).mean() >= 0.9]
    return _Result(
        bool(max(gaps) <= MARGIN),
        int(race.candidates.asked.sum()),
        sum(passes.size for passes in fleet.passes.values()),
        [bool(deserves_slot(decision, truth, at)[0]) for at in sure],
        time_left_right,
    )


def known(fleet: DrawnFleet, asked: Mapping[tuple[str, str], int]) -> dict[str, Measurement]:
    """The measurements after so many tasks of each model and category."""
    models = {}
    for row, (name, speed) in enumerate(fleet.speeds.items()):
        seen = {category: passes[row, : asked[name, category]] for category, passes in fleet.passes.items()}
        coding, general = (Tally(passed=int(seen[each].sum()), asked=len(seen[each])) for each in CATEGORIES)
        outcomes = {
            category: "".join(np.where(seen[category], PASS, FAIL)).ljust(passes.shape[1], OPEN)
            for category, passes in fleet.passes.items()
        }
        models[name] = Measurement(ModelInfo(name), speed, coding, general, outcomes=outcomes)
    return models
