"""The folder of client configuration."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from ...module_utils._errors import SlotbenchError
from ...module_utils._files import write_atomically
from ...module_utils._host.kernel import read
from ...module_utils._types.serving import SlotReport
from .aider import aider_files
from .continue_dev import continue_files
from .litellm import litellm_files
from .open_webui import open_webui_files
from .targets import targets_of

_NAMES = (
    "litellm.yaml",
    "open-webui.env",
    "continue.yaml",
    "aider.conf.yml",
    "aider.model.settings.yml",
    "aider.model.metadata.json",
)


def write_clients(folder: Path, reports: Sequence[SlotReport], has_key: bool, check_mode: bool = False) -> list[str]:
    """The names of the files that changed. No file names a slot's model, so a new winner seldom changes one."""
    targets = targets_of(reports)
    files = {
        **litellm_files(targets, has_key),
        **open_webui_files(targets, has_key),
        **continue_files(targets, has_key),
        **aider_files(targets, has_key, folder.absolute()),
    }
    changed = [name for name in _NAMES if files.get(name, "").strip() != read(folder / name)]
    for name in () if check_mode else changed:
        if name in files:
            write_atomically(folder / name, files[name])
            continue
        try:
            (folder / name).unlink()
        except OSError as error:
            raise SlotbenchError(f"Cannot remove {folder / name}: {error.strerror}.") from error
    return changed
