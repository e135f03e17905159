"""How much of the instances' cores goes to work that is neither Ollama's nor ours."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from .kernel import read
from .placement import Placement

# Places in /proc/PID/stat, counted from after the command's name.
_PARENT = 1
_TIMES = slice(11, 15)  # user and system, its own and those of the children that have ended
_FEWEST_TICKS = 50  # for each CPU; a shorter time is mostly rounding


class _Process(NamedTuple):
    parent: int
    ticks: int


class _Reading(NamedTuple):
    busy: dict[int, int]  # ticks by CPU
    total: dict[int, int]
    processes: dict[int, _Process]

    def ticks_under(self, roots: Iterable[int]) -> int:
        """Of these processes and all their descendants."""
        family = set(roots) & self.processes.keys()
        while children := {pid for pid, each in self.processes.items() if each.parent in family} - family:
            family |= children
        return sum(self.processes[pid].ticks for pid in family)


def playbook_process(root: Path = Path("/")) -> int | None:
    """The Ansible that started this process, if it runs on this machine. A detached worker can no longer tell."""
    found, pid = None, os.getpid()
    while pid and (process := _process(root / f"proc/{pid}")):
        if any(Path(word).name == "ansible-playbook" for word in read(root / f"proc/{pid}/cmdline").split("\0")[:3]):
            found = pid
        pid = process.parent
    return found


class Meter:
    """Measures from when it is made. `ours` are the processes whose work, with their descendants', is the run's."""

    def __init__(self, placements: Sequence[Placement], ours: Sequence[int], root: Path = Path("/")) -> None:
        self._servers = {place.pid: set(place.cpus) for place in placements if place.pid and place.cpus}
        self._ours, self._root = ours, root
        self._start = self._read()

    def other_work(self, placement: Placement) -> float | None:
        """A share of its CPUs' time so far. None for an instance that was not identified, or has restarted."""
        start, now = self._start, self._read()
        cpus, everywhere = set(placement.cpus), now.total.keys() & start.total.keys()
        if placement.pid not in self._servers.keys() & now.processes.keys() or not cpus <= everywhere:
            return None
        total = sum(now.total[cpu] - start.total[cpu] for cpu in cpus)
        if total < _FEWEST_TICKS * len(cpus):
            return None
        served = {pid: max(now.ticks_under([pid]) - start.ticks_under([pid]), 0) for pid in self._servers}

        def beside_ollama(among: set[int]) -> float:
            ollama = sum(served[pid] * len(own & among) / len(own) for pid, own in self._servers.items())
            return max(sum(now.busy[cpu] - start.busy[cpu] for cpu in among) - ollama, 0)

        # The kernel does not say where our own processes ran, so they are taken to be spread as the rest is.
        ours = max(now.ticks_under(self._ours) - start.ticks_under(self._ours), 0)
        not_ours = max(1 - ours / (beside_ollama(everywhere) or 1), 0)
        return round(min(beside_ollama(cpus) * not_ours / total, 1), 2)

    def _read(self) -> _Reading:
        reading = _Reading({}, {}, {})
        if not self._servers:
            return reading
        for cpu, line in re.findall(r"^cpu(\d+) ([\d ]+)$", read(self._root / "proc/stat"), re.MULTILINE):
            ticks = list(map(int, line.split()))[:8]  # time that a hypervisor took is the last, and counts as busy
            reading.total[int(cpu)], reading.busy[int(cpu)] = sum(ticks), sum(ticks) - sum(ticks[3:5])
        for folder in self._root.glob("proc/[0-9]*"):
            if process := _process(folder):
                # A server that we started ourselves is still not a part of us.
                is_server = int(folder.name) in self._servers
                reading.processes[int(folder.name)] = process._replace(parent=0) if is_server else process
        return reading


def _process(folder: Path) -> _Process | None:
    fields = read(folder / "stat").rpartition(")")[2].split()
    return _Process(int(fields[_PARENT]), sum(map(int, fields[_TIMES]))) if len(fields) >= _TIMES.stop else None
