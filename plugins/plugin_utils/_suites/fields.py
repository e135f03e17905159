"""The kinds of value in a suite, and the error that says which one is wrong."""

from __future__ import annotations

import functools
import json
import re
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from ...module_utils._errors import InputError
from ...module_utils._text import did_you_mean, excerpt
from .._yaml import Unquoted, resolved

MAX_TEXT_CHARS = 200_000

EntryKeys = dict[str, object]  # an entry as a suite would write it, before it is validated

# Unquoted, these mean one thing in Python and another in YAML.
_AMBIGUOUS = re.compile(r"(?i:yes|no|on|off)|None|\(.*|[^(]*\)")
_FAULTS = {
    "missing": "is missing",
    "model_type": "must be a mapping",
    "dict_type": "must be a mapping",
    "list_type": "must be a list",
    "too_short": "must list at least {min_length}",
    "too_long": "must list at most {max_length:,}",
    "literal_error": "must be {expected}",
    "value_error": "{error}",
}


class EntryError(InputError, ValueError):
    """A fault in a suite. `path` has the keys and indexes that lead to it."""

    def __init__(self, message: str, *path: object) -> None:
        super().__init__(message)
        self.path = path

    def under(self, *path: object) -> EntryError:
        return EntryError(str(self), *path, *self.path)


class Shape(BaseModel):
    """A mapping that has only known keys."""

    model_config = ConfigDict(defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, value: Any) -> Any:
        known = _keys(cls)
        for key in value if isinstance(value, dict) else ():
            if key not in known:
                hint = did_you_mean(str(key)[:60], known) or f" Known keys: {', '.join(known)}."
                raise EntryError(f"unknown key {excerpt(str(key), 60)}.{hint}", key)
        return value


@functools.cache
def _keys(shape: type[Shape]) -> list[str]:
    return [field.alias or name for name, field in shape.model_fields.items()]


def validated[S: Shape](shape: type[S], value: object) -> S:
    """`value` in a shape, or an EntryError for its first fault."""
    try:
        return shape.model_validate(value)
    except ValidationError as error:
        fault = error.errors()[0]
        path, context = fault["loc"], fault.get("ctx", {})
        if isinstance(cause := context.get("error"), EntryError):
            raise cause.under(*path) from None
        name = next((step for step in reversed(path) if isinstance(step, str)), "a task")
        subject = (
            f"an item of {name}" if path and isinstance(path[-1], int) and fault["type"] != "value_error" else name
        )
        template = _FAULTS.get(fault["type"])
        predicate = template.format_map(context) if template else fault["msg"].removeprefix("Input ")
        if fault["type"] == "literal_error":
            predicate = predicate.replace("'", "") + f", not {excerpt(str(fault['input']), 60)}"
        raise EntryError(f"{subject} {predicate}.", *path) from None


def as_text(value: object, limit: int = MAX_TEXT_CHARS) -> str:
    """A value that must be text, as the file spells it."""
    if isinstance(value, dict | list):
        raise ValueError("must be text. Put it in quotes if it starts with [ or {, or has ': '")
    text = "" if value is None else str(value)
    if not text.strip():
        raise ValueError("is empty")
    if len(text) > limit:
        raise ValueError(f"is longer than the limit of {limit:,} characters")
    return text


def as_list(value: object) -> list[Any]:
    """One value or several."""
    return list(value) if isinstance(value, list | tuple) else [value]


def as_json(value: object) -> str:
    return json.dumps(as_data(value), ensure_ascii=False)


def as_data(value: object) -> Any:
    """A value, once it is certain that YAML read it as it was meant."""
    return resolved(value, _certain)


def _certain(written: Unquoted) -> Any:
    if _AMBIGUOUS.fullmatch(written):
        cure = "Put it in quotes if it is text; otherwise write true, false, null or a [list]."
        raise EntryError(f"{excerpt(written, 60)} is ambiguous. {cure}")
    return written.meaning()


Text = Annotated[str, BeforeValidator(lambda value: as_text(value))]  # pylint: disable=unnecessary-lambda
Texts = Annotated[list[Text], BeforeValidator(as_list)]
Data = Annotated[Any, BeforeValidator(as_data)]
ANY_CASE = BeforeValidator(lambda value: as_text(value).strip().lower())
