"""Reading model_selection.json, ours or the predecessor's."""

from __future__ import annotations

from pathlib import Path

from ..module_utils._errors import InputError
from ..module_utils._types import stored
from ..module_utils._types.layout import SLOTS
from ..module_utils._types.selection import Selection

FILE_NAME = "model_selection.json"


def read_selection(path: Path) -> Selection:
    try:
        selection = stored.read(Selection, path)
        if blank := next((slot.key for slot in SLOTS if not selection.holder(slot.key)), None):
            raise InputError(f'{path} has no model name (or "none") for {blank}.')
    except stored.LaterFormat:
        raise
    except InputError as error:
        raise InputError(f"{error} Mend it, restore it from git, or delete it and run 03_benchmark.yml.") from error
    return selection
