"""Checks of the report role's variables."""

from __future__ import annotations

from typing import Any

from ...module_utils._errors import InputError


def check(settings: dict[str, Any]) -> None:
    if "\0" in (settings["report_file"] or ""):
        raise InputError("report_file must be the path or the name of a record.")
