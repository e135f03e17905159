"""What follows from a model's size: its tier, its timeout and the memory it needs."""

from __future__ import annotations

from .._types.model import ModelInfo
from .._types.settings import Settings

DEFAULT_CONTEXT = 4096  # Ollama's on a CPU; the overhead factor is taken to cover it


def estimated_ram_gb(size_gb: float, settings: Settings) -> float:
    return round(size_gb * settings.benchmark_size_overhead_factor, 9)


def tier(size_gb: float, settings: Settings) -> str:
    ram_gb = estimated_ram_gb(size_gb, settings)
    if ram_gb < settings.benchmark_small_max_gb:
        return "small"
    return "medium" if ram_gb <= settings.benchmark_medium_max_gb else "large"


def request_timeout(model: ModelInfo, settings: Settings) -> float:
    return getattr(settings, f"benchmark_{model.tier}_timeout")


def memory_needed_gb(model: ModelInfo, num_ctx: int | None = None, resident_gb: float | None = None) -> float:
    """Memory at the model's own context size or at `num_ctx`. `resident_gb` counts where it is more."""

    def extra_cache_gb(context: int | None) -> float:
        tokens = min(context or DEFAULT_CONTEXT, model.trained_context or float("inf"))
        return max(tokens - DEFAULT_CONTEXT, 0) * model.kv_bytes_per_token / 1e9

    own_cache_gb = extra_cache_gb(model.num_ctx)
    base_gb = max(model.ram_gb, (resident_gb or 0) - own_cache_gb)
    return base_gb + (extra_cache_gb(num_ctx) if num_ctx else own_cache_gb)
