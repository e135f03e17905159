"""The folder for results, which may quote a private chat."""

from __future__ import annotations

from pathlib import Path

from ...module_utils._files import PRIVATE, write_atomically
from ...module_utils._types.settings import SummarySettings
from .._settings.folders import output_folder


def results_folder(settings: SummarySettings, create: bool) -> Path:
    """The default folder, and any that is new, is made to ignore itself: it may lie in any repository."""
    default = SummarySettings.summary_results_dir
    folder = output_folder(settings.summary_results_dir, default)
    is_ours = settings.summary_results_dir == default or not folder.exists()
    if create and is_ours and not (folder / ".gitignore").exists():
        write_atomically(folder / ".gitignore", "*\n", PRIVATE)
    return folder
