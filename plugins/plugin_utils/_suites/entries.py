"""Turning one entry of a suite into a task, or saying what is wrong with it."""

from __future__ import annotations

import ast
import json
import keyword
import re
from collections.abc import Collection
from typing import Any, cast

from ...module_utils._errors import InputError
from ...module_utils._grading.numeric import parse_number
from ...module_utils._grading.rules import COUNTERS, RULES
from ...module_utils._grading.syntax import completed, parse
from ...module_utils._text import did_you_mean, excerpt
from ...module_utils._types.codec import encode
from ...module_utils._types.task import CATEGORIES, Check, Task
from .._yaml import Located, as_written
from .tools import call_of, result_of, tool_of

MAX_TEXT_CHARS = 200_000
MAX_CASES = 1000

# Each check, and the keys that may go with it.
_CHECK_KEYS = {
    "function": ("cases", "test", "stub", "forbid"),
    "number": (),
    "text": ("not",),
    "output": (),
    "rules": (),
    "judge": (),
    "calls": (),
}
_COMMON_KEYS: tuple[str, ...] = ("id", "prompt", "category", "reference", "system", "tools", "tool_results")
_COMMON_KEYS += ("max_tokens", "difficulty", "usual_tokens")
_ALL_KEYS = (*_COMMON_KEYS, *_CHECK_KEYS, *(key for keys in _CHECK_KEYS.values() for key in keys))
# Unquoted, these mean one thing in Python and another in YAML.
_AMBIGUOUS = re.compile(r"(?i:yes|no|on|off)|None|\(.*|[^(]*\)")


class EntryError(InputError):
    """A fault in a suite, with its line when the entry came from YAML."""

    def __init__(self, message: str, container: Any = None, key: Any = None) -> None:
        super().__init__(message)
        self.line = container.lines.get(key, container.line) if isinstance(container, Located) else None


def task_from_entry(entry: dict[str, Any], suite: str, default_category: str | None, position: int) -> Task:
    """The task that an entry describes. `position` names it when it has no id."""
    if not isinstance(entry, dict):
        raise EntryError("a task must be a mapping with a prompt and a check.")
    refuse_unknown_keys(entry, _ALL_KEYS)
    kinds = [kind for kind in _CHECK_KEYS if kind in entry]
    if len(kinds) != 1:
        found = " and ".join(kinds) or "none"
        raise EntryError(f"a task needs exactly one of {', '.join(_CHECK_KEYS)}; this has {found}.", entry)
    for key in entry:
        if key not in (*_COMMON_KEYS, *kinds, *_CHECK_KEYS[kinds[0]]):
            raise EntryError(f"{key} does not go with {kinds[0]}.", entry, key)
    category = category_of(entry) or default_category
    if not category:
        raise EntryError("no category. Set category to coding or general, on the task or for the whole file.", entry)
    name = excerpt(text_at(entry, "id")) if "id" in entry else position
    prompt = text_at(entry, "prompt")
    check, reference = _check(entry, kinds[0])
    reference = text_at(entry, "reference") if "reference" in entry else reference
    return Task(
        f"{suite}/{name}",
        category,
        prompt,
        cast(Check, check),
        reference,
        system=text_at(entry, "system") if "system" in entry else "",
        tools=[tool_of(each) for each in entry.get("tools", [])],
        tool_results=[result_of(each) for each in entry.get("tool_results", [])],
        max_tokens=entry.get("max_tokens"),
        difficulty=entry.get("difficulty"),
        usual_tokens=entry.get("usual_tokens"),
    )


def category_of(mapping: dict[str, Any]) -> str | None:
    """The category that a file or a task sets, if any."""
    return _choice(mapping, "category", CATEGORIES) if "category" in mapping else None


def refuse_unknown_keys(mapping: dict[Any, Any], known: Collection[str]) -> None:
    for key in mapping:
        if key not in known:
            hint = did_you_mean(str(key)[:60], known) or f" Known keys: {', '.join(known)}."
            raise EntryError(f"unknown key {excerpt(str(key), 60)}.{hint}", mapping, key)


def text_at(container: Any, key: Any, label: str = "") -> str:
    """A value that must be text, as the file spells it."""
    label = label or key
    if isinstance(container, dict) and key not in container:
        raise EntryError(f"{label} is missing.", container)
    value = as_written(container, key)
    if isinstance(value, dict | list):
        raise EntryError(
            f"{label} must be text. Put it in quotes if it starts with [ or {{, or has ': '.", container, key
        )
    text = "" if value is None else str(value)
    if not text.strip():
        raise EntryError(f"{label} is empty.", container, key)
    if len(text) > MAX_TEXT_CHARS:
        raise EntryError(f"{label} is longer than the limit of {MAX_TEXT_CHARS:,} characters.", container, key)
    return text


def _check(entry: dict[str, Any], kind: str) -> tuple[dict[str, Any], str]:
    """The check, and a reply that passes it where one follows from it."""
    if kind == "function":
        return _code_check(entry), ""
    if kind == "calls":
        return {"type": "calls", "expect": [encode(call_of(each)) for each in entry["calls"]]}, ""
    if kind == "rules":
        return {"type": "rules", "rules": _rules(entry)}, ""
    if kind == "text":
        accepted = _texts(entry, "text")
        rivals = _texts(entry, "not") if entry.get("not", []) != [] else []
        if both := {text.casefold() for text in accepted} & {text.casefold() for text in rivals}:
            raise EntryError(f"{excerpt(min(both), 60)} is in both text and not.", entry, "not")
        return {"type": "text", "accept": accepted, "not": rivals}, accepted[0]
    text = text_at(entry, kind)
    if kind == "judge":
        return {"type": "judge", "criteria": text}, ""
    if kind == "output":
        return {"type": "output", "expect": text}, text
    number = parse_number(text)
    if number is None:
        raise EntryError(f"{excerpt(text, 60)} is not a number such as 18, -2.5 or 3/4.", entry, kind)
    return {"type": "number", "expect": str(number)}, text


