"""What is asked of a model, and what became of its reply."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Optional

from .codec import Json

CATEGORIES = ("coding", "general")

PASSED = "passed"
WRONG = "wrong"
CUT_OFF = "cut_off"  # the token limit came before an answer; scores as wrong, shown apart
NOT_MEASURED = "not_measured"  # our side failed; never a score


@dataclass(frozen=True)
class Tool:
    """A function that a model may call."""

    name: str
    description: str
    parameters: Json  # a JSON schema


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: Json


@dataclass(frozen=True)
class ToolResult:
    """A call that was made for the model after the prompt, and what it returned."""

    call: ToolCall
    content: str


@dataclass(frozen=True)
class Task:
    """A prompt and its check."""

    id: str  # "<suite>/<name>", unique in a run
    category: str
    prompt: str
    check: dict[str, Any]  # "type" is code, number, text, output, rules, judge or form; the rest depends on it
    reference: str = ""  # a reply that passes, where the suite has one
    system: str = ""
    tools: list[Tool] = field(default_factory=list)
    tool_results: list[ToolResult] = field(default_factory=list)
    max_tokens: Optional[int] = None  # a limit that fits its kind; benchmark_num_predict is the most
    difficulty: Optional[float] = None  # in log odds, where it was measured
    usual_tokens: Optional[int] = None  # of a reply, where that was measured

    @property
    def suite(self) -> str:
        return self.id.partition("/")[0]


@dataclass
class Verdict:
    """The result of one check, with the evidence for it."""

    status: str
    reason: str = ""
    answer: str = ""  # what was extracted from the reply
    cases: list[dict[str, Any]] = field(default_factory=list)  # of code: name, passed, reason
    valid: bool = True  # false when code had no such function or did not parse
    score: Optional[float] = None  # of a form check, from 0 to 1
