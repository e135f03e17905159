"""Reading what the kernel and systemd say, where a missing or forbidden source only means "unknown"."""

from __future__ import annotations

import re
import subprocess
from collections.abc import Iterable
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


def kilobytes(path: Path, name: str) -> int:
    """A `name: 123 kB` figure, or 0."""
    return int(field(read(path), name).removesuffix("kB") or 0)


def assignments(entries: Iterable[str]) -> dict[str, str]:
    """The `name=value` entries as a mapping."""
    return dict(entry.split("=", 1) for entry in entries if "=" in entry)


def environment_of(process: Path) -> dict[str, str]:
    """The environment that the process at /proc/PID started with: empty if it is another user's."""
    return assignments(read(process / "environ").split("\0"))


def parse_ids(text: str) -> tuple[int, ...]:
    """The CPUs or nodes in a list such as `0-3,8`."""
    spans = re.findall(r"(\d+)(?:-(\d+))?", text)
    return tuple(sorted({n for first, last in spans for n in range(int(first), int(last or first) + 1)}))


def format_ids(ids: Iterable[int]) -> str:
    """The shortest such list of these CPUs or nodes."""
    known = set(ids)
    firsts, lasts = (sorted(n for n in known if n + step not in known) for step in (-1, 1))
    return ",".join(str(first) if first == last else f"{first}-{last}" for first, last in zip(firsts, lasts))
