"""From outcomes to the figures that ship with each task."""

import json
import statistics
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from plugins.module_utils._types.codec import decode, encode
from plugins.module_utils._types.task import CATEGORIES

from .outcomes import Outcome

OUTCOMES_FOLDER = Path(__file__).parent / "outcomes"

# Standard deviations of normal priors. Without them, a task that all models pass or fail has no finite difficulty.
_DIFFICULTY_SPREAD = 2.0
_ABILITY_SPREAD = 4.0
_ROUNDS = 2000


def write_outcomes(suite: str, outcomes: Iterable[Outcome]) -> None:
    rows = sorted(outcomes, key=lambda row: (row.model, row.example_id))
    (OUTCOMES_FOLDER / f"{suite}.jsonl").write_text("".join(json.dumps(encode(row)) + "\n" for row in rows))


def read_outcomes(suite: str) -> list[Outcome]:
    return [decode(Outcome, json.loads(line)) for line in (OUTCOMES_FOLDER / f"{suite}.jsonl").read_text().splitlines()]


def measured_text() -> str:
    """The content of the suites' measured.yml, from the stored outcomes."""
    lines = ["---", "# Written by `python -m benchmarks.calibration fit`. docs/tasks.md explains the figures."]
    for outcomes in map(read_outcomes, CATEGORIES):
        for task, difficulty in difficulties(outcomes).items():
            tokens = round(statistics.median(row.tokens for row in outcomes if row.example_id == task))
            lines.append(f"{task}: {{difficulty: {difficulty:.2f}, usual_tokens: {tokens}}}")
    return "\n".join(lines) + "\n"


def difficulties(outcomes: Sequence[Outcome]) -> dict[str, float]:
    """The most probable Rasch difficulties, centred on 0. A model passes with log odds of ability minus difficulty."""
    _, model_of = np.unique([row.model for row in outcomes], return_inverse=True)
    tasks, task_of = np.unique([row.example_id for row in outcomes], return_inverse=True)
    passed = np.array([row.pass1 for row in outcomes])
    ability, ease = np.zeros(model_of.max() + 1), np.zeros(len(tasks))
    for _ in range(_ROUNDS):
        for values, owner, spread in ((ability, model_of, _ABILITY_SPREAD), (ease, task_of, _DIFFICULTY_SPREAD)):
            chance = 1 / (1 + np.exp(-ability[model_of] - ease[task_of]))
            slope = np.bincount(owner, passed - chance) - values / spread**2
            values += slope / (np.bincount(owner) / 4 + 1 / spread**2)  # over the most curvature, so never too far
    return dict(zip(tasks.tolist(), (ease.mean() - ease).tolist(), strict=True))
