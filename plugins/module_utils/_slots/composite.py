"""Quality and composite. Both take numbers or numpy arrays."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

WEIGHTS = {"quality": 0.45, "speed": 0.30, "latency": 0.25}
FORM_WEIGHT = 0.25  # of quality in `verified`; checked tasks carry the rest
LATENCY_LIMIT_MS = 5000
MARGIN = 0.01  # composites this close count as equal

_Z = 1.96


def speed_score(tokens_per_sec: Any, ceiling: float) -> Any:
    return np.minimum(tokens_per_sec / ceiling, 1.0)


def latency_score(latency_ms: Any) -> Any:
    return np.maximum(1 - latency_ms / LATENCY_LIMIT_MS, 0.0)


def composite(quality: Any, tokens_per_sec: Any, latency_ms: Any, ceiling: float) -> Any:
    return (
        WEIGHTS["quality"] * quality
        + WEIGHTS["speed"] * speed_score(tokens_per_sec, ceiling)
        + WEIGHTS["latency"] * latency_score(latency_ms)
    )


def verified_quality(form: Any, share_passed: Any) -> Any:
    return FORM_WEIGHT * form + (1 - FORM_WEIGHT) * share_passed


def pass_interval(passed: float, asked: int) -> tuple[float, float]:
    """Wilson's 95% interval of a share."""
    if not asked:
        return 0.0, 1.0
    centre = (passed + _Z**2 / 2) / (asked + _Z**2)
    half = _Z * math.sqrt(passed * (asked - passed) / asked + _Z**2 / 4) / (asked + _Z**2)
    return max(centre - half, 0.0), min(centre + half, 1.0)
