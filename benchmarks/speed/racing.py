"""How often the race agrees with an exhaustive run, and at what share of its tasks.

The product's own schedule, race and scoring run on seeded fleets whose answers are drawn beforehand, with no server.
"""

from __future__ import annotations

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from plugins.module_utils._engine.crew import Lane
from plugins.module_utils._engine.examiner import Answer, Sheet
from plugins.module_utils._engine.probes import SAMPLING
from plugins.module_utils._engine.store import Shelf
from plugins.module_utils._grading.form import FORM_TASKS
from plugins.module_utils._servers.ollama import OllamaClient
from plugins.module_utils._servers.reply import STOP, Reply
from plugins.module_utils._slots.composite import MARGIN
from plugins.module_utils._slots.contender import Contender
from plugins.module_utils._slots.field import NOBODY, SLOT_CATEGORY, Field
from plugins.module_utils._slots.race import FIRST_BATCH, Race
from plugins.module_utils._slots.schedule import Schedule
from plugins.module_utils._types.task import CATEGORIES, PASSED, WRONG, Task, Verdict
from plugins.plugin_utils._settings.resolve import resolve

HEADINGS = ("200 fleets with", "Both nodes within 0.01", "Tasks asked")
TASKS = 120
CHECKED = {name: [Task(f"{name}/{n}", name, "", {"type": "number"}) for n in range(TASKS)] for name in CATEGORIES}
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
    settings, lane = resolve(), Lane(OllamaClient("http://127.0.0.1"))
    verdicts = _draw_fleet(population, np.random.default_rng(seed), lane)
    schedule = Schedule(list(verdicts), Race(settings, {}, {}, COUNTS), {}, quickest_first=False)
    while taken := schedule.take(lane):
        contender, task = taken[0], cast(Task, taken[1])
        _answer(contender, task, verdicts[contender][task.id])
        schedule.done(lane, contender)
    raced = Field({contender.name: contender.measurement() for contender in verdicts}, settings, {}, {})

    for contender, own in verdicts.items():
        for task in (task for tasks in CHECKED.values() for task in tasks):
            _answer(contender, task, own[task.id])
    full = Field({contender.name: contender.measurement() for contender in verdicts}, settings, {}, {})
    truth = full.decide()

    def node_means(holders: np.ndarray) -> np.ndarray:
        composites = np.where(holders == NOBODY, 0, truth.composite[0, holders, SLOT_CATEGORY])
        return composites.reshape(2, 3).mean(axis=1)

    gap = np.abs(node_means(truth.holder[0]) - node_means(raced.decide().holder[0])).max()
    return float(gap), int(raced.asked.sum()), int(full.asked.sum())


def _draw_fleet(population: Population, random: np.random.Generator, lane: Lane) -> dict[Contender, dict[str, Any]]:
    """6 to 14 models at 5 to 25 tok/s, two in five of them named as coders, with their verdict on every task."""
    difficulty = random.normal(0, population.difficulty, (2, TASKS))
    fleet = {}
    for number in range(random.integers(6, 15)):
        name = f"coder-{number}" if random.random() < 0.4 else f"chat-{number}"
        contender = Contender(Sheet({"name": name}, cast(Shelf, None)), [lane], CHECKED)
        speed = random.uniform(5, 25)
        contender.timing.samples = [Reply("", STOP, tokens=101, generation_s=100 / speed)]
        contender.timing.latencies_ms = [random.uniform(0.5, 1.5) * 8000 / speed]
        rates = (random.uniform(*population.rates) + random.normal(0, population.split / 2**0.5, 2)).clip(0.02, 0.98)
        ability = np.log(rates / (1 - rates)) * np.sqrt(1 + 0.35 * population.difficulty**2)  # keeps the mean rate
        passes = random.logistic(size=(2, TASKS)) < ability[:, None] - difficulty
        verdicts = {task.id: Verdict(PASSED, score=random.uniform(0.8, 1)) for task in FORM_TASKS}
        for category, row in zip(CATEGORIES, passes, strict=True):
            tasks = CHECKED[category]
            verdicts |= {task.id: Verdict(PASSED if ok else WRONG) for task, ok in zip(tasks, row, strict=True)}
            contender.plan(tasks[:FIRST_BATCH])
        contender.plan(FORM_TASKS)
        fleet[contender] = verdicts
    return fleet


def _answer(contender: Contender, task: Task, verdict: Verdict) -> None:
    contender.sheet.answers[task.id, SAMPLING["seed"]] = Answer(task, None, verdict)
