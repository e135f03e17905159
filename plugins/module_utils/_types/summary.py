"""The summary benchmark's records."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Optional

from .reply import Reply


@dataclass(frozen=True)
class Prompt:
    name: str
    system: str
    reminder: str  # follows the chat in the user's message

    def user_message(self, messages: Sequence[str]) -> str:
        return "\n\n".join(filter(None, ("\n".join(messages), self.reminder)))

    @property
    def size(self) -> int:
        return len((self.system + self.reminder).encode())


@dataclass
class SummaryPayload:
    started: float
    messages: list[str]
    prompts: list[Prompt]


@dataclass
class SummaryBegan:
    """A worker has started, or started again."""

    url: str
    version: str
    simulated: bool
    models: list[str]


@dataclass
class SummaryMade:
    model: str
    prompt: str
    repeat: int
    seed: int
    error: str = ""
    detail: str = ""  # the server's words, which may quote the chat or the model
    reply: Optional[Reply] = None
    num_ctx: Optional[int] = None
    messages_sent: int = 0


@dataclass
class SummaryEnded:
    failure: str
    warnings: list[str]
    threads: Optional[int]
