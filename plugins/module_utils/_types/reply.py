"""A request for text and its reply, the same for every kind of server."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Optional, TypedDict, Union

from .._grading.reasoning import has_reasoning
from .task import Tool, ToolCall, ToolResult

# How a reply ended.
STOP = "stop"
LENGTH = "length"  # at the token limit
LOOP = "loop"  # the server broke off a run of identical tokens
SETTLED = "settled"  # we hung up, because no more text could change the score
BAD_CALL = "bad_call"  # the model wrote a tool call that cannot be read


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
    tools: list[Tool] = field(default_factory=list)
    tool_results: list[ToolResult] = field(default_factory=list)
    may_reason: bool = False  # then it is sent as a chat, the only way in which Ollama always sets reasoning apart

    @property
    def size(self) -> int:
        """The characters that the model has to read, roughly."""
        return len(self.prompt) + len(self.system) + sum(len(repr(each)) for each in (*self.tools, *self.tool_results))


@dataclass
class Reply:
    """Raw text and timings. Times are seconds, and 0 where they are not known; an unknown count is None."""

    text: str
    end: str
    thinking: str = ""
    tokens: Optional[int] = None
    first_token_s: float = 0  # by our clock, to the first token of any kind
    first_text_s: float = 0  # by our clock, to the first text that is not reasoning
    wall_s: float = 0
    prompt_tokens: Optional[int] = None
    prompt_s: float = 0
    generation_s: float = 0  # of every token but the first
    load_s: float = 0
    total_s: float = 0
    instance: str = ""  # the URL that answered
    tool_calls: list[ToolCall] = field(default_factory=list)
    thinking_hidden: bool = False  # the server counted reasoning that it did not send

    def rounded(self) -> Reply:
        times: dict[str, Any] = {key: round(value, 4) for key, value in vars(self).items() if key.endswith("_s")}
        return replace(self, **times)

    @property
    def timed_tokens(self) -> int:
        """Those that `generation_s` covers."""
        return self.tokens - 1 if self.tokens and self.generation_s > 0 else 0

    @property
    def has_speed(self) -> bool:
        return self.timed_tokens > 0

    @property
    def reading_s(self) -> float:
        """What the prompt cost, by our clock where the server gave no timings, as for a reply that we ended."""
        return self.prompt_s or self.first_token_s

    @property
    def writing_s(self) -> float:
        """What the tokens cost, likewise. It is good for planning, and is no measurement of speed."""
        return self.generation_s or max(self.wall_s - self.reading_s, 0)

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
        return bool(self.thinking.strip()) or self.thinking_hidden or has_reasoning(self.text)


def pooled_speed(replies: Iterable[Reply]) -> float:
    """Tokens a second over the replies that have timings, or 0. The server does not time a reply's first token."""
    timed = [reply for reply in replies if reply.has_speed]
    return sum(reply.timed_tokens for reply in timed) / sum(reply.generation_s for reply in timed) if timed else 0
