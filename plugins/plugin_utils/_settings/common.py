"""Checks of the common role's variables."""

from __future__ import annotations

from typing import Any

from .rules import checked_url, require_positive


def check(settings: dict[str, Any]) -> None:
    for name in ("ollama_general_url", "ollama_coding_url"):
        settings[name] = checked_url(name, settings[name])
    require_positive(settings, "ollama_num_thread", "ollama_instance_memory_gb")
