"""Axes for charts, which templates draw as inline SVG with the `chart` classes of page.css."""

from __future__ import annotations

import math
from typing import NamedTuple

_STEPS = (1, 2, 2.5, 5, 10)


class Axis(NamedTuple):
    """Runs from 0 at pixel `start` to its last tick at pixel `end`."""

    ticks: list[float]
    start: float
    end: float

    def at(self, value: float) -> float:
        return round(self.start + (self.end - self.start) * value / self.ticks[-1], 1)


def axis(largest: float, start: float, end: float, steps: int = 5) -> Axis:
    """An axis from zero that reaches `largest` in at most `steps` round steps."""
    largest = largest or 1
    magnitude = 10 ** math.floor(math.log10(largest / steps))
    step = next(factor * magnitude for factor in _STEPS if factor * magnitude * steps >= largest * (1 - 1e-9))
    return Axis([round(index * step, 9) for index in range(math.ceil(largest / step - 1e-9) + 1)], start, end)
