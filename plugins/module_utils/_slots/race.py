"""The decision as it stands, and what is still worth asking: only what could change it."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from .._libraries import library
from .._types.model import Measurement
from .._types.task import CATEGORIES
from .candidates import NOBODY, SLOT_CATEGORY, Candidates, Conditions
from .forecast import forecast
from .loss import expected_loss
from .selector import SlotSelector

with library("numpy"):
    import numpy as np

BATCH = 8  # every such block of a built-in suite is a fair sample of it

# More tasks are worth their time while the expected loss is above this for each that the model has answered.
_LOSS_PER_TASK = 0.00025
_TASKS_COUNTED = (2 * BATCH, 6 * BATCH)


def batch_size(answered: int) -> int:
    """Batches grow with what is known, so that a long duel needs few decisions."""
    return BATCH * max(1, answered // (8 * BATCH))


class Question(NamedTuple):
    """Something that is worth finding out about a model."""

    name: str
    category: str
    check: str = ""  # of a need; empty for more of the category's tasks
    urgency: float | None = None  # above 1, of a question that the expected loss raises


class Race:
    """With `hopeful`, a check of a need that is still open counts as passed."""

    def __init__(self, models: Mapping[str, Measurement], conditions: Conditions, hopeful: bool) -> None:
        self.candidates = Candidates(models, conditions)
        self.selector = SlotSelector(self.candidates, hopeful)
        self.forecast = forecast(self.candidates)
        self.decision = self.selector.decide(self.forecast.quality, self.forecast.error)
        self.scenarios = self.selector.review(self.decision, self.forecast.scenarios)

    @cached_property
    def urgency(self) -> np.ndarray:
        """By model and category; above 1 where more tasks are worth their time."""
        loss = expected_loss(self.decision, self.scenarios)
        return loss / (_LOSS_PER_TASK * self.candidates.asked.clip(*_TASKS_COUNTED))

    @cached_property
    def questions(self) -> list[Question]:
        """What tells most for each second comes first. Then come the checks of the present holders."""
        candidates = self.candidates
        cells = sorted(zip(*np.nonzero(self.urgency > 1)), key=lambda at: -self.urgency[at] * candidates.speed[at[0]])
        tasks = [
            Question(candidates.names[self._fastest_unasked(row, kind)], CATEGORIES[kind], "", self.urgency[row, kind])
            for row, kind in cells
        ]
        checks = []
        for position, row in enumerate(self.decision.holder[0]):
            kind = SLOT_CATEGORY[position]
            if row == NOBODY or position in candidates.fixed:
                continue
            if check := candidates.open_checks[row, kind]:
                checks.append(Question(candidates.names[row], CATEGORIES[kind], check))
            elif self.urgency[row, kind] <= 1 and (twin := self._unchecked_twin(row, kind)) != NOBODY:
                checks.append(Question(candidates.names[twin], CATEGORIES[kind]))
        return tasks + checks

    def expected_tasks(self) -> dict[str, float]:
        """Roughly how many more each model will be asked. The figures were fitted to simulated races."""
        asked = self.candidates.asked
        open_tasks = np.array([self.candidates.conditions.task_counts[name] for name in CATEGORIES]) - asked
        expected = np.where(self.urgency > 0.2, self.urgency.clip(max=6) * (4 + 0.08 * asked), 0)
        return dict(zip(self.candidates.names, np.minimum(expected, open_tasks).sum(axis=1)))

    def _twins(self, row: int, kind: int) -> list[int]:
        """The other quantizations of a model that could serve the category, slowest first."""
        able = np.flatnonzero(self.candidates.same_base[row] & self.selector.able[:, kind]).tolist()
        return sorted((twin for twin in able if twin != row), key=lambda twin: self.candidates.speed[twin])

    def _fastest_unasked(self, row: int, kind: int) -> int:
        """A quantization is asked only after those that are faster."""
        speed, asked = self.candidates.speed, self.candidates.asked[:, kind]
        return next((t for t in reversed(self._twins(row, kind)) if speed[t] > speed[row] and not asked[t]), row)

    def _unchecked_twin(self, row: int, kind: int) -> int:
        """The slowest quantization of a slot's model, if none has answered the first tasks beside it."""
        twins = self._twins(row, kind) if self.candidates.settings.verified else []
        return twins[0] if twins and not self.candidates.asked[twins, kind].any() else NOBODY
