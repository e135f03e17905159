"""Grading the calls that a model made through the tools API."""

from __future__ import annotations

import json
import re
from typing import Any

from .._types.codec import Json
from .._types.task import PASSED, WRONG, ExpectedCall, Task, ToolCall, Verdict
from .scorer import Response

_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int, float),
    "number": (int, float),
    "boolean": (bool,),
    "array": (list,),
    "object": (dict,),
}
_PLAIN_WORDS = re.compile(r"(?:[^\W_]|[ ,'-])+[.!]?")


def grade_calls(task: Task, response: Response) -> Verdict | None:
    """Passed when the calls are the expected ones, in any order. With none expected, the reply must be words."""
    expected: list[ExpectedCall] = task.check["expect"]
    if not response.calls:
        if not response.text.strip() or (expected and response.truncated):
            return None
        if _writes_a_call(task, response.text):
            return Verdict(WRONG, "wrote a call as text, not through the tools API", response.text)
        if not expected:
            return Verdict(PASSED, answer=response.text)
    schemas = {tool.name: tool.parameters for tool in task.tools}
    extra, missing = list(response.calls), []
    for call in (ToolCall(**each) for each in expected):
        schema = schemas.get(call.name, {})
        made = [each for each in extra if each.name == call.name and _same(each.arguments, call.arguments, schema)]
        if made:
            extra.remove(made[0])
        else:
            missing.append(call)
    faults = [f"{label} {_shown(calls)}" for label, calls in (("expected", missing), ("called", extra)) if calls]
    return Verdict(WRONG if faults else PASSED, "; ".join(faults), _shown(list(response.calls)) or response.text)


def _writes_a_call(task: Task, text: str) -> bool:
    named = (rf'"(?:name|function|tool)": ?"{re.escape(tool.name)}"' for tool in task.tools)
    return bool(re.search("|".join([r"<tool_call>|\[TOOL_CALLS\]|<function=", *named]), text))


def _same(value: Any, expected: Any, schema: Any) -> bool:
    """Whether a tool with this schema would do the same with both values."""
    schema = schema if isinstance(schema, dict) else {}
    types = _TYPES.get(str(schema.get("type")), ())
    if types and isinstance(expected, types) and type(value) not in types:
        return False
    if isinstance(expected, dict):
        return isinstance(value, dict) and _same_fields(value, expected, schema.get("properties") or {})
    if isinstance(expected, list):
        if not isinstance(value, list) or len(value) != len(expected):
            return False
        if schema.get("uniqueItems"):
            value, expected = (sorted(items, key=lambda item: str(item).casefold()) for items in (value, expected))
        return all(_same(mine, theirs, schema.get("items")) for mine, theirs in zip(value, expected))
    if isinstance(value, str) and isinstance(expected, str):
        if "enum" in schema or not _PLAIN_WORDS.fullmatch(expected):
            return value.strip() == expected.strip()
        return _words(value) == _words(expected)
    if isinstance(value, str) or isinstance(expected, str):  # 5 and "5", where the schema does not forbid it
        return str(value).lower() == str(expected).lower()
    return isinstance(value, bool) == isinstance(expected, bool) and value == expected


def _same_fields(given: Json, expected: Json, schemas: Json) -> bool:
    """An argument that is left out stands for its default, and an empty one for none."""
    for name in given.keys() | expected.keys():
        schema = schemas.get(name)
        default = schema.get("default") if isinstance(schema, dict) else None
        value = given.get(name)
        if expected.get(name) is None and value in (None, "", [], {}):
            continue
        if not _same(default if value is None else value, expected.get(name, default), schema):
            return False
    return True


def _words(text: str) -> list[str]:
    return text.casefold().replace("\u2019", "'").rstrip(".! \n").split()


def _shown(calls: list[ToolCall]) -> str:
    return ", ".join(f"{call.name}({json.dumps(call.arguments, ensure_ascii=False)})" for call in calls)
