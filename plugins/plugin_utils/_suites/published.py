"""Rows in the shapes of HumanEval and MBPP, as entries."""

from __future__ import annotations

import ast
import builtins

from .entries import statements_of
from .fields import EntryError, EntryKeys, as_list
from .questions import context_of, question_of
from .rows import Row, text_of, unpacked
from .schema import MAX_TEST_CHARS

CODE_INSTRUCTION = "Complete this Python function. Reply with only the whole function, in one code block."
MBPP_INSTRUCTION = "Reply with only the code, in one code block."


def humaneval_entry(row: Row) -> EntryKeys:
    stub = row.text("prompt")
    entry: EntryKeys = {
        "category": "coding",
        "prompt": "\n\n".join([*context_of(row), f"```python\n{stub}\n```", CODE_INSTRUCTION]),
        "function": row.text("entry_point"),
        "stub": stub,
        "test": row.text("test", MAX_TEST_CHARS),
    }
    if "task_id" in row.values:
        entry["id"] = row.text("task_id").removeprefix("HumanEval/")
    if "canonical_solution" in row.filled:
        entry["reference"] = f"```python\n{stub}{row.text('canonical_solution')}\n```"
    return entry


def mbpp_entry(row: Row) -> EntryKeys:
    """The first assertion is shown, since only it tells the function's name and arguments."""
    question, assertions = question_of(row), _sources(row, "test_list")
    if not assertions:
        raise EntryError("test_list is empty, so the task cannot be scored.", "test_list")
    tests = statements_of("\n".join(assertions), "test_list")
    setup = [each for key in ("test_imports", "test_setup_code") for each in _statements(row, key)]
    solution = _statements(row, "code")
    function = _tested_function(tests, setup, solution)
    used = {node.id for each in (*setup, *tests) for node in ast.walk(each) if isinstance(node, ast.Name)}
    given = [each for each in solution if _defined(each) & (used - {function})] + setup  # such as a class Node
    prelude = "\n".join(map(ast.unparse, given))
    shown = f"{prelude}\n{assertions[0]}".strip()
    entry: EntryKeys = {
        "category": "coding",
        "prompt": f"{question}\n\nName the Python function {function}. It must pass tests such as:\n"
        f"```python\n{shown}\n```\n\n{MBPP_INSTRUCTION}",
        "function": function,
        "asserts": assertions + ([row.text("test", MAX_TEST_CHARS)] if "test" in row.filled else []),  # MBPP+
    }
    if prelude:
        entry["setup"] = prelude
    if "task_id" in row.filled:
        entry["id"] = row.text("task_id").removeprefix("Mbpp/")
    if solution:
        entry["reference"] = f"```python\n{row.text('code')}\n```"
    return entry


def _sources(row: Row, key: str) -> list[str]:
    return [text_of(item, key).strip() for item in as_list(unpacked(row.take(key)))] if key in row.filled else []


def _statements(row: Row, key: str) -> list[ast.stmt]:
    return statements_of("\n".join(_sources(row, key)), key)


def _defined(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {(alias.asname or alias.name).partition(".")[0] for alias in statement.names}
    return {statement.name} if isinstance(statement, ast.FunctionDef | ast.ClassDef) else set()


def _tested_function(tests: list[ast.stmt], setup: list[ast.stmt], solution: list[ast.stmt]) -> str:
    """The outermost function that the tests call and the solution defines, or that nothing else defines."""
    calls = (node.func for test in tests for node in ast.walk(test) if isinstance(node, ast.Call))
    called = list(dict.fromkeys(each.id for each in calls if isinstance(each, ast.Name)))
    written = {each.name for each in solution if isinstance(each, ast.FunctionDef)}
    known = set(dir(builtins)).union(*map(_defined, (*setup, *solution)))
    solved, unknown = [name for name in called if name in written], [name for name in called if name not in known]
    if not solved and len(unknown) != 1:
        raise EntryError("test_list must call exactly one function for the model to write.", "test_list")
    return (solved or unknown)[0]