def _code_check(entry: dict[str, Any]) -> dict[str, Any]:
    function = text_at(entry, "function")
    if not function.isidentifier() or keyword.iskeyword(function):
        raise EntryError(f"function must be a Python name, not {excerpt(function, 60)}.", entry, "function")
    if ("cases" in entry) == ("test" in entry):
        raise EntryError("function needs either cases or test.", entry, "function")
    check: dict[str, Any] = {"type": "code", "function": function}
    if "test" in entry:
        check["test"] = _source(entry, "test", defining="check")
    else:
        cases = entry["cases"]
        if not isinstance(cases, list) or not 0 < len(cases) <= MAX_CASES:
            raise EntryError(f"cases must be a list of 1 to {MAX_CASES} cases.", entry, "cases")
        check["cases"] = [_case(cases, index) for index in range(len(cases))]
    if "stub" in entry:
        check["stub"] = _source(entry, "stub", defining=function)
    if entry.get("forbid", []) != []:
        check["forbid"] = [_forbidden(name, entry) for name in _texts(entry, "forbid")]
    return check


def _forbidden(name: str, entry: dict[str, Any]) -> str:
    if keyword.iskeyword(name) and hasattr(ast, name.title()):
        return name.title()  # `for` can only mean the statement
    if not name.isidentifier() or keyword.iskeyword(name):
        raise EntryError(f"forbid takes names such as While or sorted, not {excerpt(name, 60)}.", entry, "forbid")
    return name


def _source(entry: dict[str, Any], key: str, defining: str) -> str:
    source = text_at(entry, key).rstrip() + "\n"
    try:
        statements = parse(completed(source) if key == "stub" else source)
    except SyntaxError as error:
        raise EntryError(f"{key} is not valid Python: {error.msg} (its line {error.lineno}).", entry, key) from error
    if not any(getattr(statement, "name", "") == defining for statement in statements):
        raise EntryError(f"{key} must define the function {defining}.", entry, key)
    return source


def _case(cases: list[Any], index: int) -> dict[str, str]:
    """A case with its values as Python literals: JSON, in which tasks travel, would turn the key 1 into "1"."""
    case = cases[index]
    if not isinstance(case, dict):
        raise EntryError("a case must be a mapping such as {args: [1, 2], expect: 3}.", cases, index)
    refuse_unknown_keys(case, ("args", "expect", "raises"))
    if ("expect" in case) == ("raises" in case):
        raise EntryError("a case needs either expect or raises.", case)
    if not isinstance(case.get("args", []), list | tuple):
        raise EntryError("args must be a list, with one item for each argument.", case, "args")
    args = repr(list(_data(case, "args"))) if "args" in case else "[]"
    if "expect" in case:
        return {"args": args, "expect": repr(_data(case, "expect"))}
    if not (error := text_at(case, "raises")).isidentifier():
        raise EntryError("raises must name an exception, such as ValueError.", case, "raises")
    return {"args": args, "raises": error}


def _data(container: Any, key: Any) -> Any:
    """A value, once it is certain that YAML read it as it was meant."""
    value = container[key]
    if isinstance(value, dict | list):
        for inner in value if isinstance(value, dict) else range(len(value)):
            _data(value, inner)
    elif isinstance(container, Located) and _AMBIGUOUS.fullmatch(written := container.unquoted.get(key, "")):
        cure = "Put it in quotes if it is text; otherwise write true, false, null or a [list]."
        raise EntryError(f"{excerpt(written, 60)} is ambiguous. {cure}", container, key)
    return value


def _rules(entry: dict[str, Any]) -> dict[str, Any]:
    rules = entry["rules"]
    if not isinstance(rules, dict) or not rules:
        raise EntryError(f"rules must be a mapping with some of {', '.join(RULES)}.", entry, "rules")
    refuse_unknown_keys(rules, RULES)
    return {rule: _rule(rules, rule) for rule in rules}


def _rule(rules: dict[str, Any], rule: str) -> Any:
    if rule in COUNTERS:
        span = list(rules[rule]) if isinstance(rules[rule], list | tuple) else [rules[rule]] * 2
        if [type(bound) for bound in span] != [int, int] or not 0 <= span[0] <= span[1]:
            raise EntryError(f"{rule} must be a whole number or [min, max].", rules, rule)
        return span
    if rule in ("include", "exclude"):
        return _texts(rules, rule)
    if rule == "case":
        return _choice(rules, rule, ("upper", "lower"))
    if rule == "json":
        return json.dumps(_data(rules, rule), ensure_ascii=False)
    text = text_at(rules, rule).strip("\n")
    if rule == "matches":
        try:
            re.compile(text)
        except (re.error, RecursionError, OverflowError) as error:
            raise EntryError(f"matches is not a regular expression: {error}.", rules, rule) from error
    return text


def _texts(mapping: dict[str, Any], key: str) -> list[str]:
    values = mapping[key]
    if not isinstance(values, list | tuple):
        return [text_at(mapping, key)]
    if not values:
        raise EntryError(f"{key} is empty.", mapping, key)
    return [text_at(values, index, f"an item of {key}") for index in range(len(values))]


def _choice(mapping: dict[str, Any], key: str, choices: tuple[str, ...]) -> str:
    value = text_at(mapping, key).strip().lower()
    if value not in choices:
        raise EntryError(f"{key} must be {' or '.join(choices)}, not {excerpt(value, 60)}.", mapping, key)
    return value
