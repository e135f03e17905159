"""The summary benchmark's records."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Optional

from .codec import inline
from .records import RunRecord
from .reply import Reply

DIVIDER = "---USER---"


@dataclass(frozen=True)
class Prompt:
    name: str
    system: str
    reminder: str  # follows the chat in the user's message

    def user_message(self, messages: Sequence[str]) -> str:
        return "\n\n".join(filter(None, ("\n".join(messages), self.reminder)))

    @property
    def text(self) -> str:
        """As a prompt file has it."""
        return "".join(f"{part}\n" for part in (self.system, self.reminder and DIVIDER, self.reminder) if part)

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
    ran_on: str = ""  # as in Measurement


@dataclass
class SummaryEnded:
    failure: str
    warnings: list[str]
    threads: Optional[int]


@dataclass
class SummaryFlags:
    copies_chat: bool
    english_intro: bool
    may_be_cut_off: bool


@dataclass
class SummaryFigures:
    """Of a summary that was finished."""

    end: str
    first_text_s: float
    total_s: float
    tokens: Optional[int]
    tokens_per_sec: float
    prompt_tokens: Optional[int]
    num_ctx: Optional[int]
    messages_dropped: int
    flags: SummaryFlags = inline()
    ran_on: str = ""


@dataclass
class SummaryResult:
    """One run of one model with one prompt. It has either `figures` or an `error`."""

    model: str
    prompt: str
    repeat: int
    seed: int
    error: str = ""
    error_detail: str = ""
    facts: dict[str, bool] = field(default_factory=dict)
    numbers_not_in_chat: list[str] = field(default_factory=list)
    figures: Optional[SummaryFigures] = inline(default=None)
    text: Optional[str] = None  # None with summary_omit_text


@dataclass
class SummaryRecord(RunRecord):
    """summary_<timestamp>.json."""

    kind: str = field(default="summary", init=False)
    omit_text: bool
    messages: int
    repeats: int
    temperature: float
    prompts: list[Prompt]
    facts: list[str]
    finished: bool = False
    threads: Optional[int] = None
    url: str = ""
    version: str = ""
    models: list[str] = field(default_factory=list)
    runs: list[SummaryResult] = field(default_factory=list)
    id: str = ""
