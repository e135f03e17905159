"""Finding the Ollama server behind a listening socket, also when it belongs to another user."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path, PurePath

from .addresses import Listener, split_address
from .kernel import ask, environment_of, field, parse_ids, read
from .systemd import show_service

_START_TIME = 19  # its place in /proc/PID/stat, counted from after the command's name


@dataclass(frozen=True)
class Server:
    """An `ollama serve` process, as far as this user may see it."""

    identity: str
    cpus: tuple[int, ...]
    memory_nodes: tuple[int, ...]
    cgroups: str
    environment: dict[str, str]


def find_server(listener: Listener, root: Path) -> Server | None:
    """The server that owns the socket: none if it is something else's, such as a proxy's, or if there is no telling."""
    hidden = []
    for process in root.glob("proc/[0-9]*"):
        if _is_server_of(listener.uid, process):
            try:
                if f"socket:[{listener.inode}]" in _open_files(process):
                    return _describe(process, root)
            except OSError:
                hidden.append(_describe(process, root))
    return _deduce_owner(listener, hidden) if hidden else None


def _deduce_owner(listener: Listener, servers: list[Server]) -> Server | None:
    """Only its own user and root see a process's sockets; anyone sees a socket's cgroup and a unit's settings."""
    sockets = ask("ss", "--no-header", "--listening", "--tcp", "--extended", f"sport = :{listener.port}")
    if cgroup := re.search(rf"\bino:{listener.inode} .*\bcgroup:(/\S*)", sockets):
        servers = [server for server in servers if f"0::{cgroup[1]}" in server.cgroups.splitlines()]
    addresses = [(server, server.environment.get("OLLAMA_HOST")) for server in servers]
    certain = [server for server, address in addresses if address and split_address(address)[1] == listener.port]
    possible = certain or [server for server, address in addresses if not address]
    return possible[0] if len(possible) == 1 else None


def _is_server_of(uid: int, process: Path) -> bool:
    program, *arguments = read(process / "cmdline").split("\0")
    return (
        PurePath(program).name.startswith("ollama")
        and arguments[:1] in (["serve"], ["start"])
        and str(uid) in field(read(process / "status"), "Uid").split()
    )


def _open_files(process: Path) -> set[str]:
    names = set()
    for descriptor in (process / "fd").iterdir():
        try:
            names.add(str(descriptor.readlink()))
        except FileNotFoundError:  # closed since it was listed
            continue
    return names


def _describe(process: Path, root: Path) -> Server:
    status, cgroups = read(process / "status"), read(process / "cgroup")
    environment = environment_of(process)
    policy = re.match(r"\w+ bind\S*:([\d,-]+)", read(process / "numa_maps"))
    bound = policy[1] if policy else ""
    unit = re.search(r"/([^/\n]+\.service)$", cgroups, re.MULTILINE)
    if not environment and unit and (service := show_service(unit[1], root)):
        environment, bound = service.environment, service.memory_nodes
    started = read(process / "stat").rpartition(")")[2].split()[_START_TIME : _START_TIME + 1]
    return Server(
        identity=":".join([read(root / "proc/sys/kernel/random/boot_id"), process.name, *started]),
        cpus=parse_ids(field(status, "Cpus_allowed_list")),
        memory_nodes=parse_ids(bound or field(status, "Mems_allowed_list")),
        cgroups=cgroups,
        environment=environment,
    )
