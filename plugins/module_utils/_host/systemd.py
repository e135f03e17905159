"""What systemd tells any user about a service."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from .kernel import ask, assignments, read

_PROPERTIES = "LoadState,MainPID,User,Group,Environment,EnvironmentFiles,ExecStart,NUMAPolicy,NUMAMask"


@dataclass(frozen=True)
class Service:
    """A service as configured now, drop-ins included."""

    pid: int  # 0 when it is not running
    user: str
    group: str
    command: str
    memory_nodes: str  # as a list such as 0-1; empty when its memory is not bound
    environment: dict[str, str]
    file_environment: dict[str, str]  # the part that comes from EnvironmentFile=, which no Environment= can override


def is_running() -> bool:
    """Whether systemd manages this machine, rather than being only installed."""
    return bool(ask("systemctl", "show", "--property=Version"))


def show_service(name: str, root: Path) -> Service | None:
    """The service of that name, if there is one."""
    lines = ask("systemctl", "show", f"--property={_PROPERTIES}", "--", name).splitlines()
    properties = assignments(lines)
    if properties.get("LoadState") != "loaded":
        return None
    from_files: dict[str, str] = {}
    for line in lines:
        if match := re.fullmatch(r"EnvironmentFiles=/(.*) \(ignore_errors=\w+\)", line):
            from_files.update(_environment_file(root / match[1]))
    command = properties.get("ExecStart", "").partition("argv[]=")[2].partition(" ; ")[0]
    membind = re.search(r"numactl(?: \S+)*? (?:--membind[= ]|-m ?)([\d,-]+)", command)
    mask = properties.get("NUMAMask", "") if properties.get("NUMAPolicy") == "bind" else ""
    return Service(
        pid=int(properties.get("MainPID", 0)),
        user=properties.get("User", ""),
        group=properties.get("Group", ""),
        command=command,
        memory_nodes=membind[1] if membind else mask,
        environment={**assignments(_words(properties.get("Environment", ""))), **from_files},
        file_environment=from_files,
    )


def _words(text: str) -> list[str]:
    """The words as systemctl quotes them. shlex would keep the backslash before a `$`."""
    pairs = re.findall(r'"((?:\\.|[^"\\])*)"|(\S+)', text)
    return [bare or re.sub(r"\\(.)", r"\1", quoted) for quoted, bare in pairs]


def _environment_file(path: Path) -> dict[str, str]:
    pairs = re.findall(r"^[ \t]*(\w+)[ \t]*=(.*)", read(path), re.MULTILINE)
    return {name: value.strip().strip("\"'") for name, value in pairs}
