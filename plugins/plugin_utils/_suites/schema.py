"""The keys of a suite and of its entries, as docs/suites.md describes them."""

from __future__ import annotations

import json
import re
import string
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, FiniteFloat, PositiveInt, model_validator

from ...module_utils._types.codec import Json
from .._yaml import resolved
from .fields import ANY_CASE, Data, EntryError, Shape, Text, Texts, as_data, as_json, as_list, as_text

MAX_CASES = 1000
MAX_TEST_CHARS = 2_000_000  # HumanEval+ spells out its inputs in its tests
LETTERS = string.ascii_uppercase

# Each check, and the keys that go only with it.
CHECK_KEYS = {
    "function": ("cases", "test", "asserts", "setup", "stub", "forbid"),
    "number": (),
    "text": ("not",),
    "choice": ("options",),
    "output": (),
    "rules": (),
    "calls": (),
    "judge": (),
}


def _span(value: object) -> list[int]:
    value = resolved(value)
    span = list(value) if isinstance(value, list | tuple) else [value] * 2
    if [type(bound) for bound in span] != [int, int] or not 0 <= span[0] <= span[1]:
        raise ValueError("must be a whole number or [min, max]")
    return span


def _pattern(text: str) -> str:
    try:
        re.compile(text)
    except (re.error, RecursionError, OverflowError) as error:
        raise ValueError(f"is not a regular expression: {error}") from error
    return text


def _object(value: object) -> Any:
    """A JSON object, which OpenAI's API spells as text."""
    try:
        return json.loads(value if isinstance(value, str) else json.dumps(as_data(value), allow_nan=False))
    except json.JSONDecodeError as error:
        raise ValueError("must be a mapping") from error


def _content(value: object) -> str:
    return as_json(value) if isinstance(value, dict | list) else as_text(value)


def _unwrapped(value: Any) -> Any:
    """OpenAI's API puts a tool or a call under `function`."""
    return value["function"] if isinstance(value, dict) and "function" in value else value


Category = Annotated[Literal["coding", "general"], ANY_CASE]
_Span = Annotated[list[int], BeforeValidator(_span)]
_Line = Annotated[Text, AfterValidator(lambda text: text.strip("\n"))]
_Words = Annotated[list[Text], Field(min_length=1), BeforeValidator(as_list)]
_Test = Annotated[str, BeforeValidator(lambda value: as_text(value, MAX_TEST_CHARS))]
_Object = Annotated[Json, BeforeValidator(_object)]


class Suite(Shape):
    name: Text = ""
    description: Any = None
    category: Category | None = None
    tasks: list[Any]


class CaseEntry(Shape):
    args: Annotated[list[Any], BeforeValidator(as_data)] = []
    expect: Data = None
    raises: Text = ""


class Rules(Shape):
    words: _Span = []
    lines: _Span = []
    sentences: _Span = []
    bullets: _Span = []
    include: _Words = []
    exclude: _Words = []
    starts_with: _Line = ""
    ends_with: _Line = ""
    case: Annotated[Literal["upper", "lower"], ANY_CASE] = "lower"
    matches: Annotated[_Line, AfterValidator(_pattern)] = ""
    json_text: Annotated[str, BeforeValidator(as_json)] = Field("", alias="json")


class ToolEntry(Shape):
    name: Text
    description: str = ""
    parameters: _Object = {"type": "object", "properties": {}}
    strict: bool = False  # OpenAI's; a model's own arguments are what is graded


class CallEntry(Shape):
    name: Text
    arguments: _Object = {}


_Call = Annotated[CallEntry, BeforeValidator(_unwrapped)]


class ResultEntry(Shape):
    call: _Call
    content: Annotated[str, BeforeValidator(_content)]


class Entry(Shape):
    """One task. Of the checks, only the one in `kind` is set."""

    id: Text = ""
    prompt: Text
    category: Category | None = None
    reference: Text = ""
    system: Text = ""
    tools: list[Annotated[ToolEntry, BeforeValidator(_unwrapped)]] = Field(default_factory=list)
    tool_results: list[ResultEntry] = Field(default_factory=list)
    max_tokens: PositiveInt | None = None
    difficulty: FiniteFloat | None = None
    usual_tokens: PositiveInt | None = None

    function: Text = ""
    cases: list[CaseEntry] = Field(default_factory=list, min_length=1, max_length=MAX_CASES)
    test: _Test = ""
    asserts: list[_Test] = Field(default_factory=list, min_length=1, max_length=MAX_CASES)
    setup: Text = ""
    stub: Text = ""
    forbid: Texts = Field(default_factory=list)
    number: Text = ""
    text: _Words = Field(default_factory=list)
    rivals: Texts = Field(default_factory=list, alias="not")
    choice: Text = ""
    options: list[Text] = Field(default_factory=list, min_length=2, max_length=len(LETTERS))
    output: Text = ""
    rules: Rules | None = None
    calls: list[_Call] = Field(default_factory=list)
    judge: Text = ""

    @property
    def kind(self) -> str:
        (kind,) = self.model_fields_set.intersection(CHECK_KEYS)
        return kind

    @model_validator(mode="after")
    def _one_check(self) -> Entry:
        given = {"not" if name == "rivals" else name for name in self.model_fields_set}
        kinds = [kind for kind in CHECK_KEYS if kind in given]
        if len(kinds) != 1:
            found = " and ".join(kinds) or "none"
            raise EntryError(f"a task needs exactly one of answer, {', '.join(CHECK_KEYS)}; this has {found}.")
        for kind, keys in CHECK_KEYS.items():
            for key in keys:
                if key in given and kind not in given:
                    raise EntryError(f"{key} does not go with {kinds[0]}.", key)
        return self
