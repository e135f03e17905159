"""Grading a function by running it against the task's cases, test or asserts."""

from __future__ import annotations

import marshal
import re
from collections.abc import Iterator, Mapping, Sequence

from .._text import excerpt
from .._types.task import PASSED, WRONG, CaseResult, Check, Task, Verdict
from . import sandbox, syntax
from .programs import NoProgram, Program, extract_program
from .scorer import MAX_REASON_CHARS, CheckError, Response
from .settling import up_to_closed_block
from .versions import Role

_OWN_CALL = re.compile(r"^check\(\w+\)[ \t]*$", re.MULTILINE)  # with which some published tests end
_NESTED_IMPORT = re.compile(r"\n[ \t][^\n]{0,200}?\bimport ")
_TRIAL_CHARS = 500_000  # of tests in one sandbox, so that they compile well within its limits


def grade_code(task: Task, response: Response) -> Verdict | None:
    check = task.check
    try:
        program = _program(task, response.text, response.truncated)
        compiled = program.compiled()
    except NoProgram as fault:
        return None if response.truncated else Verdict(WRONG, str(fault), valid=False)
    if response.truncated and program.role < Role.PLAIN:
        return None
    if used := syntax.forbidden_use(program.statements, check["function"], check.get("forbid", ())):
        return Verdict(WRONG, f"uses {used}, which the task forbids", program.source)
    numpy = any("numpy" in source for source in (response.text, *_sources(check)))
    faults = sandbox.run_cases(compiled, check["function"], _cases(check), _test(check), numpy)
    cases = case_results(case_names(task), faults)
    reason = next((f"{case['name']}: {case['reason']}" for case in cases if not case["passed"]), "")
    return Verdict(WRONG if reason else PASSED, reason, program.source, cases)


def is_settled(task: Task, text: str) -> bool:
    """Whether the reply has closed a block with the function and all that it uses, and gone on to something else."""
    head = up_to_closed_block(text)
    if not head:
        return False
    try:
        program = _program(task, head, truncated=True)
    except NoProgram:
        return False
    return program.role >= Role.PLAIN and not syntax.undefined_names(program.statements)


def case_names(task: Task) -> list[str]:
    """A `test` is one case, since it stops at its first failure."""
    check = task.check
    calls = [f"{check['function']}({case['args'][1:-1]})" for case in check.get("cases", ())]
    return [excerpt(name, 100) for name in calls or check.get("asserts") or ["check"]]


def case_results(names: list[str], faults: list[str]) -> list[CaseResult]:
    return [
        {"name": name, "passed": not fault, "reason": excerpt(fault, MAX_REASON_CHARS)}
        for name, fault in zip(names, faults)
    ]


def unrunnable(tasks: Sequence[Task]) -> str:
    """Why the test of one of these tasks cannot run on this host, or "". Having no sandbox is not counted here."""
    tested = [task for task in tasks if "function" in task.check and "cases" not in task.check]
    if not tested or sandbox.sandbox_problem():
        return ""
    faults = [(task, fault) for batch in _batches(tested) for task, fault in zip(batch, _try_tests(batch)) if fault]
    if not faults:
        return ""
    others = f", nor can those of {len(faults) - 1} more tasks" if faults[1:] else ""
    hint = " A test may import only the standard library and numpy." if "ModuleNotFound" in faults[0][1] else ""
    return f"The test of {faults[0][0].id} cannot run on this host{others}: {excerpt(faults[0][1])}.{hint}"


def _program(task: Task, text: str, truncated: bool) -> Program:
    return extract_program(text, task.check["function"], task.check.get("stub", ""), task.prompt, truncated)


def _cases(check: Check) -> Sequence[Mapping[str, object]]:
    if "asserts" in check:
        return [{"asserts": [check.get("setup", ""), source]} for source in check["asserts"]]
    return check.get("cases", [{}])


def _test(check: Check) -> list[str]:
    """The sources that define check(candidate)."""
    return [syntax.completed(check.get("stub", "")), _OWN_CALL.sub("", check["test"])] if "test" in check else []


def _sources(check: Check) -> list[str]:
    return [check.get("stub", ""), check.get("test", ""), check.get("setup", ""), *check.get("asserts", ())]


def _batches(tasks: list[Task]) -> Iterator[list[Task]]:
    batch, size = [], 0
    for task in tasks:
        batch.append(task)
        size += sum(map(len, _sources(task.check)))
        if size > _TRIAL_CHARS or task is tasks[-1]:
            yield batch
            batch, size = [], 0


def _try_tests(tasks: list[Task]) -> list[str]:
    """For each task, what goes wrong in as much of its test as can run without a reply."""
    trials = [{"trial": _trial(task.check)} for task in tasks]
    program = [marshal.dumps(compile("def unused(): pass", "<trial>", "exec"))]
    try:
        return sandbox.run_cases(program, "unused", trials, [], numpy=any("numpy" in each["trial"] for each in trials))
    except CheckError as error:
        return [str(error)] * len(tasks)


def _trial(check: Check) -> str:
    """A test's top level, and the imports of the parts that need the reply; or a part that does not parse."""
    lines = _test(check)
    nested = [source for source in lines if _NESTED_IMPORT.search(source)]
    for source in (*nested, check.get("setup", ""), *check.get("asserts", ())):
        try:
            lines += syntax.imports(syntax.parse(source))
        except SyntaxError:
            return source
    return "\n".join(lines)
