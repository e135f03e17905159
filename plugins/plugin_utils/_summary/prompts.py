"""The system prompts to compare."""

from __future__ import annotations

import re
from pathlib import Path

from ...module_utils._errors import InputError
from ...module_utils._files import read_text
from ...module_utils._types.settings import SummarySettings
from ...module_utils._types.summary import DIVIDER, Prompt
from .._settings.resolve import COLLECTION_ROOT

CURRENT = "current"
BUILT_IN = COLLECTION_ROOT / "roles" / "summary" / "files" / "default-prompt.txt"
MAX_BYTES = 100_000

_SPLIT = re.compile(rf"^[ \t]*{DIVIDER}[ \t]*\r?$", re.MULTILINE | re.IGNORECASE)
_FILE_NAME = re.compile(r"\S*/\S*|[~.]{0,2}/.*|.*\.(?:txt|md)", re.IGNORECASE)
_LONGEST_FILE_NAME = 255


def current_prompt(settings: SummarySettings) -> str:
    """The text of summary_prompt, which is a file or the prompt itself."""
    given = settings.summary_prompt or str(BUILT_IN)
    is_file = _FILE_NAME.fullmatch(given) or (len(given.encode()) < _LONGEST_FILE_NAME and Path(given).is_file())
    return read_text(Path(given).expanduser(), MAX_BYTES) if is_file else f"{given}\n"


def load_prompts(settings: SummarySettings) -> list[Prompt]:
    prompts = [] if settings.summary_skip_current else [_parse(CURRENT, current_prompt(settings), "summary_prompt")]
    for path in _files(Path(settings.summary_prompts_dir).expanduser()) if settings.summary_prompts_dir else ():
        if any(prompt.name == path.stem for prompt in prompts):
            raise InputError(f"{path}: there is already a prompt called {path.stem}. Rename the file.")
        prompts.append(_parse(path.stem, read_text(path, MAX_BYTES), str(path)))
    if not prompts:
        raise InputError("summary_skip_current leaves no prompt to run. Give summary_prompts_dir as well.")
    return prompts


def _files(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise InputError(f"summary_prompts_dir: {folder} is not a folder.")
    if files := sorted(path for path in folder.glob("[!.]*.[tT][xX][tT]") if path.is_file()):
        return files
    raise InputError(f"summary_prompts_dir: {folder} holds no .txt file.")


def _parse(name: str, text: str, source: str) -> Prompt:
    system, *reminders = (part.strip() for part in _SPLIT.split(text))
    if len(reminders) > 1:
        raise InputError(f"{source} has more than one {DIVIDER} line.")
    if not (system or any(reminders)):
        raise InputError(f"{source} is empty.")
    return Prompt(name, system, "".join(reminders))
