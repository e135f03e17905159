"""How often the race agrees with an exhaustive run, and at what share of its tasks.

The product's own race and scoring run on seeded fleets whose answers are drawn beforehand, with no server.
"""

from __future__ import annotations

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from plugins.module_utils._slots.composite import MARGIN
from plugins.module_utils._slots.race import FIRST_BATCH, Race, batch_size
from plugins.module_utils._slots.selector import NOBODY, SLOT_CATEGORY, SlotSelector
from plugins.module_utils._types.model import FAIL, OPEN, PASS, Measurement, ModelInfo, Speed, Tally
from plugins.module_utils._types.selection import InstanceSummary
from plugins.module_utils._types.settings import Settings
from plugins.module_utils._types.task import CATEGORIES

HEADINGS = ("200 fleets with", "Both nodes within 0.01", "Tasks asked")
TASKS = 120
COUNTS = dict.fromkeys(CATEGORIES, TASKS)


@dataclass(frozen=True)
class Population:
    """Pass rates are uniform in `rates`; a model's two differ by `split` (a standard deviation)."""

    rates: tuple[float, float]
    split: float
    difficulty: float  # the standard deviation of the tasks' difficulty, in log odds


POPULATIONS = {
    "pass rates of 70 to 90%": Population((0.7, 0.9), 0.05, 1.0),
    "pass rates of 30 to 95%": Population((0.3, 0.95), 0.1, 1.0),
    "the same, all tasks equally hard": Population((0.3, 0.95), 0.1, 0.0),
}


@dataclass
class Agreement:
    fleets_within: float  # the share of fleets in which both nodes are within the margin
    tasks_asked: float  # as a share of the exhaustive run's


def rows() -> Iterator[Sequence[str]]:
    for label, population in POPULATIONS.items():
        agreement = measure(population)
        yield label, f"{agreement.fleets_within:.1%}", f"{agreement.tasks_asked:.1%}"


def measure(population: Population, fleets: int = 200, first_seed: int = 2000) -> Agreement:
    gaps, asked, every = zip(*(_race(population, first_seed + n) for n in range(fleets)), strict=True)
    return Agreement(statistics.fmean(gap <= MARGIN for gap in gaps), sum(asked) / sum(every))


def _race(population: Population, seed: int) -> tuple[float, int, int]:
    """The larger of the two nodes' gaps in mean composite, the tasks asked, and the tasks there are."""
    fleet = _draw_fleet(population, np.random.default_rng(seed))
    select = partial(SlotSelector, settings=Settings(), instances=[InstanceSummary()], holders={})
    race, asked = Race(select, {}, COUNTS), {(name, category): FIRST_BATCH for name in fleet for category in CATEGORIES}

    def known() -> dict[str, Measurement]:
        return {name: _after(each, [asked[name, category] for category in CATEGORIES]) for name, each in fleet.items()}

    while cell := next((cell for cell in race.in_doubt(known()) if asked[cell] < TASKS), None):
        asked[cell] = min(asked[cell] + batch_size(asked[cell]), TASKS)
    raced, full = select(known()), select({name: _after(each, [TASKS, TASKS]) for name, each in fleet.items()})
    truth = full.decide()

    def node_means(holders: np.ndarray) -> np.ndarray:
        composites = np.where(holders == NOBODY, 0, truth.composite[0, holders, SLOT_CATEGORY])
        return composites.reshape(2, 3).mean(axis=1)

    gap = np.abs(node_means(truth.holder[0]) - node_means(raced.decide().holder[0])).max()
    return float(gap), int(raced.asked.sum()), int(full.asked.sum())


def _draw_fleet(population: Population, random: np.random.Generator) -> dict[str, Measurement]:
    """6 to 14 models at 5 to 25 tok/s, two in five of them named as coders, with their verdict on every task."""
    difficulty = random.normal(0, population.difficulty, (2, TASKS))
    fleet = {}
    for number in range(random.integers(6, 15)):
        name = f"coder-{number}" if random.random() < 0.4 else f"chat-{number}"
        pace = random.uniform(5, 25)
        speed = Speed(pace, latency_ms=random.uniform(0.5, 1.5) * 8000 / pace)
        rates = (random.uniform(*population.rates) + random.normal(0, population.split / 2**0.5, 2)).clip(0.02, 0.98)
        ability = np.log(rates / (1 - rates)) * np.sqrt(1 + 0.35 * population.difficulty**2)  # keeps the mean rate
        passes = random.logistic(size=(2, TASKS)) < ability[:, None] - difficulty
        forms = (Tally(float(random.uniform(0.8, 1, 3).mean())) for _ in CATEGORIES)
        outcomes = {
            category: "".join(np.where(row, PASS, FAIL)) for category, row in zip(CATEGORIES, passes, strict=True)
        }
        fleet[name] = Measurement(ModelInfo(name), speed, next(forms), next(forms), outcomes=outcomes)
    return fleet


def _after(whole: Measurement, counts: Sequence[int]) -> Measurement:
    """What is known after so many tasks of each category."""
    seen = {category: whole.outcomes[category][:count] for category, count in zip(CATEGORIES, counts, strict=True)}
    coding, general = (Tally(whole.tally(each).form, seen[each].count(PASS), len(seen[each])) for each in CATEGORIES)
    outcomes = {category: letters.ljust(TASKS, OPEN) for category, letters in seen.items()}
    return replace(whole, coding=coding, general=general, outcomes=outcomes)
