"""Checks of the models role's variables."""

from __future__ import annotations

import re
from typing import Any

from ...module_utils._errors import InputError
from ...module_utils._servers.names import OWN_NAMESPACE, is_cloud, is_own_alias, normalize
from ...module_utils._text import excerpt
from .rules import require_between

_NAME = re.compile(r"(\w[\w.-]{0,79}/){0,2}\w[\w.-]{0,79}(:\w[\w.-]{0,79})?", re.ASCII)


def check(settings: dict[str, Any]) -> None:
    names = [normalize(alias["name"]) for alias in settings["models_aliases"]]
    for alias in settings["models_aliases"]:
        if not _NAME.fullmatch(alias["name"]) or is_cloud(alias["name"]) or is_own_alias(alias["name"]):
            raise InputError(
                f"models_aliases: {excerpt(alias['name'])} cannot name an alias. Use letters, digits and _-. "
                f"with no cloud tag, and do not start with {OWN_NAMESPACE}."
            )
        if names.count(normalize(alias["name"])) > 1:
            raise InputError(f"models_aliases lists {alias['name']} twice.")
        if (alias["slot"] is None) == (not alias["model"]):
            raise InputError(f"models_aliases: {excerpt(alias['name'])} needs either a slot or a model.")
        require_between(f"models_aliases: num_ctx of {excerpt(alias['name'])}", alias["num_ctx"], 1)
