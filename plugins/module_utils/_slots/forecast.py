"""The share of all tasks that each model would pass, from those that it has answered.

Models answer different numbers of tasks, and tasks differ in difficulty. So a pass is modelled as likely by
ability less difficulty (a Rasch model), and each model's missing answers are drawn from that.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .._libraries import library
from .._types.model import FAIL, PASS
from .._types.task import CATEGORIES
from .candidates import Candidates

SCENARIOS = 1000

# All in log odds.
_ABILITY_MEAN, _ABILITY_SPREAD = 0.8, 1.3
_DIFFICULTY_SPREAD = 0.8  # around the shipped one
_TRUST_MEAN, _TRUST_SPREAD = 0.6, 0.4  # how far shipped difficulties hold for these models
_FIT_ROUNDS = 4


def _priors(values: np.ndarray, centres: Sequence[float], scales: Sequence[float]) -> np.ndarray:
    """Student's t, whose tails allow a lone specialist, or one model far ahead of the rest."""
    densities = np.array([(1 + ((values - c) / scale) ** 2 / 4) ** -2.5 for c in centres for scale in scales])
    return densities / densities.sum(axis=1, keepdims=True)


with library("numpy"):
    import numpy as np

    _ABILITIES = np.linspace(-5.5, 6, 60)
    _MILD_PRIOR = np.exp(-0.5 * ((_ABILITIES - _ABILITY_MEAN) / 2.5) ** 2)  # keeps an estimate near the plain share

    # A model's two abilities are a level and a gap. How each is centred and spread is learnt from all models.
    _FIRST, _SECOND = (index.ravel() for index in np.indices((len(_ABILITIES),) * 2))
    _LEVEL, _GAP = _FIRST + _SECOND, _FIRST - _SECOND + len(_ABILITIES) - 1
    _LEVELS = np.linspace(_ABILITIES[0], _ABILITIES[-1], _LEVEL.max() + 1)
    _GAPS = 2 * (_LEVELS - _LEVELS.mean())
    _LEVEL_PRIORS = _priors(_LEVELS, (-0.5, 0, 0.5, 1, 1.5, 2), (0.5, 0.8, 1.2, 1.8))
    _GAP_PRIORS = _priors(_GAPS, (-1, -0.5, -0.25, 0, 0, 0, 0.25, 0.5, 1), (0.3, 0.45, 0.7, 1.1, 1.8))


class Forecast(NamedTuple):
    quality: np.ndarray  # model, category; NaN where nothing was asked
    scenarios: np.ndarray  # scenario, model, category

    @property
    def error(self) -> np.ndarray:
        return np.nan_to_num(self.scenarios.std(axis=0))


def forecast(candidates: Candidates) -> Forecast:
    """Seeded, so that equal figures give an equal decision. In `classic` nothing is left to find out."""
    if not (candidates.settings.verified and candidates.names):
        return Forecast(candidates.form, candidates.form[None])
    random = np.random.default_rng(0)
    first, second = (_Answers(candidates, category) for category in CATEGORIES)
    belief = (first.likelihood[:, :, None] * second.likelihood[:, None]).reshape(len(candidates.names), -1)
    level_prior = _mixed(_LEVEL_PRIORS, _LEVEL, belief * _GAP_PRIORS.mean(axis=0)[_GAP])
    belief *= level_prior  # model, pair of abilities
    cumulative = np.cumsum(belief * _mixed(_GAP_PRIORS, _GAP, belief), axis=1)
    pairs = np.stack([np.searchsorted(row, random.random(SCENARIOS) * row[-1]) for row in cumulative], axis=1)
    scenarios = np.stack([first.complete(_FIRST[pairs], random), second.complete(_SECOND[pairs], random)], axis=-1)
    quality = np.stack([first.estimate(), second.estimate()], axis=-1)
    return Forecast(np.where(candidates.asked > 0, quality, np.nan), scenarios)


def _mixed(priors: np.ndarray, index: np.ndarray, belief: np.ndarray) -> np.ndarray:
    """For each pair of abilities: the candidate priors, mixed by how well each explains all models."""
    marginals = np.array([np.bincount(index, row) for row in belief])
    evidence = np.log(_dot(marginals, priors.T)).sum(axis=0)
    return _dot(np.exp(evidence - evidence.max())[None], priors)[0, index]


class _Answers:
    """What all models have shown in one category."""

    def __init__(self, candidates: Candidates, category: str) -> None:
        self._count = candidates.conditions.task_counts[category]
        passed, failed = _outcomes(candidates, category, self._count)
        answered = passed + failed
        shipped = np.array(candidates.conditions.difficulties.get(category) or [0.0] * self._count)
        chance = _logistic(_ABILITIES - _difficulties(passed, answered, shipped)[:, None])  # task, ability
        log_likelihood = _dot(passed, np.log(chance)) + _dot(failed, np.log1p(-chance))
        self.likelihood = np.exp(log_likelihood - log_likelihood.max(axis=1, keepdims=True))  # model, ability
        self._passed = passed.sum(axis=1)
        self._open = np.rint((1 - answered).sum(axis=1)).astype(int)
        self._open_chance = (_dot(1 - answered, chance) / np.maximum(self._open, 1)[:, None]).clip(0, 1)

    def estimate(self) -> np.ndarray:
        belief = self.likelihood * _MILD_PRIOR
        return (self._passed + self._open * (belief * self._open_chance).sum(axis=1) / belief.sum(axis=1)) / self._count

    def complete(self, ability: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """The final shares, with the open tasks answered at the ability drawn for each scenario and model."""
        more = random.binomial(self._open, self._open_chance[np.arange(len(self._open)), ability])
        return (self._passed + more) / self._count


def _outcomes(candidates: Candidates, category: str, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Passes and failures by model and task. Bare counts are spread over the first tasks."""
    passed, failed = np.zeros((2, len(candidates.names), count))
    for row, measured in enumerate(candidates.measured):
        letters, tally = measured.outcomes.get(category, ""), measured.tally(category)
        if len(letters) == count:
            codes = np.frombuffer(letters.encode("ascii", "replace"), "S1")
            passed[row], failed[row] = codes == PASS.encode(), codes == FAIL.encode()
        elif tally.asked:
            passed[row, : tally.asked] = tally.passed / tally.asked
            failed[row, : tally.asked] = 1 - tally.passed / tally.asked
    return passed, failed


def _difficulties(passed: np.ndarray, answered: np.ndarray, shipped: np.ndarray) -> np.ndarray:
    """The most probable difficulty of each task, by alternating Newton steps."""
    ability, trust, own = np.full(len(passed), _ABILITY_MEAN), np.array(_TRUST_MEAN), np.zeros(len(shipped))

    def step(axis: int | None, offset: np.ndarray, spread: float, effect: float | np.ndarray) -> np.ndarray:
        chance = _logistic(ability[:, None] - trust * shipped - own)
        slope = (effect * (passed - answered * chance)).sum(axis) - offset / spread**2
        return (slope / ((effect**2 * answered * chance * (1 - chance)).sum(axis) + spread**-2)).clip(-1.5, 1.5)

    for __ in range(_FIT_ROUNDS):
        ability += step(1, ability - _ABILITY_MEAN, _ABILITY_SPREAD, 1)
        trust += step(None, trust - _TRUST_MEAN, _TRUST_SPREAD, -shipped)
        own += step(0, own, _DIFFICULTY_SPREAD, -1)
    return trust * shipped + own


def _logistic(log_odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-log_odds))


def _dot(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """A matrix product without BLAS, whose threads would take the cores that are being timed."""
    return np.einsum("ij,jk->ik", left, right)
