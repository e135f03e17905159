"""Whether a model has what benchmark_needs asks of a category."""

from __future__ import annotations

import math

from .._types.model import Measurement, ModelInfo, Tally
from .._types.settings import Need, Settings
from .._types.task import TOOLS

WAIT = "wait"  # like TOOLS, a check of a need

_SURE = 2  # standard errors
_USUAL_CALLS, _CALL_PROMPT_TOKENS, _CALL_TOKENS = 24, 60, 30  # neighbours share their tools, which the cache reads once


def known_lack(model: ModelInfo, need: Need) -> str:
    """What the server's description of the model shows it to lack, if anything."""
    if need.tools and "tools" not in model.capabilities:
        return "does not support tools"
    if need.vision and "vision" not in model.capabilities:
        return "does not accept images"
    if need.served_context and (model.trained_context or 0) < need.served_context:
        trained = f"{model.trained_context:,}" if model.trained_context else "an unknown number of"
        return f"is trained for {trained} tokens of context, not {need.served_context:,}"
    context = min(filter(None, (model.trained_context, model.num_ctx)), default=None)
    if need.prompt_tokens and not need.served_context and context and context <= need.prompt_tokens:
        return f"has a context of {context:,} tokens, which cannot hold a prompt of {need.prompt_tokens:,}"
    return ""


def wait_key(need: Need) -> str:
    """In Measurement.waits."""
    return str(need.prompt_tokens)


def shown_lack(measured: Measurement, category: str, settings: Settings, tools_count: int) -> str:
    """What the model was found to lack, if anything."""
    need, tools, wait = settings.need(category), measured.tools, measured.waits.get(wait_key(settings.need(category)))
    least = settings.benchmark_thresholds.min_quality_score
    if need.tools and _is_settled(tools, tools_count, least) and tools.passed < least * tools.asked - 1e-9:
        return f"gets {tools.passed} of {tools.asked} tool calls right, below min_quality_score ({least:g})"
    if need.max_wait_s and wait and wait > need.max_wait_s:
        return (
            f"needs about {wait:.0f} s or more to read {need.prompt_tokens:,} tokens; max_wait_s is {need.max_wait_s:g}"
        )
    return known_lack(measured.model, need)


def open_check(measured: Measurement, category: str, settings: Settings, tools_count: int) -> str:
    """The next check that the model has yet to go through: TOOLS, WAIT or none."""
    need = settings.need(category)
    if need.tools and not _is_settled(measured.tools, tools_count, settings.benchmark_thresholds.min_quality_score):
        return TOOLS
    return WAIT if need.max_wait_s and wait_key(need) not in measured.waits else ""


def check_seconds(measured: Measurement, need: Need, check: str) -> float:
    """Roughly how long this check and those after it take. Most of that goes to reading prompts."""
    writing = measured.speed.avg_tok_per_sec
    reading = measured.speed.prompt_tok_per_sec or writing
    calls = max(_USUAL_CALLS - measured.tools.asked, _USUAL_CALLS / 3) if check == TOOLS else 0
    wait = 0 if wait_key(need) in measured.waits else min((need.prompt_tokens or 0) / reading, need.max_wait_s or 0)
    return calls * (_CALL_PROMPT_TOKENS / reading + _CALL_TOKENS / writing) + wait


def _is_settled(tally: Tally, count: int, least: float) -> bool:
    """Whether the remaining tasks could hardly carry the share to the other side of `least`."""
    if not tally.asked:
        return False
    share = (tally.passed + 1) / (tally.asked + 2)
    error = math.sqrt(share * (1 - share) / tally.asked * max(1 - (tally.asked + tally.unmeasured) / max(count, 1), 0))
    return abs(tally.passed / tally.asked - least) >= _SURE * error
