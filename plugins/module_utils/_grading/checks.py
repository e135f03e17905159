"""The way in to grading: a task and a raw reply go in, and a verdict with its evidence comes out."""

from __future__ import annotations

import hashlib
import inspect
import sys
from collections.abc import Sequence

from .._text import excerpt
from .._types.task import CUT_OFF, NOT_MEASURED, WRONG, Task, ToolCall, Verdict
from . import code, form, numeric, output, rules
from . import text as short_text
from .calls import grade_calls
from .choice import grade_choice
from .cleaning import cleaned, plain_characters
from .code import unrunnable
from .reasoning import has_reasoning, may_be_reasoning, strip_reasoning
from .scorer import MAX_ANSWER_CHARS, MAX_REASON_CHARS, CheckError, Response, Scorer

__all__ = [
    "GRADER_VERSION",
    "MAX_REASON_CHARS",
    "case_count",
    "grade",
    "has_reasoning",
    "is_settled",
    "needs_sandbox",
    "strip_reasoning",
    "unrunnable",
]

SCORERS = {
    "code": Scorer(code.grade_code, code.is_settled, code.case_names, needs_sandbox=True, verbatim=True),
    "number": Scorer(numeric.grade_number, numeric.is_settled),
    "text": Scorer(short_text.grade_text, short_text.is_settled),
    "choice": Scorer(grade_choice, short_text.is_settled),
    "output": Scorer(output.grade_output, output.is_settled),
    "rules": Scorer(rules.grade_rules, rules.is_settled),
    "calls": Scorer(grade_calls),
    "form": Scorer(form.grade_form, form.is_settled, raw=True),
    "judge": Scorer(lambda task, response: Verdict(NOT_MEASURED, "needs a judge model"), raw=True),
}

# Every module of this package is loaded by now. Their sources are read through the loader, as they may be in a zip.
_MODULES = [sys.modules[name] for name in sorted(sys.modules) if name.startswith(__name__.removesuffix("checks"))]
GRADER_VERSION: str = hashlib.sha256("".join(map(inspect.getsource, _MODULES)).encode()).hexdigest()[:16]

_WATCHED_CHARS = 20_000  # a longer reply is left to end by itself, so that each token costs a bounded time


def grade(
    task: Task, text: str, *, truncated: bool = False, looped: bool = False, calls: Sequence[ToolCall] = ()
) -> Verdict:
    """Check a raw reply. `truncated` means that the token limit ended it, and `looped` that it repeated itself."""
    scorer = SCORERS[task.check["type"]]
    if looped and not scorer.raw:
        verdict = Verdict(WRONG, "the reply repeats itself", valid=not scorer.needs_sandbox)
    else:
        response = Response(text) if scorer.raw else cleaned(task, text, truncated, calls, scorer.verbatim)
        try:
            verdict = scorer.grade(task, response) or _unanswered(scorer, text, response)
        except CheckError as error:
            return Verdict(NOT_MEASURED, excerpt(f"the reply could not be checked: {error}", MAX_REASON_CHARS))
    verdict.answer = verdict.answer[:MAX_ANSWER_CHARS]
    verdict.reason = excerpt(verdict.reason, MAX_REASON_CHARS)
    if not verdict.cases:  # none was run, so all fail for the same reason
        names = scorer.case_names(task)
        verdict.cases = code.case_results(names, [verdict.reason] * len(names))
    return verdict


def is_settled(task: Task, text: str) -> bool:
    """Whether a reply that is still streaming may be ended here, and graded as if it were whole."""
    scorer = SCORERS.get(task.check["type"])
    if not scorer or len(text) > _WATCHED_CHARS:
        return False
    if scorer.raw:
        return scorer.is_settled(task, text)
    if may_be_reasoning(text):
        return False
    answer = strip_reasoning(text)
    return scorer.is_settled(task, answer if scorer.verbatim else plain_characters(answer))


def needs_sandbox(task: Task) -> bool:
    """Whether grading runs the model's code."""
    scorer = SCORERS.get(task.check["type"])
    return bool(scorer and scorer.needs_sandbox)


def case_count(task: Task) -> int:
    """The number of cases that a reply can pass."""
    scorer = SCORERS.get(task.check["type"])
    return len(scorer.case_names(task) if scorer else ()) or 1


def _unanswered(scorer: Scorer, text: str, response: Response) -> Verdict:
    if response.truncated:
        status, reason = CUT_OFF, "the token limit came before an answer"
    elif response.calls:
        status, reason = WRONG, f"called {response.calls[0].name} instead of answering"
    else:
        status, reason = WRONG, "no answer found" if text.strip() else "the reply is empty"
    return Verdict(status, reason, valid=not scorer.needs_sandbox)
