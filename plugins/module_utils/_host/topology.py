"""The machine's CPUs, NUMA nodes and memory."""

from __future__ import annotations

import os
import platform
from collections.abc import Iterable
from pathlib import Path

from .._types.host import Host, Node
from .cgroups import memory_limits_gb
from .kernel import ask, field, kilobytes, parse_ids, read


def read_host(root: Path = Path("/")) -> Host:
    """Describe the machine whose /sys and /proc are under `root`."""
    online = parse_ids(read(root / "sys/devices/system/cpu/online")) or tuple(range(os.cpu_count() or 1))
    installed = _total_gb(root / "proc/meminfo") or os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 1e9
    usable = min([installed, *memory_limits_gb(root).values()])

    found = {}
    for folder in root.glob("sys/devices/system/node/node[0-9]*"):
        if cpus := tuple(cpu for cpu in parse_ids(read(folder / "cpulist")) if cpu in online):
            found[int(folder.name.removeprefix("node"))] = (cpus, _total_gb(folder / "meminfo"))
    if not any(memory for __, memory in found.values()):
        found = {0: (online, installed)}
    # A container's limit is spread over the nodes, so that together they never promise more than it.
    share = usable / max(usable, sum(memory for __, memory in found.values()))

    return Host(
        name=read(root / "proc/sys/kernel/hostname") or platform.node(),
        cpu_model=field(read(root / "proc/cpuinfo"), "model name") or platform.machine(),
        memory_gb=round(usable, 2),
        nodes=tuple(
            Node(number, cpus, count_cores(cpus, root), round(memory * share, 2))
            for number, (cpus, memory) in sorted(found.items())
        ),
        python=platform.python_version(),
    )


def count_cores(cpus: Iterable[int], root: Path) -> int:
    """The physical cores that these CPUs belong to: hyperthreads of one core count once."""
    folder = root / "sys/devices/system/cpu"
    return len({parse_ids(read(folder / f"cpu{cpu}/topology/thread_siblings_list")) or (cpu,) for cpu in cpus})


def video_memory_gb(root: Path) -> float | None:
    """Of all GPUs, where the driver tells: AMD's does in /sys, and NVIDIA's through its tool."""
    sizes = [read(path) for path in root.glob("sys/bus/pci/devices/*/mem_info_vram_total")]
    total = sum(int(size) for size in sizes if size.isdecimal())
    if (root / "dev/nvidiactl").exists():
        sizes = ask("nvidia-smi", "--query-gpu=memory.total", "--format=csv,noheader,nounits").split()
        total += sum(int(size) * 2**20 for size in sizes if size.isdecimal())
    return round(total / 1e9, 2) or None


def _total_gb(meminfo: Path) -> float:
    return kilobytes(meminfo, "MemTotal") * 1024 / 1e9
