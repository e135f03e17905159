"""Turning one entry of a suite into a task, or saying what is wrong with it."""

from __future__ import annotations

import ast
import keyword
import sys
from collections.abc import Callable

from ...module_utils._grading.choice import listed
from ...module_utils._grading.numeric import parse_number
from ...module_utils._grading.syntax import completed, parse
from ...module_utils._text import did_you_mean, excerpt
from ...module_utils._types.task import Case, Check, Task, Tool, ToolCall, ToolResult
from .fields import EntryError, validated
from .schema import LETTERS, CaseEntry, Entry

CHOICE_INSTRUCTION = 'Be brief, and end with the line "Answer: <letter>".'

_SANDBOX_MODULES = sys.stdlib_module_names | {"numpy"}

_Check = tuple[Check, str]  # the check, and a reply that passes it where one follows from it


def task_from_entry(written: object, suite: str, default_category: str | None, position: int) -> Task:
    """The task that an entry describes. `position` names it when it has no id."""
    entry = validated(Entry, written)
    category = entry.category or default_category
    if not category:
        raise EntryError("no category. Set category to coding or general, on the task or for the whole file.")
    _check_tools(entry)
    check, reference = _CHECKS[entry.kind](entry)
    return Task(
        f"{suite}/{excerpt(entry.id) if entry.id else position}",
        category,
        f"{entry.prompt.rstrip()}\n\n{listed(entry.options)}\n\n{CHOICE_INSTRUCTION}"
        if entry.options
        else entry.prompt,
        check,
        entry.reference or reference,
        system=entry.system,
        tools=[Tool(tool.name, tool.description, tool.parameters) for tool in entry.tools],
        tool_results=[
            ToolResult(ToolCall(each.call.name, each.call.arguments), each.content) for each in entry.tool_results
        ],
        max_tokens=entry.max_tokens,
        difficulty=entry.difficulty,
        usual_tokens=entry.usual_tokens,
    )


def _check_tools(entry: Entry) -> None:
    names = [tool.name for tool in entry.tools]
    if len(set(names)) < len(names):
        raise EntryError(f"two tools are named {excerpt(max(names, key=names.count), 60)}.", "tools")
    if entry.kind == "calls" and not names:
        raise EntryError("calls needs tools for the model to choose from.", "calls")
    for key, calls in (("calls", entry.calls), ("tool_results", [each.call for each in entry.tool_results])):
        for index, call in enumerate(calls):
            if call.name not in names:
                hint = excerpt(did_you_mean(call.name, names))
                raise EntryError(f"{excerpt(call.name, 60)} is not among the task's tools. {hint}".strip(), key, index)


def _number(entry: Entry) -> _Check:
    number = parse_number(entry.number)
    if number is None:
        raise EntryError(f"{excerpt(entry.number, 60)} is not a number such as 18, -2.5 or 3/4.", "number")
    return {"type": "number", "expect": str(number)}, entry.number


def _text(entry: Entry) -> _Check:
    if both := {text.casefold() for text in entry.text} & {text.casefold() for text in entry.rivals}:
        raise EntryError(f"{excerpt(min(both), 60)} is in both text and not.", "not")
    return {"type": "text", "accept": entry.text, "not": entry.rivals}, entry.text[0]


def _choice(entry: Entry) -> _Check:
    letters, letter = list(LETTERS[: len(entry.options)]), entry.choice.strip().upper()
    if letter not in letters:
        raise EntryError("choice needs options, and must be the letter of one of them.", "choice")
    return {"type": "choice", "options": entry.options, "expect": letters.index(letter)}, f"Answer: {letter}"


def _rules(entry: Entry) -> _Check:
    rules = entry.rules.model_dump(by_alias=True, exclude_unset=True) if entry.rules else {}
    if not rules:
        raise EntryError("rules is empty.", "rules")
    return {"type": "rules", "rules": rules}, ""


