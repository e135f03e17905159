"""The one way into and out of stored formats: check the version, migrate, decode; encode, write."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from .._errors import InputError
from .._files import PRIVATE, read_json, write_atomically
from .codec import Json, ShapeError, decode, encode

MAX_BYTES = 50_000_000

S = TypeVar("S", bound="Stored")


class LaterFormat(InputError):
    """A file was written by a later release."""


@dataclass
class Stored:
    """A record that is kept in a file. One whose shape changes raises `format_version` and gives `migrate`."""

    format_version: int = field(default=1, init=False)

    @classmethod
    def migrate(cls, data: Json, version: int) -> Json:
        """`data` of that version, in the shape of the next one. Version 0 is a file without `format_version`."""
        raise ShapeError("is missing", "format_version")


def load(kind: type[S], data: Any, source: object) -> S:
    """`data` as a `kind`, from any release up to this one. Errors name `source`."""
    if not isinstance(data, dict):
        raise InputError(f"{source} does not hold a JSON object.")
    try:
        version = data.get("format_version", 0)
        if type(version) is not int or version < 0:  # pylint: disable=unidiomatic-typecheck
            raise ShapeError("must be a whole number", "format_version")
        if version > kind.format_version:
            raise LaterFormat(
                f"{source} has format_version {version}, from a later release; this one reads up to "
                f"{kind.format_version}. Upgrade the collection."
            )
        for old in range(version, kind.format_version):
            data = kind.migrate(data, old)
        return decode(kind, data)
    except ShapeError as error:
        raise InputError(f"{source} is damaged: {error}.") from error  # pylint: disable=bad-exception-cause


def read(kind: type[S], path: Path, max_bytes: int = MAX_BYTES) -> S:
    return load(kind, read_json(path, max_bytes), path)


def recall(kind: type[S], path: Path) -> S | None:
    """For what can be worked out again: None if it is missing or damaged. A later release's file is still refused."""
    try:
        return read(kind, path)
    except LaterFormat:
        raise
    except InputError:
        return None


def dumps(record: Stored, **layout: Any) -> str:
    return json.dumps(encode(record), **layout)


def dumps_by_line(record: Stored, lists: Sequence[str]) -> str:
    """A line for each key, and then for each item of these `lists`: quick to write, and fit for grep."""
    plain = encode(record)
    lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in plain.items() if key not in lists]
    lines += [f'"{key}": [\n' + ",\n".join(map(json.dumps, plain[key])) + "\n]" for key in lists if key in plain]
    return "{\n" + ",\n".join(lines) + "\n}\n"


def write(path: Path, record: Stored) -> None:
    """Keep a record on the host, private to its user."""
    write_atomically(path, dumps(record), PRIVATE)
