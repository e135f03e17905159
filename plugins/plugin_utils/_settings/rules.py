"""Checks that a variable's type cannot express."""

from __future__ import annotations

import dataclasses
import re
from typing import Any
from urllib.parse import urlsplit

from ...module_utils._errors import InputError
from ...module_utils._servers.names import OWN_NAMESPACE, is_cloud, is_own_alias, matches, normalize
from ...module_utils._text import excerpt
from ...module_utils._types.layout import EMPTY, SLOTS
from ...module_utils._types.settings import LARGEST, Range, ReportSettings, Settings, SummarySettings
from ...module_utils._types.task import CATEGORIES

_ALIAS_NAME = re.compile(r"(\w[\w.-]{0,79}/){0,2}\w[\w.-]{0,79}(:\w[\w.-]{0,79})?", re.ASCII)


def check(settings: Settings) -> None:
    _check_ranges(settings)
    _check_aliases(settings)
    _check_pins(settings)
    _check_needs(settings)
    if not any(dataclasses.astuple(settings.benchmark_weights)):
        raise InputError("benchmark_weights needs at least one weight above 0.")
    if settings.benchmark_small_max_gb > settings.benchmark_medium_max_gb:
        raise InputError("benchmark_small_max_gb must not be above benchmark_medium_max_gb.")
    for name, category in settings.model_category_overrides.items():
        if category not in CATEGORIES:
            raise InputError(
                f"model_category_overrides gives {excerpt(name)} the category {excerpt(category)}; "
                f"it must be {' or '.join(CATEGORIES)}."
            )
    if isinstance(settings, SummarySettings) and not settings.summary_chat:
        raise InputError("summary_chat is required: give the chat's file with -e summary_chat=FILE or TLDR_BENCH_CHAT.")
    if isinstance(settings, ReportSettings) and "\0" in (settings.report_file or ""):
        raise InputError("report_file must be the path or the name of a record.")


def require_within(name: str, value: float, allowed: Range) -> None:
    low, high, above_low = allowed
    if not low <= value <= high or (above_low and value == low):
        lower = f"above {low:g}" if above_low else f"of at least {low:g}"
        raise InputError(
            f"{name} must be a finite number {lower}{f' and at most {high:g}' * (high < LARGEST)}, not {value}."
        )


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


def _check_ranges(record: Any, prefix: str = "") -> None:
    for field in dataclasses.fields(record):
        value = getattr(record, field.name)
        if value is not None and "range" in field.metadata:
            require_within(prefix + field.name, value, field.metadata["range"])
        members = value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value]
        for inner in filter(dataclasses.is_dataclass, members):
            _check_ranges(inner, f"{prefix}{field.name}.")


def _check_aliases(settings: Settings) -> None:
    names = [normalize(alias.name) for alias in settings.models_aliases]
    for alias in settings.models_aliases:
        if not _ALIAS_NAME.fullmatch(alias.name) or is_cloud(alias.name) or is_own_alias(alias.name):
            raise InputError(
                f"models_aliases: {excerpt(alias.name)} cannot name an alias. Use letters, digits and _-. "
                f"with no cloud tag, and do not start with {OWN_NAMESPACE}."
            )
        if names.count(normalize(alias.name)) > 1:
            raise InputError(f"models_aliases lists {alias.name} twice.")
        if (alias.slot is None) == (not alias.model):
            raise InputError(f"models_aliases: {excerpt(alias.name)} needs either a slot or a model.")


def _check_pins(settings: Settings) -> None:
    for slot in SLOTS:
        pin = settings.pin(slot.number)
        if pin and pin != EMPTY and any(matches(pin, pattern) for pattern in settings.benchmark_exclude):
            raise InputError(f"slot{slot.number}_model names {excerpt(pin)}, which benchmark_exclude leaves out.")


def _check_needs(settings: Settings) -> None:
    for category, need in settings.benchmark_needs.items():
        if need.max_wait_s and not need.prompt_tokens:
            raise InputError(f"benchmark_needs.{category} has max_wait_s, and so needs prompt_tokens too.")
        if need.context and need.prompt_tokens and need.prompt_tokens >= need.context:
            raise InputError(f"benchmark_needs.{category}: prompt_tokens must be less than context.")