def _code(entry: Entry) -> _Check:
    if not _is_name(entry.function):
        raise EntryError(f"function must be a Python name, not {excerpt(entry.function, 60)}.", "function")
    if sum(map(bool, (entry.cases, entry.test, entry.asserts))) != 1:
        raise EntryError("function needs either cases or test or asserts.", "function")
    if entry.setup and not entry.asserts:
        raise EntryError("setup goes only with asserts.", "setup")
    check: Check = {"type": "code", "function": entry.function}
    if entry.test:
        check["test"] = _source(entry.test, "test", defining="check")
    elif entry.asserts:
        check["asserts"] = [_assertion(source, entry.function) for source in entry.asserts]
    else:
        check["cases"] = [_case(case, index) for index, case in enumerate(entry.cases)]
    if entry.setup:
        check["setup"] = _source(entry.setup, "setup")
    if entry.stub:
        check["stub"] = _source(entry.stub, "stub", defining=entry.function)
    if entry.forbid:
        check["forbid"] = [_forbidden(name) for name in entry.forbid]
    return check, ""


def _is_name(text: str) -> bool:
    return text.isidentifier() and not keyword.iskeyword(text)


def _forbidden(name: str) -> str:
    if keyword.iskeyword(name) and hasattr(ast, name.title()):
        return name.title()  # `for` can only mean the statement
    if not _is_name(name):
        raise EntryError(f"forbid takes names such as While or sorted, not {excerpt(name, 60)}.", "forbid")
    return name


def statements_of(source: str, key: str) -> list[ast.stmt]:
    """The statements of the Python under a key."""
    try:
        return parse(source)
    except SyntaxError as error:
        raise EntryError(f"{key} is not valid Python: {error.msg} (its line {error.lineno}).", key) from error


def _source(text: str, key: str, defining: str = "") -> str:
    source = text.rstrip() + "\n"
    statements = statements_of(completed(source) if key == "stub" else source, key)
    if defining and not any(getattr(statement, "name", "") == defining for statement in statements):
        raise EntryError(f"{key} must define the function {defining}.", key)
    if missing := _imported(statements) - _SANDBOX_MODULES:
        raise EntryError(f"{key} imports {min(missing)}, but the sandbox has only the standard library and numpy.", key)
    return source


def _assertion(source: str, function: str) -> str:
    """Source that cannot fail, such as `f(1) == 2`, would pass every reply."""
    if "assert" not in source and "raise" not in source:
        raise EntryError(f"{excerpt(source, 60)} asserts nothing about {function}. Start it with assert.", "asserts")
    return _source(source, "asserts").rstrip()


def _imported(statements: list[ast.stmt]) -> set[str]:
    """The packages that are imported under no `try` or `if`."""
    found: set[str] = set()
    for statement in statements:
        if isinstance(statement, ast.Import):
            found.update(alias.name for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom) and statement.module:
            found.add(statement.module)
        elif isinstance(statement, ast.FunctionDef):
            found |= _imported(statement.body)
    return {name.partition(".")[0] for name in found}


def _case(case: CaseEntry, index: int) -> Case:
    """A case with its values as Python literals: JSON, in which tasks travel, would turn the key 1 into "1"."""
    if ("expect" in case.model_fields_set) == bool(case.raises):
        raise EntryError("a case needs either expect or raises.", "cases", index)
    if not case.raises:
        return {"args": repr(case.args), "expect": repr(case.expect)}
    if not case.raises.isidentifier():
        raise EntryError("raises must name an exception, such as ValueError.", "cases", index, "raises")
    return {"args": repr(case.args), "raises": case.raises}


_CHECKS: dict[str, Callable[[Entry], _Check]] = {
    "function": _code,
    "number": _number,
    "text": _text,
    "choice": _choice,
    "output": lambda entry: ({"type": "output", "expect": entry.output}, entry.output),
    "rules": _rules,
    "calls": lambda entry: ({"type": "calls", "expect": [call.model_dump() for call in entry.calls]}, ""),
    "judge": lambda entry: ({"type": "judge", "criteria": entry.judge}, ""),
}
