"""The composite, on numbers or numpy arrays, and the interval of a share."""

from __future__ import annotations

import math
from typing import Any

from .._libraries import library
from .._types.settings import Settings

with library("numpy"):
    import numpy as np

LATENCY_LIMIT_MS = 5000
MARGIN = 0.01  # composites this close count as equal
NEAR_THRESHOLD = 0.05  # a quality this close to min_quality_score may fall on either side

_Z = 1.96


def speed_score(tokens_per_sec: Any, ceiling: float) -> Any:
    return np.minimum(tokens_per_sec / ceiling, 1.0)


def latency_score(latency_ms: Any) -> Any:
    return np.maximum(1 - latency_ms / LATENCY_LIMIT_MS, 0.0)


def composite(quality: Any, tokens_per_sec: Any, latency_ms: Any, settings: Settings) -> Any:
    weights = settings.benchmark_weights.scaled()
    return (
        weights.quality * quality
        + weights.speed * speed_score(tokens_per_sec, settings.benchmark_toks_norm_ceiling)
        + weights.latency * latency_score(latency_ms)
    )


def pass_interval(passed: float, asked: int) -> tuple[float, float]:
    """Wilson's 95% interval of a share."""
    if not asked:
        return 0.0, 1.0
    centre = (passed + _Z**2 / 2) / (asked + _Z**2)
    half = _Z * math.sqrt(passed * (asked - passed) / asked + _Z**2 / 4) / (asked + _Z**2)
    return max(centre - half, 0.0), min(centre + half, 1.0)
