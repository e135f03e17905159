"""How a model that can think is asked, and the room that its thinking gets."""

from __future__ import annotations

from .._types.model import ModelInfo
from .._types.reply import LENGTH, Reply
from .._types.settings import Settings
from .model_run import ModelRun

THINKING_TOKENS = 2048
_GPT_OSS = ("gptoss", "gpt-oss")


def think_option(model: ModelInfo, settings: Settings) -> bool | str:
    """What to send as `think`. gpt-oss takes only levels, and cannot be turned off."""
    if model.family in _GPT_OSS:
        return "medium" if settings.benchmark_think else "low"
    return settings.benchmark_think and model.can_think


def may_reason(model: ModelInfo) -> bool:
    return model.can_think or model.family in _GPT_OSS


def thinking_tokens(run: ModelRun, settings: Settings) -> int:
    """What to add to a reply's token limit."""
    return THINKING_TOKENS if run.reasons_anyway or think_option(run.model, settings) else 0


def lacked_room(reply: Reply, thinking_tokens: int) -> bool:
    """Whether thinking that nobody asked for used up the limit, so that the request is to be made again."""
    return not thinking_tokens and reply.end == LENGTH and reply.reasoned


def thinking_label(run: ModelRun, settings: Settings) -> str:
    if think_option(run.model, settings) in (True, "medium"):
        return "on"
    return "always" if run.reasons_anyway else "off" if run.model.can_think else ""
