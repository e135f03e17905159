"""The folder for results, which may quote a private chat."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...module_utils._files import PRIVATE, write_atomically
from .._settings.folders import output_folder
from .._settings.resolve import defaults


def results_folder(settings: Mapping[str, Any], create: bool) -> Path:
    """The default folder, and any that is new, is made to ignore itself: it may lie in any repository."""
    default = defaults("summary")["summary_results_dir"]
    folder = output_folder(settings["summary_results_dir"], default)
    is_ours = settings["summary_results_dir"] == default or not folder.exists()
    if create and is_ours and not (folder / ".gitignore").exists():
        write_atomically(folder / ".gitignore", "*\n", PRIVATE)
    return folder
