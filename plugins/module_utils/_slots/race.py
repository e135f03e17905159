"""Who answers more tasks: only models on which the decision still hangs."""

from __future__ import annotations

from collections.abc import Callable, Mapping

import numpy as np

from .._types.model import Measurement
from .._types.task import CATEGORIES
from .forecast import forecast_shares
from .loss import expected_loss
from .selector import SlotSelector

FIRST_BATCH = 8  # tasks of each category for every model

Models = Mapping[str, Measurement]


def batch_size(answered: int) -> int:
    """Batches grow with what is known, so that a long duel needs few decisions."""
    return FIRST_BATCH * max(1, answered // (6 * FIRST_BATCH))


class Race:
    """`rivals` compete without being asked."""

    def __init__(self, select: Callable[[Models], SlotSelector], rivals: Models, counts: Mapping[str, int]) -> None:
        self.select, self.rivals, self.task_counts = select, rivals, counts
        self._last: tuple[Models, list[tuple[str, str]]] = ({}, [])

    def in_doubt(self, models: Models) -> list[tuple[str, str]]:
        """Model and category, the most doubtful first."""
        if models and models != self._last[0]:
            selector = self.select({**self.rivals, **models})
            scenarios = selector.decide(forecast_shares(selector, self.task_counts))
            loss = expected_loss(selector, selector.decide(), scenarios)
            cells = sorted(zip(*np.nonzero(loss > 1)), key=lambda cell: -loss[cell])
            self._last = models, [(selector.names[row], CATEGORIES[kind]) for row, kind in cells]
        return self._last[1]
