"""The one door to grading: a task and a raw reply go in, and a verdict with its evidence comes out."""

from __future__ import annotations

import hashlib
import inspect
import sys
from collections.abc import Sequence

from .._text import excerpt
from .._types.task import CUT_OFF, NOT_MEASURED, PASSED, WRONG, CaseResult, Task, ToolCall, Verdict
from . import answers, form, numeric, programs, replies, rules, sandbox, syntax
from .calls import grade_calls
from .choice import grade_choice
from .form import is_settled
from .reasoning import has_reasoning, strip_reasoning
from .scorer import Response

__all__ = ["GRADER_VERSION", "case_count", "grade", "has_reasoning", "is_settled", "needs_sandbox", "strip_reasoning"]

MAX_ANSWER_CHARS = 4000
MAX_REASON_CHARS = 400

_MODULES = [sys.modules[name] for name in sorted(sys.modules) if name.startswith(f"{__package__}.")]
GRADER_VERSION: str = hashlib.sha256("".join(map(inspect.getsource, _MODULES)).encode()).hexdigest()[:16]


def grade(
    task: Task, text: str, *, truncated: bool = False, looped: bool = False, calls: Sequence[ToolCall] = ()
) -> Verdict:
    """Check a raw reply. `truncated` means that the token limit ended it, and `looped` that it repeated itself."""
    kind = task.check["type"]
    if kind == "form":
        missing = form.missing_markers(task, text)
        reason = f"lacks {', '.join(missing)}" if missing else ""
        return Verdict(WRONG if missing else PASSED, reason, score=form.form_score(task, text))
    if kind == "judge":
        return Verdict(NOT_MEASURED, "needs a judge model")
    if looped:
        return _unanswered(task, WRONG, "the reply repeats itself")
    answer = strip_reasoning(text)
    if truncated and text.rstrip(" \t").endswith("\n"):
        answer += "\n"  # its last line is whole
    if kind in ("number", "text", "rules") and answer.strip() != task.reference.strip():
        answer = replies.without_echo(answer, task.prompt, in_part=kind != "rules")
    verdict = (
        grade_calls(task, Response(answer, truncated, calls))
        if kind == "calls"
        else _GRADERS[kind](task, answer, truncated)
    )
    if verdict is None and truncated:
        return _unanswered(task, CUT_OFF, "the token limit came before an answer")
    if verdict is None:
        return _unanswered(task, WRONG, "no answer found" if text.strip() else "the reply is empty")
    verdict.answer = verdict.answer[:MAX_ANSWER_CHARS]
    verdict.reason = excerpt(verdict.reason, MAX_REASON_CHARS)
    return verdict


def needs_sandbox(task: Task) -> bool:
    """Whether grading runs the model's code."""
    return task.check["type"] == "code"


def case_count(task: Task) -> int:
    """The number of declared cases. A `test` is one case, since it stops at its first failure."""
    return len(_case_names(task)) or 1


def _grade_code(task: Task, text: str, truncated: bool) -> Verdict | None:
    check = task.check
    function, stub = check["function"], check.get("stub", "")
    try:
        program = programs.extract_program(text, function, stub, task.prompt, truncated)
        compiled = program.compiled()
    except programs.NoProgram as fault:
        return None if truncated else _unanswered(task, WRONG, str(fault))
    if truncated and program.is_echo:
        return None
    if used := syntax.forbidden_use(program.statements, function, check.get("forbid", ())):
        reason = f"uses {used}, which the task forbids"
        return Verdict(WRONG, reason, program.source, _cases(task, [reason] * case_count(task)))
    setup = [syntax.completed(stub), check["test"]] if "test" in check else []
    try:
        faults = sandbox.run_cases(compiled, function, check.get("cases", [{}]), setup)
    except sandbox.SandboxError as error:
        return Verdict(NOT_MEASURED, f"the code could not be tested: {error}", program.source)
    cases = _cases(task, faults)
    reason = next((f"{case['name']}: {case['reason']}" for case in cases if not case["passed"]), "")
    return Verdict(WRONG if reason else PASSED, reason, program.source, cases)


def _unanswered(task: Task, status: str, reason: str) -> Verdict:
    cases = _cases(task, [reason] * case_count(task))
    return Verdict(status, excerpt(reason, MAX_REASON_CHARS), cases=cases, valid=not needs_sandbox(task))


def _cases(task: Task, faults: list[str]) -> list[CaseResult]:
    return [
        {"name": name, "passed": not fault, "reason": excerpt(fault, MAX_REASON_CHARS)}
        for name, fault in zip(_case_names(task), faults)
    ]


def _case_names(task: Task) -> list[str]:
    if "test" in task.check and needs_sandbox(task):
        return ["check"]
    return [excerpt(f"{task.check['function']}({case['args'][1:-1]})", 100) for case in task.check.get("cases", ())]


_GRADERS = {
    "code": _grade_code,
    "choice": grade_choice,
    "number": numeric.grade_number,
    "text": answers.grade_text,
    "output": answers.grade_output,
    "rules": rules.grade_rules,
}
