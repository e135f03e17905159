"""How much an instance can hold."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from .models import Runner
from .seats import Seat

DEFAULT_MAX_LOADED = 3  # Ollama's, on a CPU


@dataclass
class Room:
    memory_gb: float | None
    max_loaded: int

    def has_place(self, runners: Sequence[Runner]) -> bool:
        return len(runners) < self.max_loaded

    def has_memory(self, seat: Seat, runners: Sequence[Runner], seats: Sequence[Seat]) -> bool:
        """Slots count with the figures by which they were admitted, and other runners with Ollama's."""
        admitted = {other.weights: other.memory_gb for other in seats}
        taken_gb = sum(admitted.get(runner.weights or "", runner.size_gb) for runner in runners)
        return self.memory_gb is None or round(taken_gb + seat.memory_gb, 6) <= self.memory_gb
