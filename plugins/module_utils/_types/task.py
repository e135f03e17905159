"""What is asked of a model, and what became of its reply."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Optional, TypedDict

from .codec import Json

CATEGORIES = ("coding", "general")
TOOLS = "tools"  # the built-in suite that checks a need for tools, and the category of its tasks when it does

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


class Case(TypedDict, total=False):
    """One call of the function that a task asks for. Values are Python literals, which JSON cannot all carry."""

    args: str
    expect: str
    raises: str  # in place of `expect`


class ExpectedCall(TypedDict):
    name: str
    arguments: Json


# How a reply is graded. `type` names a scorer in _grading/checks.py, which reads only its own keys.
Check = TypedDict(
    "Check",
    {
        "type": str,
        "expect": Any,  # number and output: text; choice: an index from 0; calls: a list of ExpectedCall
        "accept": list[str],  # text
        "not": list[str],  # text: the wrong answers that are likely to be named
        "options": list[str],  # choice
        "rules": Json,  # rules: each rule's name, and what it wants
        "criteria": str,  # judge
        "function": str,  # code, with one of `cases`, `test` and `asserts`
        "cases": list[Case],
        "test": str,  # code: source that defines check(candidate); form: the prompt's name
        "asserts": list[str],  # code: source, one case each
        "setup": str,  # code: source that runs before the asserts
        "stub": str,  # code
        "forbid": list[str],  # code
    },
    total=False,
)


class CaseResult(TypedDict):
    name: str
    passed: bool
    reason: str


@dataclass(frozen=True)
class Task:
    """A prompt and its check."""

    id: str  # "<suite>/<name>", unique in a run
    category: str
    prompt: str
    check: Check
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
    cases: list[CaseResult] = field(default_factory=list)  # of code
    valid: bool = True  # false when code had no such function or did not parse
    score: Optional[float] = None  # of a form check, from 0 to 1
