"""Checks of the summary role's variables."""

from __future__ import annotations

from typing import Any

from ...module_utils._errors import InputError
from ...module_utils._summary.window import CONTEXT_STEP
from .rules import checked_url, require_between, require_positive


def check(settings: dict[str, Any]) -> None:
    if not settings["summary_chat"]:
        raise InputError("summary_chat is required: give the chat's file with -e summary_chat=FILE or TLDR_BENCH_CHAT.")
    if settings["summary_url"]:
        settings["summary_url"] = checked_url("summary_url", settings["summary_url"])
    require_positive(settings, "summary_runs", "summary_threads", "summary_candidates")
    require_between("summary_max_context", settings["summary_max_context"], CONTEXT_STEP)
