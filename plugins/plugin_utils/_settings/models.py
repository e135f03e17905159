"""Checks of the models role's variables."""

from __future__ import annotations

from typing import Any

from ...module_utils._errors import InputError
from ...module_utils._text import excerpt
from .rules import require_between


def check(settings: dict[str, Any]) -> None:
    for alias in settings["models_aliases"]:
        if (alias["slot"] is None) == (alias["model"] is None):
            raise InputError(f"models_aliases: {excerpt(alias['name'])} needs either a slot or a model.")
        require_between(f"models_aliases: num_ctx of {excerpt(alias['name'])}", alias["num_ctx"], 1)
