"""What follows from a model's size: its tier, its timeout and the memory it needs."""

from __future__ import annotations

import math
from collections.abc import Sequence

from .._types.model import Footprint, ModelInfo
from .._types.selection import InstanceSummary
from .._types.settings import Settings

DEFAULT_CONTEXT = 4096  # Ollama's on a CPU; the overhead factor is taken to cover it
DEFAULT_MAX_LOADED = 3  # Ollama's, with no GPU or with one
PROMPT_CACHE_MIB = 1024  # the LLAMA_ARG_CACHE_RAM of our units
GB_PER_MIB = 2**20 / 1e9

_OLD_PROMPTS_SHARE = 0.05  # of an instance's memory, for each model
_BATCH = 512  # a sliding window also holds the tokens that are being read
_NEVER_PARALLEL = ("mllama", "qwen3vl", "qwen35", "qwen3next", "lfm2", "nemotron_h")


def estimated_ram_gb(size_gb: float, settings: Settings) -> float:
    return round(size_gb * settings.benchmark_size_overhead_factor, 9)


def tier(size_gb: float, settings: Settings) -> str:
    ram_gb = estimated_ram_gb(size_gb, settings)
    if ram_gb < settings.benchmark_small_max_gb:
        return "small"
    return "medium" if ram_gb <= settings.benchmark_medium_max_gb else "large"


def request_timeout(model: ModelInfo, settings: Settings) -> float:
    return getattr(settings, f"benchmark_{model.tier}_timeout")


def memory_needed_gb(
    model: ModelInfo, instance: InstanceSummary, num_ctx: int | None = None, measured: Footprint | None = None
) -> float:
    """What a model takes of the instance's memory, old prompts included, at `num_ctx` or as a plain call loads it."""
    runner_gb = runner_memory_gb(model, instance, num_ctx, measured)
    if "embedding" in model.capabilities:
        return runner_gb
    spare_gb = max((instance.memory_gb or math.inf) - runner_gb, 0)  # old prompts alone never rule a model out
    return runner_gb + min(_old_prompts_gb(instance), spare_gb)


def runner_memory_gb(
    model: ModelInfo, instance: InstanceSummary, num_ctx: int | None = None, measured: Footprint | None = None
) -> float:
    """The weights and the context, less what was measured to be on a GPU."""
    seen = measured or Footprint()
    context = num_ctx or model.num_ctx or instance.num_ctx or seen.resident_context or DEFAULT_CONTEXT
    parallel = instance.parallel or seen.resident_parallel or 1
    wanted_gb = cache_gb(model, context, parallel)
    if not seen.resident_gb:
        return model.ram_gb + max(wanted_gb - cache_gb(model, DEFAULT_CONTEXT), 0)
    seen_context = seen.resident_context or model.num_ctx or DEFAULT_CONTEXT
    total_gb = seen.resident_gb + wanted_gb - cache_gb(model, seen_context, seen.resident_parallel or parallel)
    return max(total_gb - seen.vram_gb, 0) if seen.vram_gb else max(total_gb, model.size_gb)


def cache_gb(model: ModelInfo, context: int, parallel: int = 1) -> float:
    """The keys and values of a full context, for each request that the model serves at once."""
    tokens = min(context, model.trained_context or context)
    one = tokens * model.kv_bytes_per_token + min(tokens, model.window + _BATCH) * model.window_bytes_per_token
    return one * (parallel if runs_in_parallel(model) else 1) / 1e9


def runs_in_parallel(model: ModelInfo) -> bool:
    return "embedding" not in model.capabilities and not model.family.startswith(_NEVER_PARALLEL)


def old_prompts_warning(instance: InstanceSummary, needs_gb: Sequence[float]) -> str:
    """Given the `memory_needed_gb` of the models that stay warm: the cure, if old prompts can outgrow the memory."""
    uncounted_gb = instance.prompt_cache_gb - _old_prompts_gb(instance)
    if not (instance.memory_gb and uncounted_gb) or sum(needs_gb) + uncounted_gb * len(needs_gb) <= instance.memory_gb:
        return ""
    mib = min(PROMPT_CACHE_MIB, int(_old_prompts_gb(instance) / GB_PER_MIB))
    return (
        f"Each model on {instance.url} may keep {instance.prompt_cache_gb:.1f} GB of old prompts, which its "
        f"{instance.memory_gb:.1f} GB cannot hold beside the slots. Run 02_instances.yml, or start that Ollama with "
        f"LLAMA_ARG_CACHE_RAM={mib}."
    )


def _old_prompts_gb(instance: InstanceSummary) -> float:
    """A bound that was set counts whole. Ollama's own would leave a small host no slots, so only a share does."""
    if instance.prompt_cache_bounded:
        return instance.prompt_cache_gb
    return min(instance.prompt_cache_gb, _OLD_PROMPTS_SHARE * (instance.memory_gb or 0))
