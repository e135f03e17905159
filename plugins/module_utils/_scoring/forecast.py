"""What the pass shares might be once every task is answered.

Models answer different numbers of tasks, and tasks differ in difficulty. So a pass is modelled as likely by
ability less difficulty (a Rasch model), and each model's missing answers are drawn from that.
"""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from .._grading.task import CATEGORIES
from .field import Field

SCENARIOS = 1000
PASS, FAIL, OPEN = "1", "0", "-"  # the letters of a measurement's `outcomes`, one for each task

_ABILITIES = np.linspace(-6, 6, 97)  # log odds
_ABILITY_MEAN, _ABILITY_SPREAD = 0.8, 1.3
_DIFFICULTY_SPREAD = 0.8
_FIT_ROUNDS = 4


def forecast_shares(field: Field, task_counts: Mapping[str, int]) -> np.ndarray:
    """Scenario, model, category. Seeded, so that equal figures give an equal decision."""
    if not field.verified or not field.names:
        return field.share[None]
    random = np.random.default_rng(0)
    shares = [_forecast(*_answers(field, kind, task_counts[name]), random) for kind, name in enumerate(CATEGORIES)]
    return np.stack(shares, axis=-1)


def _answers(field: Field, kind: int, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Passes and failures by model and task. Bare counts, from an earlier selection, spread over the first tasks."""
    passed, failed = np.zeros((2, len(field.names), count))
    for row, model in enumerate(field.models):
        if letters := model.get("outcomes", {}).get(CATEGORIES[kind]):
            codes = np.frombuffer(letters.encode(), "S1")
            passed[row], failed[row] = codes == PASS.encode(), codes == FAIL.encode()
        elif asked := int(field.asked[row, kind]):
            passed[row, :asked], failed[row, :asked] = field.share[row, kind], 1 - field.share[row, kind]
    return passed, failed


def _forecast(passed: np.ndarray, failed: np.ndarray, random: np.random.Generator) -> np.ndarray:
    answered = passed + failed
    chance = _logistic(_ABILITIES - _difficulties(passed, answered)[:, None])  # task, ability
    log_prior = -0.5 * ((_ABILITIES - _ABILITY_MEAN) / _ABILITY_SPREAD) ** 2
    log_belief = log_prior + _dot(passed, np.log(chance)) + _dot(failed, np.log1p(-chance))
    belief = np.cumsum(np.exp(log_belief - log_belief.max(axis=1, keepdims=True)), axis=1)
    ability = np.stack([np.searchsorted(row, random.random(SCENARIOS) * row[-1]) for row in belief], axis=1)

    still_open = np.rint((1 - answered).sum(axis=1)).astype(int)
    mean_chance = _dot(1 - answered, chance) / np.maximum(still_open, 1)[:, None]  # model, ability
    more = random.binomial(still_open, mean_chance[np.arange(len(passed)), ability].clip(0, 1))
    return (passed.sum(axis=1) + more) / passed.shape[1]


def _difficulties(passed: np.ndarray, answered: np.ndarray) -> np.ndarray:
    """The most probable difficulty of each task, by alternating Newton steps; 0 for one that nobody answered."""
    ability = np.full(len(passed), _ABILITY_MEAN)
    difficulty = np.zeros(passed.shape[1])

    def step(axis: int, offset: np.ndarray, spread: float, sign: int) -> np.ndarray:
        chance = _logistic(ability[:, None] - difficulty)
        slope = sign * (passed - answered * chance).sum(axis) - offset / spread**2
        return (slope / ((answered * chance * (1 - chance)).sum(axis) + spread**-2)).clip(-1.5, 1.5)

    for _ in range(_FIT_ROUNDS):
        ability += step(1, ability - _ABILITY_MEAN, _ABILITY_SPREAD, 1)
        difficulty += step(0, difficulty, _DIFFICULTY_SPREAD, -1)
    return difficulty


def _logistic(log_odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-log_odds))


def _dot(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """A matrix product without BLAS, whose threads would take the cores that are being timed."""
    return np.einsum("ij,jk->ik", left, right)
