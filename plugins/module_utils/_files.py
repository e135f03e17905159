"""Reading the user's files and writing ours, on the host and on the controller."""

from __future__ import annotations

import json
import os
import uuid
from pathlib import Path
from typing import Any

from ._errors import InputError, SlotbenchError

PRIVATE = 0o600


def write_atomically(path: Path, content: str | bytes, mode: int = 0o666) -> None:
    """Replace `path` whole or not at all."""
    data = content if isinstance(content, bytes) else content.encode("utf-8", "backslashreplace")
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700 if mode == PRIVATE else 0o777)
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            try:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise SlotbenchError(f"Cannot write {path}: {error.strerror}.") from error


def read_text(path: Path, max_bytes: int) -> str:
    """A UTF-8 file's text, without a BOM and with plain newlines."""
    try:
        if path.stat().st_size > max_bytes:
            raise InputError(f"{path} is larger than the limit of {max_bytes / 1e6:g} MB.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text (byte {error.start}). Save it as UTF-8.") from error


def read_json(path: Path, max_bytes: int) -> Any:
    """The value in a JSON file."""
    try:
        return json.loads(read_text(path, max_bytes))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: not valid JSON ({error.msg}).") from error
    except RecursionError as error:
        raise InputError(f"{path} is nested too deeply.") from error
