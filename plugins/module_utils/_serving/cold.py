"""What an instance turned out to have no room for, so that no later run evicts a slot by trying it again."""

from __future__ import annotations

import hashlib
import threading
from collections.abc import Sequence
from pathlib import Path

from .._engine.instances import Instance
from .._types import stored
from .._types.serving import COLD, ColdModels, ColdSlots
from .server import ManagedServer
from .slots import SlotState, undecided

_FILE_LOCK = threading.Lock()


class ColdRecord:
    """It holds until the instance restarts, or its memory, its `limit` or its slots change."""

    def __init__(self, state_dir: Path, instance: Instance, slots: Sequence[SlotState], limit: int | None) -> None:
        self._path, self._url, self._slots = state_dir / "cold_slots.json", instance.url, slots
        facts = (
            instance.placement.process,
            instance.memory_gb,
            limit,
            [(slot.weights, slot.memory_gb) for slot in slots],
        )
        self._situation = hashlib.sha256(repr(facts).encode()).hexdigest()[:16]

    def apply(self, server: ManagedServer) -> bool:
        """Leave those models cold, provided that all the others are loaded. Whether it did."""
        known = self._read().by_url.get(self._url)
        if not known or known.situation != self._situation:
            return False
        wanted = undecided(self._slots)
        if not all(server.runner(slot.weights) for slot in wanted if slot.weights not in known.notes):
            return False
        for slot in wanted:
            if slot.weights in known.notes:
                slot.settle(COLD, known.notes[slot.weights])
        return True

    def save(self, cold: Sequence[SlotState]) -> None:
        with _FILE_LOCK:
            record = self._read()
            record.by_url[self._url] = ColdModels(self._situation, {slot.weights: slot.note for slot in cold})
            stored.write(self._path, record)

    def _read(self) -> ColdSlots:
        return stored.recall(ColdSlots, self._path) or ColdSlots()
