"""The decision as it stands, and what is still worth asking: only what could change it."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from .._libraries import library
from .._types.model import Measurement
from .._types.task import CATEGORIES
from .candidates import EPSILON, NOBODY, SLOT_CATEGORY, Candidates, Conditions
from .forecast import forecast
from .loss import expected_loss, members
from .needs import check_seconds
from .selector import SlotSelector

with library("numpy"):
    import numpy as np

BATCH = 8  # every such block of a built-in suite is a fair sample of it

_WORTH_ASKING = 0.0055  # the expected loss above which a model of the usual speed gets more tasks
_USUAL_SUITE = 120  # tasks in a category


class Question(NamedTuple):
    """Something that is worth finding out about a model."""

    name: str
    category: str
    check: str = ""  # of a need; empty for more of the category's tasks
    urgency: float | None = None  # above 1, of a question that the expected loss raises
    tasks: int = BATCH  # to ask before the next decision


class Race:
    """With `hopeful`, a check of a need that is still open counts as passed."""

    def __init__(self, models: Mapping[str, Measurement], conditions: Conditions, hopeful: bool) -> None:
        self.candidates = Candidates(models, conditions)
        self._counts = np.array([conditions.task_counts.get(name, 0) for name in CATEGORIES])
        self.selector = SlotSelector(self.candidates, hopeful)
        self.forecast = forecast(self.candidates)
        self.decision = self.selector.decide(self.forecast.quality, self.forecast.error)
        self.scenarios = self.selector.review(self.decision, self.forecast.scenarios)

    @cached_property
    def urgency(self) -> np.ndarray:
        """By model and category; above 1 where more tasks are worth their time, as a fast model's are sooner."""
        speed, racing = self.candidates.speed, self.selector.able.any(axis=1)
        usual = np.median(speed[racing]) if racing.any() else 1
        cheapness = np.sqrt(speed / max(usual, EPSILON)).clip(0.5, 2)
        limit = _WORTH_ASKING * self._long_race_factor / cheapness[:, None]
        return expected_loss(self.decision, self.scenarios) / limit

    @cached_property
    def _long_race_factor(self) -> np.ndarray:
        """By model and category: above 1 where a doubt has lasted, and a long suite would let it go on."""
        asked = self.candidates.asked
        return np.minimum(asked / (3 * BATCH), (self._counts - asked) / _USUAL_SUITE).clip(1, 2.5)

    @cached_property
    def questions(self) -> list[Question]:
        """What tells most for each second comes first. Then come the checks of the present holders."""
        candidates = self.candidates
        cells = sorted(zip(*np.nonzero(self.urgency > 1)), key=lambda at: -self.urgency[at] * candidates.speed[at[0]])
        tasks = [
            self._more_tasks(self._fastest_unasked(row, kind), kind, self.urgency[row, kind]) for row, kind in cells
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
        """Roughly how many each model will have answered in the end. The figures were fitted to simulated races."""
        asked = self.candidates.asked
        doubt = np.where(asked > 0, self.urgency, self.urgency.clip(max=4))  # a first block often settles it
        expected = np.where(doubt > 0.8, np.log1p(doubt) * (8 + 0.08 * asked), 0)
        return dict(zip(self.candidates.names, np.minimum(asked + expected, self._counts).sum(axis=1)))

    def expected_check_seconds(self) -> float:
        """Roughly what the open checks of needs will take, by each model's chance of a slot."""
        candidates = self.candidates
        return sum(
            members(self.scenarios, kind)[:, row].mean()
            * check_seconds(candidates.measured[row], candidates.settings.need(CATEGORIES[kind]), check)
            for (row, kind), check in np.ndenumerate(candidates.open_checks)
            if check and self.selector.able[row, kind] and candidates.speed[row]
        )

    def _more_tasks(self, row: int, kind: int, urgency: float) -> Question:
        """A whole block first, and then about the fewest tasks that could settle the doubt."""
        asked = int(self.candidates.asked[row, kind])
        count = max(min(round(2 * math.log(urgency)), BATCH), 2, asked // 12, BATCH - asked)
        count = int(count * self._long_race_factor[row, kind])
        return Question(self.candidates.names[row], CATEGORIES[kind], "", urgency, count)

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
