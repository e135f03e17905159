"""Requests that exist only to be timed."""

from __future__ import annotations

import itertools
import random

from .._types.model import ModelInfo
from .._types.reply import Options, Request

SAMPLING: Options = {"temperature": 0, "seed": 42}

_NUMBERS = itertools.cycle(random.sample(range(1000, 10000), 9000))


def uncached(prompt: str) -> str:
    """The prompt cache matches from the start, so a new start defeats it."""
    return f"{next(_NUMBERS)}. {prompt}"


def speed_request(model: ModelInfo, tokens: int, options: Options | None = None) -> Request:
    prompt = uncached("Write a long story about a lighthouse.")
    return Request(model.name, prompt, {**SAMPLING, **(options or Options()), "num_predict": tokens})


def latency_request(model: ModelInfo) -> Request:
    return Request(model.name, uncached("Say hello, and tell me what you can do."), {**SAMPLING, "num_predict": 1})
