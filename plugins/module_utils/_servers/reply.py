"""A request for text and its reply, the same for every kind of server."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Protocol

from .http import Connection, ServerError

MAX_REPLY_CHARS = 1_000_000

# How a reply ended.
STOP = "stop"
LENGTH = "length"  # at the token limit
LOOP = "loop"  # the server broke off a run of identical tokens
SETTLED = "settled"  # we hung up, because no more text could change the score

_LOOP_TOKENS = 20  # Ollama gives up at about 31

IsSettled = Callable[[str], bool]


@dataclass(frozen=True)
class Request:
    model: str
    prompt: str
    options: dict[str, Any]  # by Ollama's names: num_predict, temperature, seed, ...
    system: str = ""
    think: bool | str = False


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


class Client(Protocol):
    """What the engine needs of a server."""

    connection: Connection

    def generate(self, request: Request, timeout: float, is_settled: IsSettled | None = None) -> Reply: ...

    def ping(self) -> object:
        """Raise a ServerError unless the server is up."""


@dataclass
class Transcript:
    """Gathers a streamed reply, and clocks it from the moment it is made."""

    instance: str
    text: str = ""
    thinking: str = ""
    pieces: int = 0
    _started: float = field(default_factory=time.monotonic)
    _first_token_s: float = 0
    _first_text_s: float = 0
    _last_piece: str = ""
    _repeats: int = 0

    def add(self, text: str, thinking: str = "") -> None:
        elapsed = time.monotonic() - self._started
        self._first_token_s = self._first_token_s or elapsed
        if not (text or thinking):
            return
        if text.strip():
            self._first_text_s = self._first_text_s or elapsed
        self.text += text
        self.thinking += thinking
        self.pieces += 1
        piece = (thinking + text).strip()
        self._repeats = self._repeats + 1 if piece == self._last_piece else 1
        self._last_piece = piece
        if len(self.text) + len(self.thinking) > MAX_REPLY_CHARS:
            raise ServerError(f"the reply is over the limit of {MAX_REPLY_CHARS:,} characters")

    def reply(self, end: str, tokens: int = 0, **timings: Any) -> Reply:
        return Reply(
            text=self.text.encode(errors="replace").decode(),  # JSON can carry lone surrogates; files cannot
            end=end,
            thinking=self.thinking.encode(errors="replace").decode(),
            tokens=tokens or self.pieces,
            first_token_s=self._first_token_s,
            first_text_s=self._first_text_s,
            wall_s=time.monotonic() - self._started,
            instance=self.instance,
            **timings,
        )

    def unfinished(self) -> Reply:
        """For a stream that ended without its closing message: a looping model, or else an outage."""
        if self._repeats < _LOOP_TOKENS:
            raise ServerError("the stream ended before the reply was done")
        return self.reply(LOOP)


def figure(message: dict[str, Any], key: str) -> float:
    """A count or a duration in a server's message; 0 when it is absent or makes no sense."""
    value = message.get(key)
    return value if isinstance(value, (int, float)) and 0 < value < 1e18 else 0
