"""A request for text and its reply, the same for every kind of server."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, TypedDict, Union

# How a reply ended.
STOP = "stop"
LENGTH = "length"  # at the token limit
LOOP = "loop"  # the server broke off a run of identical tokens
SETTLED = "settled"  # we hung up, because no more text could change the score


class Options(TypedDict, total=False):
    """By Ollama's names. What is absent is left to the server."""

    temperature: float
    top_p: float
    top_k: int
    repeat_penalty: float
    seed: int
    num_predict: int
    num_ctx: int
    num_thread: int


@dataclass(frozen=True)
class Request:
    model: str
    prompt: str
    options: Options
    system: str = ""
    think: Union[bool, str] = False


@dataclass
class Reply:
    """Raw text and timings. Times are seconds; the server's own are 0 when it gave none."""

    text: str
    end: str
    thinking: str = ""
    tokens: int = 0
    first_token_s: float = 0  # by our clock, to the first token of any kind
    first_text_s: float = 0  # by our clock, to the first text that is not reasoning
    wall_s: float = 0
    prompt_tokens: int = 0
    prompt_s: float = 0
    generation_s: float = 0  # of every token but the first
    load_s: float = 0
    total_s: float = 0
    instance: str = ""  # the URL that answered

    def rounded(self) -> Reply:
        times: dict[str, Any] = {key: round(value, 4) for key, value in vars(self).items() if key.endswith("_s")}
        return replace(self, **times)

    @property
    def has_speed(self) -> bool:
        return self.tokens > 1 and self.generation_s > 0

    @property
    def tokens_per_sec(self) -> float:
        return pooled_speed([self])

    @property
    def waited(self) -> bool:
        """Whether it queued behind another client: that shows only as total time which no phase explains."""
        unexplained = self.total_s - self.load_s - self.prompt_s - self.generation_s
        return unexplained > 0.1 + 0.25 * self.generation_s

    @property
    def reasoned(self) -> bool:
        return bool(self.thinking.strip()) or self.text.lstrip().startswith("<think>") or "</think>" in self.text


def pooled_speed(replies: Iterable[Reply]) -> float:
    """Tokens a second over the replies that have timings, or 0. The server does not time a reply's first token."""
    timed = [reply for reply in replies if reply.has_speed]
    return sum(reply.tokens - 1 for reply in timed) / sum(reply.generation_s for reply in timed) if timed else 0
