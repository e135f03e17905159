"""Ansible's tools import a plugin without the libraries that it uses, so a missing one is an error only at run time."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from ._errors import SlotbenchError

_FAILURES: dict[str, ImportError] = {}


@contextlib.contextmanager
def library(name: str) -> Iterator[None]:
    """Put it around the library's import."""
    try:
        yield
    except ImportError as error:
        _FAILURES[name] = error


def require_libraries(machine: str) -> None:
    """Fail if this process could not import one. `machine` is "host" or "controller"."""
    if _FAILURES:
        names, cause = " and ".join(sorted(_FAILURES)), next(iter(_FAILURES.values()))
        raise SlotbenchError(f"The {machine}'s Python lacks {names} ({cause}). Install what is missing there.")
