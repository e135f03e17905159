"""The time that a request may take. A tier's timeout is meant for a short prompt and benchmark_num_predict tokens."""

from __future__ import annotations

from .._servers.sizes import request_timeout
from .._types.model import ModelInfo
from .._types.reply import Request
from .._types.settings import Settings

_SLOW_TOKENS_PER_SEC = 5  # allowed for even where min_tokens_per_sec is higher, since an evaluation has no threshold
_SHORT_PROMPT_CHARS = 4000
_CHARS_PER_TOKEN = 3


def time_limit(model: ModelInfo, request: Request, settings: Settings) -> float:
    more_to_read = max(request.size - _SHORT_PROMPT_CHARS, 0) / _CHARS_PER_TOKEN
    return request_timeout(model, settings) + more_to_read / _slowest(settings) + thinking_seconds(request, settings)


def thinking_seconds(request: Request, settings: Settings) -> float:
    """For the tokens beyond benchmark_num_predict."""
    return max(request.options.get("num_predict", 0) - settings.benchmark_num_predict, 0) / _slowest(settings)


def _slowest(settings: Settings) -> float:
    return min(settings.benchmark_thresholds.min_tokens_per_sec or 1, _SLOW_TOKENS_PER_SEC)
