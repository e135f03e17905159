"""The memory and CPU limits of control groups, versions 1 and 2."""

from __future__ import annotations

import math
from pathlib import Path, PurePosixPath

from .kernel import read


def memory_limits_gb(root: Path, membership: str = "") -> dict[Path, float]:
    """The limit of each group above a process, given its /proc/PID/cgroup; without that, a container's own."""
    limits = {}
    for group in _groups(root, membership, "memory"):
        limit = read(group / "memory.max") or read(group / "memory.limit_in_bytes")
        if limit.isdigit():
            limits[group] = int(limit) / 1e9
    return limits


def cpu_quota(root: Path, membership: str = "") -> int | None:
    """How many threads can run without being throttled, if there is a quota."""
    quotas = []
    for group in _groups(root, membership, "cpu"):
        pair = read(group / "cpu.max").split() or [read(group / f"cpu.cfs_{part}_us") for part in ("quota", "period")]
        if pair[0].isdigit():
            quotas.append(max(1, math.floor(int(pair[0]) / int(pair[1]))))
    return min(quotas, default=None)


def _groups(root: Path, membership: str, controller: str) -> set[Path]:
    mount = root / "sys/fs/cgroup"
    groups = {mount, mount / controller}
    for line in membership.splitlines():
        __, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            own = PurePosixPath(path.lstrip("/"))
            groups.update((mount / controller if controllers else mount) / group for group in (own, *own.parents))
    return groups
