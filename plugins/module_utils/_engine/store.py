"""The reply store: what a model has already answered, so that it is never asked twice.

There is one file for each model digest and server version, with one JSON object on each line. Damage costs the lines
that it touches and no others.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import threading
import time
import zlib
from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from .._errors import InputError, SlotbenchError
from .._files import PRIVATE, write_atomically
from .._types import stored
from .._types.codec import ShapeError, decode, encode
from .._types.state import StoreLine

MAX_STORE_BYTES = 500_000_000
MAX_FILE_BYTES = 20_000_000
MAX_IDLE_DAYS = 180

T = TypeVar("T")


def fingerprint(*parts: object) -> str:
    """A short key for records and plain values."""
    return hashlib.sha256(json.dumps(encode(parts), sort_keys=True).encode()).hexdigest()[:24]


class ModelStore:
    """The entries of one model on one server version, read on first use. Safe to use from several threads."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.damaged_lines = 0
        self._lock = threading.Lock()

    def get(self, kind: type[T], key: str) -> T | None:
        with contextlib.suppress(KeyError, ShapeError):
            return decode(kind, json.loads(self._lines[key])["value"])
        return None

    def put(self, key: str, value: object) -> None:
        entry = encode(StoreLine(key, encode(value)))
        self._lines[key] = line = json.dumps({**entry, "crc": _checksum(entry)}).encode() + b"\n"
        try:
            with self._lock, open(self.path, "ab", opener=lambda path, flags: os.open(path, flags, PRIVATE)) as file:
                file.write(line)
        except OSError as error:
            raise SlotbenchError(f"Cannot store a reply in {self.path.parent}: {error.strerror}.") from error

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)

    @cached_property
    def _lines(self) -> dict[str, bytes]:
        try:
            for folder in (self.path.parents[1], self.path.parent):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            return self._read() if self.path.exists() else {}
        except OSError as error:
            raise SlotbenchError(f"Cannot use benchmark_state_dir: {error.filename}: {error.strerror}.") from error

    def _read(self) -> dict[str, bytes]:
        content, lines = self.path.read_bytes(), dict[str, bytes]()
        for line in content.splitlines():
            if key := self._key_of(line):
                lines.pop(key, None)  # keeps the newest last
                lines[key] = line + b"\n"
            else:
                self.damaged_lines += 1
        size = sum(map(len, lines.values()))
        for key in list(lines):
            if size > MAX_FILE_BYTES:
                size -= len(lines.pop(key))
        if size != len(content) or self.damaged_lines:
            write_atomically(self.path, b"".join(lines.values()), PRIVATE)
        self.path.touch()
        return lines

    def _key_of(self, line: bytes) -> str | None:
        """None for a damaged line."""
        try:
            entry = json.loads(line)
            return stored.load(StoreLine, entry, self.path).key if entry.pop("crc") == _checksum(entry) else None
        except stored.LaterFormat:
            raise
        except (InputError, ValueError, KeyError, TypeError, AttributeError):
            return None


def _checksum(entry: object) -> int:
    return zlib.crc32(json.dumps(entry).encode())


class ReplyStore:
    def __init__(self, state_dir: Path) -> None:
        self.folder = state_dir / "replies"
        self._in_use: list[ModelStore] = []

    def of(self, *identity: object) -> ModelStore:
        """The entries of whatever answers alike: a model's digest and the server's version."""
        self._in_use.append(ModelStore(self.folder / f"{fingerprint(*identity)}.jsonl"))
        return self._in_use[-1]

    def discard(self, names: Collection[str]) -> None:
        with contextlib.suppress(OSError):
            for path in [path for path in self.folder.iterdir() if path.name in names]:
                path.unlink()

    def warnings(self) -> list[str]:
        damaged = sum(store.damaged_lines for store in self._in_use)
        return [f"The reply store had {damaged} damaged line(s); they were dropped, the rest kept."] if damaged else []

    def prune(self) -> None:
        """Of the files that this run did not use, drop those long idle, and the oldest while the store is too big."""
        in_use = {store.path for store in self._in_use}
        with contextlib.suppress(OSError):
            files = sorted((path.stat().st_mtime, path.stat().st_size, path) for path in self.folder.iterdir())
            total = sum(size for _used, size, _path in files)
            for used_at, size, path in files:
                if path not in in_use and (total > MAX_STORE_BYTES or time.time() - used_at > MAX_IDLE_DAYS * 86400):
                    path.unlink()
                    total -= size
