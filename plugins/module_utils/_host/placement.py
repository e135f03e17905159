"""Where on the machine each Ollama instance runs, and what it may use there."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .addresses import listeners, local_addresses, split_address
from .cgroups import cpu_quota, memory_limits_gb
from .processes import Server, find_server
from .topology import Host, Node, count_cores, video_memory_gb

# Left to the system, of each node's memory and of each cgroup's limit.
RESERVE_SHARE = 0.1
RESERVE_MAX_GB = 4.0


@dataclass(frozen=True)
class Placement:
    """An instance's share of the host. Where `pinned` is None, `nodes`, `threads` and `memory_gb` are assumed."""

    cpus: tuple[int, ...] = ()
    nodes: tuple[int, ...] = ()
    pinned: bool | None = None
    threads: int | None = None
    memory_gb: float | None = None
    process: str = ""
    max_loaded: int | None = None
    parallel: int | None = None
    num_ctx: int | None = None
    cache_ram_mib: int | None = None
    vram_gb: float | None = None  # of all the machine's GPUs

    @property
    def pid(self) -> int | None:
        """`process` is the boot, the PID and the start time."""
        return int(self.process.split(":")[1]) if self.process else None


@dataclass(frozen=True)
class _Tenant:
    """An instance on this machine, before memory is shared out."""

    server: Server | None
    nodes: tuple[Node, ...]
    limits_gb: dict[Path, float]


def serving_order(host: Host) -> tuple[Node, ...]:
    """The nodes in the order in which instances take them: general on the second, coding on the first."""
    return host.nodes[1::-1] + host.nodes[2:]


def locate(urls: Sequence[str], host: Host, root: Path = Path("/")) -> list[Placement]:
    """The placement of the general instance and, if a second URL is given, of the coding instance."""
    order = [node for node in serving_order(host) if node.memory_gb] or host.nodes
    tenants: dict[int | str, _Tenant] = {}  # by socket, so that two spellings of one address are one instance
    keys = []
    for position, url in enumerate(urls):
        name, port = split_address(url)
        addresses = local_addresses(name, host.name, root)
        sockets = listeners(port, addresses, root) if addresses else []
        keys.append(key := sockets[0].inode if sockets else url)
        if server := next(filter(None, (find_server(listener, root) for listener in sockets)), None):
            tenants[key] = _Tenant(server, _nodes_of(server, host), memory_limits_gb(root, server.cgroups))
        elif addresses:
            tenants.setdefault(key, _Tenant(None, (order[position % len(order)],), {}))
    everyone = list(tenants.values())
    return [_place(tenants[key], everyone, host, root) if key in tenants else Placement() for key in keys]


def _nodes_of(server: Server, host: Host) -> tuple[Node, ...]:
    """The nodes that its memory is bound to or, if it is not bound, those that it runs on."""
    bound = tuple(node for node in host.nodes if node.id in server.memory_nodes)
    if 0 < len(bound) < len(host.nodes):
        return bound
    return host.nodes_of(server.cpus) or host.nodes


def _place(tenant: _Tenant, everyone: list[_Tenant], host: Host, root: Path) -> Placement:
    server = tenant.server
    cpus = tuple(sorted(set(server.cpus) & set(host.cpus))) if server else ()
    cores = count_cores(cpus, root) or sum(node.cores for node in tenant.nodes)
    environment = server.environment if server else {}
    return Placement(
        cpus=cpus,
        nodes=tuple(node.id for node in tenant.nodes),
        pinned=cpus != host.cpus if cpus else None,
        threads=min(cores, cpu_quota(root, server.cgroups if server else "") or cores),
        memory_gb=_memory_gb(tenant, everyone),
        process=server.identity if server else "",
        max_loaded=_count(environment, "OLLAMA_MAX_LOADED_MODELS") or None,
        parallel=_count(environment, "OLLAMA_NUM_PARALLEL") or (1 if environment else None),
        num_ctx=_count(environment, "OLLAMA_CONTEXT_LENGTH") or None,
        cache_ram_mib=_count(environment, "LLAMA_ARG_CACHE_RAM"),
        vram_gb=video_memory_gb(root) if server else None,
    )


def _memory_gb(tenant: _Tenant, everyone: list[_Tenant]) -> float:
    """The smallest of its shares: of its nodes together, and of each cgroup above it."""
    of_nodes = sum(_usable(node.memory_gb) / sum(node in other.nodes for other in everyone) for node in tenant.nodes)
    of_groups = [
        _usable(limit) / sum(group in other.limits_gb for other in everyone)
        for group, limit in tenant.limits_gb.items()
    ]
    return round(min([of_nodes, *of_groups]), 2)


def _usable(memory_gb: float) -> float:
    return memory_gb - min(memory_gb * RESERVE_SHARE, RESERVE_MAX_GB)


def _count(environment: dict[str, str], name: str) -> int | None:
    """Anything but a whole number leaves the choice to Ollama."""
    digits = environment.get(name, "").strip().strip("\"'")
    return int(digits) if digits.isdecimal() else None
