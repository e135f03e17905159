"""What follows from a model's size: its tier, its timeout and the memory it needs."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

DEFAULT_CONTEXT = 4096  # Ollama's on a CPU; the overhead factor is taken to cover it


def estimated_ram_gb(size_gb: float, settings: Mapping[str, Any]) -> float:
    return round(size_gb * settings["benchmark_size_overhead_factor"], 9)


def tier(size_gb: float, settings: Mapping[str, Any]) -> str:
    ram_gb = estimated_ram_gb(size_gb, settings)
    if ram_gb < settings["benchmark_small_max_gb"]:
        return "small"
    return "medium" if ram_gb <= settings["benchmark_medium_max_gb"] else "large"


def request_timeout(model: Mapping[str, Any], settings: Mapping[str, Any]) -> float:
    return settings[f"benchmark_{model['tier']}_timeout"]


def memory_needed_gb(model: Mapping[str, Any], num_ctx: int | None = None) -> float:
    """Memory of a discovered model at its own context size or at `num_ctx`; `resident_gb` counts where it is more."""

    def extra_cache_gb(context: int | None) -> float:
        tokens = min(context or DEFAULT_CONTEXT, model.get("trained_context") or float("inf"))
        return max(tokens - DEFAULT_CONTEXT, 0) * (model.get("kv_bytes_per_token") or 0) / 1e9

    own_cache_gb = extra_cache_gb(model.get("num_ctx"))
    base_gb = max(model.get("ram_gb") or 0, (model.get("resident_gb") or 0) - own_cache_gb)
    return base_gb + (extra_cache_gb(num_ctx) if num_ctx else own_cache_gb)
