"""Right and wrong answers to a task. Each is so by construction: no grader is asked."""

import random
from fractions import Fraction
from typing import Any

from plugins.module_utils._types.task import Task, Tool, ToolCall

from . import texts

_WRONG_CODE = """def {function}(*args):
    result = []
    for value in args:
        if value not in result:
            result.append(value)
    return collect(result)
"""
_NON_ANSWERS = ("None", "Unsure", "Pass")
_COUNTED_RULES = ("words", "lines", "sentences", "bullets")
_LONGEST_LIST = 1000
_SAMPLE_VALUES = {"integer": 1, "number": 1, "boolean": True, "array": [], "object": {}}


def can_answer(task: Task) -> bool:
    return bool(task.reference) or task.check["type"] in ("choice", "calls")


def answer(task: Task, right: bool, tokens: int, rng: random.Random, ramble: int = 0) -> str:
    """A reply that passes or fails. Padding goes first, so that a reply which is cut short has no answer."""
    kind = task.check["type"]
    if kind == "rules":
        return task.reference if right else _breach(task.check["rules"], tokens, rng)
    if kind == "code":
        code = task.reference if right else _WRONG_CODE.format(function=task.check["function"])
        bare = stated = code if "```" in code else f"```python\n{code.rstrip()}\n```"
    else:
        bare = _right_answer(task) if right else _wrong_answer(task)
        stated = f"```\n{bare}\n```" if kind == "output" else f"Answer: {bare}"
    padded = _padded(stated, tokens, rng)
    if ramble:
        return f"{padded}\n\n{texts.filler(ramble, rng)}"
    return bare if padded == stated else padded


def calls(task: Task, right: bool, rng: random.Random) -> tuple[ToolCall, ...]:
    """The expected calls. A wrong reply has none, lacks their arguments, or calls where no tool fits."""
    expected = tuple(ToolCall(call["name"], call.get("arguments") or {}) for call in task.check["expect"])
    if right:
        return expected
    if not expected:
        return tuple(sample_call(tool) for tool in task.tools[:1])
    if any(call.arguments for call in expected) and rng.random() < 0.5:
        return tuple(ToolCall(call.name, {}) for call in expected)
    return ()


def sample_call(tool: Tool) -> ToolCall:
    """A call with a value of the right type for each required parameter."""
    properties = tool.parameters.get("properties") or {}

    def sample(schema: dict[str, Any]) -> Any:
        return schema["enum"][0] if schema.get("enum") else _SAMPLE_VALUES.get(str(schema.get("type")), "example")

    return ToolCall(tool.name, {key: sample(properties.get(key, {})) for key in tool.parameters.get("required") or ()})


def _right_answer(task: Task) -> str:
    if task.check["type"] == "choice":
        return chr(ord("A") + task.check["expect"])
    return task.reference.removeprefix("Answer: ") if task.check["type"] == "number" else task.reference


def _wrong_answer(task: Task) -> str:
    check = task.check
    if check["type"] == "choice":
        return chr(ord("A") + (check["expect"] + 1) % max(len(check["options"]), 2))
    if check["type"] == "number":
        number = Fraction(check["expect"]) + 1
        return str(float(number) if number.denominator > 1 and "/" not in task.reference else number)
    return next(iter(check.get("not", ())), "") or _unlike(check.get("accept") or check.get("expect"))


def _breach(rules: dict[str, Any], tokens: int, rng: random.Random) -> str:
    """A reply that breaks one of the rules. A pattern is never run, since it may take for ever."""
    most = min((rules[rule][1] for rule in _COUNTED_RULES if rule in rules), default=_LONGEST_LIST)
    if rules.get("exclude"):
        return _padded(rules["exclude"][0], tokens, rng)
    if most < _LONGEST_LIST:
        return _padded("\n".join(["- No."] * (most + 1)), tokens, rng)  # one too many of whatever is counted
    if rules.keys() & {"json", "case", "matches"}:
        return _padded(_unlike(rules), tokens, rng)
    return _unlike(rules) if rules.keys() - set(_COUNTED_RULES) else ""


def _unlike(wanted: object) -> str:
    return next((word for word in _NON_ANSWERS if word.lower() not in str(wanted).lower()), "")


def _padded(text: str, tokens: int, rng: random.Random) -> str:
    missing = tokens - texts.count_tokens(f"\n\n{text}")
    return f"{texts.filler(missing, rng)}\n\n{text}" if missing > 1 else text
