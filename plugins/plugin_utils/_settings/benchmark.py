"""Checks of the benchmark role's variables."""

from __future__ import annotations

from typing import Any

from ...module_utils._errors import InputError
from ...module_utils._text import excerpt
from ...module_utils._types.task import CATEGORIES
from .rules import require_between, require_positive


def check(settings: dict[str, Any]) -> None:
    require_positive(
        settings,
        "benchmark_num_predict",
        "benchmark_time_budget",
        "benchmark_toks_norm_ceiling",
        "benchmark_small_max_gb",
        "benchmark_medium_max_gb",
        "benchmark_size_overhead_factor",
        *(f"benchmark_{kind}_timeout" for kind in ("small", "medium", "large", "load")),
    )
    if settings["benchmark_small_max_gb"] > settings["benchmark_medium_max_gb"]:
        raise InputError("benchmark_small_max_gb must not be above benchmark_medium_max_gb.")
    require_between("benchmark_coding_threshold", settings["benchmark_coding_threshold"], -1, 1)
    thresholds = settings["benchmark_thresholds"]
    require_between("benchmark_thresholds.min_tokens_per_sec", thresholds["min_tokens_per_sec"], 0)
    for key in ("min_quality_score", "min_composite_score"):
        require_between(f"benchmark_thresholds.{key}", thresholds[key], 0, 1)

    overrides = {name: str(category).lower() for name, category in settings["model_category_overrides"].items()}
    for name, category in overrides.items():
        if category not in CATEGORIES:
            raise InputError(
                f"model_category_overrides gives {excerpt(name)} the category {excerpt(category)}; "
                "it must be coding or general."
            )
    settings["model_category_overrides"] = overrides
