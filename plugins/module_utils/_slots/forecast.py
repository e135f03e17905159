"""What the pass shares might be once every task is answered.

Models answer different numbers of tasks, and tasks differ in difficulty. So a pass is modelled as likely by
ability less difficulty (a Rasch model), and each model's missing answers are drawn from that.
"""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from .._types.model import FAIL, PASS
from .._types.task import CATEGORIES
from .selector import SlotSelector

SCENARIOS = 1000

# All in log odds.
_ABILITIES = np.linspace(-5.5, 6, 80)
_ABILITY_MEAN, _ABILITY_SPREAD = 0.8, 1.3
_DIFFICULTY_SPREAD = 0.8
_FIT_ROUNDS = 4

# A model's two abilities are a level and a gap. How gaps are centred and spread is learnt from the selector.
_FIRST, _SECOND = (index.ravel() for index in np.indices((len(_ABILITIES),) * 2))
_LEVEL_PRIOR = np.exp(-0.5 * (((_ABILITIES[_FIRST] + _ABILITIES[_SECOND]) / 2 - _ABILITY_MEAN) / _ABILITY_SPREAD) ** 2)
_GAP = _FIRST - _SECOND + len(_ABILITIES) - 1
_GAPS = (np.arange(_GAP.max() + 1) - len(_ABILITIES) + 1) * (_ABILITIES[1] - _ABILITIES[0])
_GAP_PRIORS = np.array(
    [
        (1 + ((_GAPS - centre) / scale) ** 2 / 4) ** -2.5 / scale  # Student's t, whose tails allow a lone specialist
        for centre in (-1, -0.5, -0.25, 0, 0, 0.25, 0.5, 1)
        for scale in (0.3, 0.5, 0.8, 1.3, 2)
    ]
)


def forecast_shares(selector: SlotSelector, task_counts: Mapping[str, int]) -> np.ndarray:
    """Scenario, model, category. Seeded, so that equal figures give an equal decision."""
    if not selector.verified or not selector.names:
        return selector.share[None]
    random = np.random.default_rng(0)
    first, second = (_Record(*_answers(selector, kind, task_counts[name])) for kind, name in enumerate(CATEGORIES))
    belief = first.likelihood[:, _FIRST] * second.likelihood[:, _SECOND] * _LEVEL_PRIOR  # model, pair of abilities
    cumulative = np.cumsum(belief * _gap_prior(belief)[_GAP], axis=1)
    pairs = np.stack([np.searchsorted(row, random.random(SCENARIOS) * row[-1]) for row in cumulative], axis=1)
    return np.stack([first.complete(_FIRST[pairs], random), second.complete(_SECOND[pairs], random)], axis=-1)


def _gap_prior(belief: np.ndarray) -> np.ndarray:
    """The candidate priors, mixed by how well each explains all models."""
    by_gap = np.array([np.bincount(_GAP, row) for row in belief])
    evidence = np.log(_dot(by_gap, _GAP_PRIORS.T)).sum(axis=0)
    return _dot(np.exp(evidence - evidence.max())[None], _GAP_PRIORS)[0]


def _answers(selector: SlotSelector, kind: int, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Passes and failures by model and task. Bare counts, from an earlier selection, spread over the first tasks."""
    passed, failed = np.zeros((2, len(selector.names), count))
    for row, model in enumerate(selector.measured):
        if letters := model.outcomes.get(CATEGORIES[kind]):
            codes = np.frombuffer(letters.encode(), "S1")
            passed[row], failed[row] = codes == PASS.encode(), codes == FAIL.encode()
        elif asked := int(selector.asked[row, kind]):
            passed[row, :asked], failed[row, :asked] = selector.share[row, kind], 1 - selector.share[row, kind]
    return passed, failed


class _Record:
    """What all models have shown in one category."""

    def __init__(self, passed: np.ndarray, failed: np.ndarray) -> None:
        answered = passed + failed
        chance = _logistic(_ABILITIES - _difficulties(passed, answered)[:, None])  # task, ability
        log_likelihood = _dot(passed, np.log(chance)) + _dot(failed, np.log1p(-chance))
        self.likelihood = np.exp(log_likelihood - log_likelihood.max(axis=1, keepdims=True))  # model, ability
        self._passed, self._count = passed.sum(axis=1), passed.shape[1]
        self._open = np.rint((1 - answered).sum(axis=1)).astype(int)
        self._open_chance = (_dot(1 - answered, chance) / np.maximum(self._open, 1)[:, None]).clip(0, 1)

    def complete(self, ability: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """The final shares, with the open tasks answered at the ability drawn for each scenario and model."""
        more = random.binomial(self._open, self._open_chance[np.arange(len(self._open)), ability])
        return (self._passed + more) / self._count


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
