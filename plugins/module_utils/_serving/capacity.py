"""Whether an instance can hold one more model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from .._types.serving import Capacity
from .models import Runner


def has_place(capacity: Capacity, runners: Sequence[Runner]) -> bool:
    return len(runners) < capacity.max_loaded


def has_memory(capacity: Capacity, runners: Sequence[Runner], needed_gb: float, slots_gb: Mapping[str, float]) -> bool:
    """Slots count with the figures by which they were admitted, given by weights, and other runners with Ollama's."""
    taken_gb = sum(slots_gb.get(runner.weights or "", runner.size_gb) for runner in runners)
    return capacity.memory_gb is None or round(taken_gb + needed_gb, 6) <= capacity.memory_gb
