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
from pathlib import Path
from typing import Any

from .._errors import SlotbenchError
from .._files import FORMAT_VERSION, PRIVATE, write_atomically

MAX_STORE_BYTES = 500_000_000
MAX_FILE_BYTES = 20_000_000
MAX_IDLE_DAYS = 180


def fingerprint(*parts: Any) -> str:
    """A short key for any plain JSON."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]


class Shelf:
    """The stored entries of one model on one server version. Safe to use from several threads."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.damaged_lines = 0
        self._lines: dict[str, bytes] = {}
        self._lock = threading.Lock()
        if path.exists():
            self._read()

    def get(self, key: str) -> dict[str, Any] | None:
        return json.loads(self._lines[key])["value"] if key in self._lines else None

    def put(self, key: str, value: dict[str, Any]) -> None:
        entry = {"format_version": FORMAT_VERSION, "key": key, "value": value}
        line = json.dumps({**entry, "crc": _checksum(entry)}).encode() + b"\n"
        try:
            with self._lock, open(self.path, "ab", opener=lambda path, flags: os.open(path, flags, PRIVATE)) as file:
                file.write(line)
        except OSError as error:
            raise SlotbenchError(f"Cannot store a reply in {self.path.parent}: {error.strerror}.") from error
        self._lines[key] = line

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)

    def _read(self) -> None:
        content = self.path.read_bytes()
        for line in content.splitlines():
            try:
                entry = json.loads(line)
                if entry.pop("crc") != _checksum(entry):
                    raise ValueError("wrong checksum")
            except (ValueError, KeyError, TypeError, AttributeError):
                self.damaged_lines += 1
                continue
            self._lines.pop(entry["key"], None)  # keeps the newest last
            self._lines[entry["key"]] = line + b"\n"
        size = sum(map(len, self._lines.values()))
        for key in list(self._lines):
            if size > MAX_FILE_BYTES:
                size -= len(self._lines.pop(key))
        if size != len(content) or self.damaged_lines:
            write_atomically(self.path, b"".join(self._lines.values()), PRIVATE)
        self.path.touch()


def _checksum(entry: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(entry).encode())


class Store:
    def __init__(self, state_dir: Path) -> None:
        self.folder = state_dir / "replies"
        self._shelves: list[Shelf] = []
        try:
            state_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.folder.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise SlotbenchError(f"Cannot use benchmark_state_dir {state_dir}: {error.strerror}.") from error

    def shelf(self, *identity: Any) -> Shelf:
        """The shelf of whatever answers alike: a model's digest and the server's version."""
        try:
            self._shelves.append(Shelf(self.folder / f"{fingerprint(*identity)}.jsonl"))
        except OSError as error:
            raise SlotbenchError(f"Cannot read the reply store at {error.filename}: {error.strerror}.") from error
        return self._shelves[-1]

    def warnings(self) -> list[str]:
        damaged = sum(shelf.damaged_lines for shelf in self._shelves)
        return [f"The reply store had {damaged} damaged line(s); they were dropped, the rest kept."] if damaged else []

    def prune(self) -> None:
        """Of the files that this run did not use, drop those long idle, and the oldest while the store is too big."""
        in_use = {shelf.path for shelf in self._shelves}
        with contextlib.suppress(OSError):
            files = sorted((path.stat().st_mtime, path.stat().st_size, path) for path in self.folder.iterdir())
            total = sum(size for _, size, _ in files)
            for used_at, size, path in files:
                if path not in in_use and (total > MAX_STORE_BYTES or time.time() - used_at > MAX_IDLE_DAYS * 86400):
                    path.unlink()
                    total -= size
