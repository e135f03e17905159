"""Checks that a variable's type cannot express."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from ...module_utils._errors import InputError
from ...module_utils._text import excerpt

_LARGEST = 1e9  # far above any count, size or span, and still a valid timeout


def require_positive(settings: Mapping[str, Any], *names: str) -> None:
    for name in names:
        if settings[name] is not None and not 0 < settings[name] <= _LARGEST:
            raise InputError(f"{name} must be a finite number above 0, not {settings[name]}.")


def require_between(name: str, value: float | None, low: float, high: float = _LARGEST) -> None:
    if value is not None and (math.isnan(value) or not low <= value <= high):
        span = f"of at least {low:g}" if high == _LARGEST else f"from {low:g} to {high:g}"
        raise InputError(f"{name} must be a finite number {span}, not {value}.")


def checked_url(name: str, url: str) -> str:
    """The URL without a closing slash."""
    if "@" in url:
        raise InputError(f"{name} must not hold a user name or password, since URLs appear in reports.")
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and len(url.split()) == 1
    except ValueError:
        valid = False
    if not valid:
        raise InputError(f"{name} must be a URL such as http://127.0.0.1:11434, not {excerpt(url)}.")
    return url.rstrip("/")
