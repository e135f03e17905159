"""Requests that exist only to be timed."""

from __future__ import annotations

import itertools
import random
from collections.abc import Mapping
from typing import Any

from .._servers.reply import Request

SAMPLING = {"temperature": 0, "seed": 42}

_NUMBERS = itertools.cycle(random.sample(range(1000, 10000), 9000))


def uncached(prompt: str) -> str:
    """The prompt cache matches from the start, so a new start defeats it."""
    return f"{next(_NUMBERS)}. {prompt}"


def speed_request(model: Mapping[str, Any], tokens: int, options: Mapping[str, Any] | None = None) -> Request:
    prompt = uncached("Write a long story about a lighthouse.")
    return Request(model["name"], prompt, {**SAMPLING, "num_predict": tokens, **(options or {})})


def latency_request(model: Mapping[str, Any]) -> Request:
    return Request(model["name"], uncached("Say hello, and tell me what you can do."), {**SAMPLING, "num_predict": 1})
