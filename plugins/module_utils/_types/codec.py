"""Dataclasses to plain JSON and back, with every value checked against its annotation."""

from __future__ import annotations

import dataclasses
import functools
import math
import typing
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, Union

from .._errors import InputError

Json = dict[str, Any]  # an object whose shape is not ours: a server's message, a user's entry, a module's options

INLINE = {"inline": ""}  # the metadata of inline(), for a field that others without a default follow

T = TypeVar("T")
_Reader = Callable[[Any], Any]

_SCALARS = (str, int, float, bool, type(None))
_NOUNS = {str: "text", int: "a whole number", float: "a finite number", bool: "true or false"}


class ShapeError(InputError):
    """A value is missing or of the wrong type. `path` leads to it."""

    def __init__(self, fault: str, *path: object) -> None:
        super().__init__(f"{'.'.join(map(str, path)) or 'the value'} {fault}")
        self.fault, self.path = fault, path


def inline(prefix: str = "", **options: Any) -> Any:
    """A field whose own fields are stored beside its owner's, each name after `prefix`."""
    return dataclasses.field(metadata={"inline": prefix}, **options)  # pylint: disable=invalid-field-call


def stored_as(key: str, **options: Any) -> Any:
    """A field that has another name in files."""
    return dataclasses.field(metadata={"key": key}, **options)  # pylint: disable=invalid-field-call


def decode(kind: type[T], value: Any) -> T:
    """`value` as a `kind`. A missing key takes its default, and an unknown one is ignored."""
    return _reader(kind)(value)  # type: ignore[arg-type]


def encode(value: Any) -> Any:
    """Plain JSON."""
    if type(value) in _SCALARS:
        return value
    if isinstance(value, dict):
        return {key: encode(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [encode(item) for item in value]
    if not dataclasses.is_dataclass(value):
        return value
    plain = {}
    for name, key, prefix in _names(type(value)):  # type: ignore[arg-type]
        item = encode(getattr(value, name))
        if prefix is None:
            plain[key] = item
        elif item is not None:
            plain.update({prefix + inner: part for inner, part in item.items()} if prefix else item)
    return plain


class _Field(NamedTuple):
    name: str
    key: str
    read: _Reader
    required: bool
    inlined: dict[str, str] | None  # stored key to the inner record's key


@functools.cache
def _names(kind: type) -> list[tuple[str, str, str | None]]:
    """Each field's name, its key in files, and its prefix if it is inline."""
    fields = dataclasses.fields(kind)
    return [(field.name, field.metadata.get("key", field.name), field.metadata.get("inline")) for field in fields]


def _stored_keys(kind: Any) -> list[str]:
    kind = typing.get_args(kind)[0] if typing.get_origin(kind) is Union else kind
    hints, keys = typing.get_type_hints(kind), []
    for name, key, prefix in _names(kind):
        keys += [key] if prefix is None else [prefix + inner for inner in _stored_keys(hints[name])]
    return keys


@functools.cache
def _reader(kind: Any) -> _Reader:
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if kind is Any:
        return lambda value: value
    if origin is Union:
        (read,) = (_reader(part) for part in parts if part is not type(None))
        return lambda value: None if value is None else read(value)
    if origin in (list, tuple):
        return functools.partial(_read_list, origin, _reader(parts[0]))
    if origin is dict:
        return functools.partial(_read_dict, _reader(parts[1]))
    if issubclass(kind, dict):  # a TypedDict, whose keys depend on its kind
        return functools.partial(_read_dict, _reader(Any))
    if dataclasses.is_dataclass(kind):
        return functools.partial(_read_record, kind, _fields(kind))
    return functools.partial(_read_scalar, kind)


def _fields(kind: Any) -> list[_Field]:
    hints, fields = typing.get_type_hints(kind), []
    for field, (name, key, prefix) in zip(dataclasses.fields(kind), _names(kind)):
        inlined = None if prefix is None else {prefix + inner: inner for inner in _stored_keys(hints[name])}
        required = field.default is dataclasses.MISSING and field.default_factory is dataclasses.MISSING
        if field.init:
            fields.append(_Field(name, key, _reader(hints[name]), required, inlined))
    return fields


def _read_scalar(kind: type, value: Any) -> Any:
    if kind is float:
        valid = isinstance(value, (int, float)) and not isinstance(value, bool) and math.isfinite(value)
    else:
        valid = isinstance(value, kind) and (kind is bool or not isinstance(value, bool))
    if not valid:
        raise ShapeError(f"must be {_NOUNS[kind]}")
    return value


def _read_at(key: object, read: _Reader, value: Any) -> Any:
    try:
        return read(value)
    except ShapeError as error:
        raise ShapeError(error.fault, key, *error.path) from None


def _read_list(kind: type, read: _Reader, value: Any) -> Any:
    if not isinstance(value, (list, tuple)):
        raise ShapeError("must be a list")
    return kind(_read_at(index, read, item) for index, item in enumerate(value))


def _read_dict(read: _Reader, value: Any) -> Json:
    if not isinstance(value, dict):
        raise ShapeError("must be an object")
    return {key: _read_at(key, read, item) for key, item in value.items()}


def _read_record(kind: Any, fields: list[_Field], value: Any) -> Any:
    if not isinstance(value, dict):
        raise ShapeError("must be an object")
    found = {}
    for name, key, read, required, inlined in fields:
        if inlined is not None:
            inner = {own: value[stored] for stored, own in inlined.items() if stored in value}
            if inner or required:
                found[name] = read(inner)
        elif key in value:
            found[name] = _read_at(key, read, value[key])
        elif required:
            raise ShapeError("is missing", key)
    return kind(**found)
