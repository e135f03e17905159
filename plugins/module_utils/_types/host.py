"""The machine that a run was made on."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Node:
    """A NUMA node: its online CPUs, the physical cores they make up, and its memory."""

    id: int
    cpus: tuple[int, ...]
    cores: int
    memory_gb: float


@dataclass(frozen=True)
class Host:
    """A machine, with the nodes that have CPUs in order of their ids."""

    name: str
    cpu_model: str
    memory_gb: float
    nodes: tuple[Node, ...]
    python: str = field(default="", compare=False)

    @property
    def cpus(self) -> tuple[int, ...]:
        """Every online CPU."""
        return tuple(sorted(cpu for node in self.nodes for cpu in node.cpus))

    def nodes_of(self, cpus: tuple[int, ...]) -> tuple[Node, ...]:
        """The nodes that hold any of these CPUs."""
        return tuple(node for node in self.nodes if set(node.cpus) & set(cpus))
