"""What systemd tells any user about a service."""

from __future__ import annotations

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from .kernel import ask, read

_PROPERTIES = "LoadState,ActiveState,User,Group,Environment,EnvironmentFiles,ExecStart"


@dataclass(frozen=True)
class Service:
    """A service as configured now, drop-ins included."""

    active: bool
    user: str
    group: str
    command: str
    environment: dict[str, str]
    file_environment: dict[str, str]  # the part that comes from EnvironmentFile=, which no Environment= can override


def show_service(name: str, root: Path) -> Service | None:
    """The service of that name, if there is one."""
    lines = ask("systemctl", "show", f"--property={_PROPERTIES}", "--", name).splitlines()
    properties = _assignments(lines)
    if properties.get("LoadState") != "loaded":
        return None
    from_files: dict[str, str] = {}
    for line in lines:
        if match := re.fullmatch(r"EnvironmentFiles=/(.*) \(ignore_errors=\w+\)", line):
            from_files.update(_environment_file(root / match[1]))
    command = re.search(r"argv\[\]=(.*?) ; ", properties.get("ExecStart", ""))
    return Service(
        active=properties.get("ActiveState") == "active",
        user=properties.get("User", ""),
        group=properties.get("Group", ""),
        command=command[1] if command else "",
        environment={**_assignments(shlex.split(properties.get("Environment", ""))), **from_files},
        file_environment=from_files,
    )


def _assignments(entries: list[str]) -> dict[str, str]:
    return dict(entry.split("=", 1) for entry in entries if "=" in entry)


def _environment_file(path: Path) -> dict[str, str]:
    pairs = re.findall(r"^[ \t]*(\w+)[ \t]*=(.*)", read(path), re.MULTILINE)
    return {name: value.strip().strip("\"'") for name, value in pairs}
