"""Gathering a streamed reply."""

from __future__ import annotations

import time
from dataclasses import dataclass, field
from typing import Any

from .._types.codec import Json
from .._types.reply import BAD_CALL, LENGTH, LOOP, Reply
from .chat import Calls
from .http import ServerError
from .pace import Piece

MAX_REPLY_CHARS = 1_000_000
NO_REPLY = "the server's answer held no reply"
_LOOP_TOKENS = 20  # Ollama gives up at about 31


@dataclass
class Transcript:
    """Gathers a streamed reply, and clocks it from the moment it is made."""

    instance: str
    text: str = ""
    thinking: str = ""
    pieces: list[Piece] = field(default_factory=list)
    calls: Calls = field(default_factory=Calls)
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
        self.pieces.append(Piece(elapsed, len((thinking + text).encode(errors="replace")), bool(text)))
        piece = (thinking + text).strip()
        self._repeats = self._repeats + 1 if piece == self._last_piece else 1
        self._last_piece = piece
        if len(self.text) + len(self.thinking) > MAX_REPLY_CHARS:
            raise ServerError(f"the reply is over the limit of {MAX_REPLY_CHARS:,} characters")

    def reply(self, end: str, **figures: Any) -> Reply:
        calls = self.calls.read()
        if calls is None and end != LENGTH:
            end = BAD_CALL
        held_back = self.calls or end == BAD_CALL  # while the server parsed a call, so no arrival is a latency
        return Reply(
            text=self.text.encode(errors="replace").decode(),  # JSON can carry lone surrogates; files cannot
            end=end,
            thinking=self.thinking.encode(errors="replace").decode(),
            first_token_s=0 if held_back else self._first_token_s,
            first_text_s=0 if held_back else self._first_text_s,
            wall_s=time.monotonic() - self._started,
            instance=self.instance,
            tool_calls=calls or [],
            **figures,
        )

    def unfinished(self, tokens: int | None = None) -> Reply:
        """For a stream that ended without its closing message: a looping model, or else an outage."""
        if self._repeats < _LOOP_TOKENS:
            raise ServerError("the stream ended before the reply was done")
        return self.reply(LOOP, tokens=tokens)


def figure(message: Json, key: str) -> float:
    """A count or a duration in a server's message; 0 when it is absent or makes no sense."""
    value = message.get(key)
    return value if isinstance(value, (int, float)) and 0 < value < 1e18 else 0


def count(message: Json, key: str) -> int | None:
    return int(figure(message, key)) or None
