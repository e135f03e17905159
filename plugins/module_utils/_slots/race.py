"""Who answers more tasks: only models on which the decision still hangs."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from .._types.task import CATEGORIES
from .doubt import doubts
from .field import Field
from .forecast import forecast_shares

FIRST_BATCH = 8  # tasks of each category for every model


def batch_size(answered: int) -> int:
    """Batches grow with what is known, so that a long duel needs few decisions."""
    return FIRST_BATCH * max(1, answered // (6 * FIRST_BATCH))


class Race:
    def __init__(
        self,
        settings: Mapping[str, Any],
        memory_gb: Mapping[str, float | None],
        holders: Mapping[str, str],
        task_counts: Mapping[str, int],
    ) -> None:
        self.settings = settings
        self.memory_gb = memory_gb
        self.holders = holders
        self.task_counts = task_counts

    def in_doubt(self, models: Mapping[str, Mapping[str, Any]]) -> list[tuple[str, str]]:
        """Model and category, the most doubtful first."""
        if not models:
            return []
        field = Field(models, self.settings, self.memory_gb, self.holders)
        doubt = doubts(field, field.decide(), field.decide(forecast_shares(field, self.task_counts)))
        cells = sorted(zip(*np.nonzero(doubt > 1)), key=lambda cell: -doubt[cell])
        return [(field.names[row], CATEGORIES[kind]) for row, kind in cells]
