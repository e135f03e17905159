"""Tiers and composites, on the functions that the modules call."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..module_utils._libraries import require_libraries
from ..module_utils._servers.sizes import tier
from ..module_utils._slots.composite import composite
from ..module_utils._types.codec import decode
from ..module_utils._types.settings import LARGEST, Range, Settings
from ..plugin_utils._settings.rules import require_within


def benchmark_tier(
    size_gb: Any, small_max_gb: Any = None, medium_max_gb: Any = None, overhead_factor: Any = None
) -> str:
    settings = _settings(small_max_gb=small_max_gb, medium_max_gb=medium_max_gb, size_overhead_factor=overhead_factor)
    return tier(_number("the size", size_gb), settings)


def benchmark_composite(quality: Any, tokens_per_sec: Any, latency_ms: Any, ceiling: Any = None) -> float:
    require_libraries("controller")
    figures = (
        _number("the quality", quality, high=1),
        _number("tokens_per_sec", tokens_per_sec),
        _number("latency_ms", latency_ms),
    )
    return round(float(composite(*figures, _settings(toks_norm_ceiling=ceiling))), 3)


def _settings(**given: Any) -> Settings:
    chosen = {f"benchmark_{name}": _number(name, value, low=1e-9) for name, value in given.items() if value is not None}
    return decode(Settings, chosen)


def _number(name: str, value: Any, low: float = 0, high: float = LARGEST) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a number, not {value!r}") from error
    require_within(name, number, Range(low, high))
    return number


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"benchmark_tier": benchmark_tier, "benchmark_composite": benchmark_composite}
