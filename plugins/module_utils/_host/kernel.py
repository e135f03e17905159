"""Reading what the kernel and systemd say, where a missing or forbidden source only means "unknown"."""

from __future__ import annotations

import re
import subprocess
from pathlib import Path

COMMAND_TIMEOUT_S = 5


def read(path: Path) -> str:
    """A file's text, or nothing."""
    try:
        return path.read_text(encoding="utf-8", errors="replace").strip()
    except OSError:
        return ""


def ask(*command: str) -> str:
    """What a command prints, or nothing."""
    try:
        done = subprocess.run(command, capture_output=True, check=True, timeout=COMMAND_TIMEOUT_S)
    except (OSError, subprocess.SubprocessError):
        return ""
    return done.stdout.decode("utf-8", "replace")


def field(text: str, name: str) -> str:
    """The value on the first `name: value` line."""
    match = re.search(rf"\b{re.escape(name)}[ \t]*:[ \t]*(.*)", text)
    return match[1] if match else ""


def parse_ids(text: str) -> tuple[int, ...]:
    """The CPUs or nodes in a list such as `0-3,8`."""
    spans = re.findall(r"(\d+)(?:-(\d+))?", text)
    return tuple(sorted({n for first, last in spans for n in range(int(first), int(last or first) + 1)}))
