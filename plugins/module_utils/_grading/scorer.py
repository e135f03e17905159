"""What every kind of check is given, and what it provides."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .._errors import SlotbenchError
from .._types.task import Task, ToolCall, Verdict

MAX_ANSWER_CHARS = 4000
MAX_REASON_CHARS = 400


class CheckError(SlotbenchError):
    """The check itself could not run, which says nothing about the model."""


@dataclass(frozen=True)
class Response:
    """A reply as a scorer sees it."""

    text: str
    truncated: bool = False  # the token limit ended it
    calls: Sequence[ToolCall] = ()
    boxed: str = ""  # what it put between GLM's box markers, which the text no longer has


@dataclass(frozen=True)
class Scorer:
    """One kind of check."""

    grade: Callable[[Task, Response], Verdict | None]  # None when the reply gives no answer
    is_settled: Callable[[Task, str], bool] = lambda task, text: False
    case_names: Callable[[Task], list[str]] = lambda task: []
    needs_sandbox: bool = False
    verbatim: bool = False  # look-alike characters are left for it to judge
    raw: bool = False  # it takes the reply as it came, with its reasoning, even if it loops
