"""Dividing the host's CPUs and memory between instances."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .._errors import InputError
from .._text import excerpt
from .kernel import format_ids, parse_ids
from .placement import serving_order
from .topology import Host, count_cores

_CPU_LIST = re.compile(r"\d{1,4}(-\d{1,4})?([, ]+\d{1,4}(-\d{1,4})?)*")


@dataclass(frozen=True)
class Share:
    """The part of the host that one instance gets."""

    cpus: tuple[int, ...]
    threads: int
    memory_nodes: tuple[int, ...]  # empty where there is no choice of memory to bind it to


def divide(host: Host, cpu_lists: Sequence[str], root: Path) -> list[Share]:
    """One share for each of the CPU lists or, if there are none, for each node; the general instance's first."""
    groups = [_checked_cpus(text, host) for text in cpu_lists] or [node.cpus for node in serving_order(host)]
    shares = [Share(cpus, count_cores(cpus, root), _memory_nodes(cpus, host)) for cpus in groups]
    if sum(share.threads for share in shares) > count_cores({cpu for cpus in groups for cpu in cpus}, root):
        raise InputError(
            "instances_cpus gives one physical core to two instances, which would slow both. Each entry is one "
            "instance: keep a core's hyperthreads in the same entry, as in '0-13 28-41'."
        )
    return shares


def _checked_cpus(text: str, host: Host) -> tuple[int, ...]:
    if not _CPU_LIST.fullmatch(text.strip()) or not all(map(parse_ids, re.split("[, ]+", text.strip()))):
        raise InputError(f"instances_cpus: '{excerpt(text)}' is not a list of CPUs such as '0-13 28-41'.")
    cpus = parse_ids(text)
    if missing := set(cpus) - set(host.cpus):
        raise InputError(f"instances_cpus names CPU {format_ids(missing)}, but this host has {format_ids(host.cpus)}.")
    return cpus


def _memory_nodes(cpus: tuple[int, ...], host: Host) -> tuple[int, ...]:
    if len(host.nodes) == 1:
        return ()
    return tuple(node.id for node in host.nodes_of(cpus) if node.memory_gb)
