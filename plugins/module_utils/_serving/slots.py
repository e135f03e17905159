"""A slot as it is served: what the selection puts there, whether it fits, and how it ends up."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .._engine.instances import Instance
from .._types.layout import BY_PRIORITY, EMPTY, instance_of
from .._types.selection import Selection
from .._types.settings import Settings

WARM = "warm"
COLD = "cold"  # there is no room for it
FAILED = "failed"
UNFILLED = "empty"


@dataclass(eq=False)
class SlotState:
    number: int
    url: str
    model: str = ""  # as selected; empty for a slot that reads "none"
    name: str = ""  # what clients call: the model, or an alias of it
    weights: str = ""
    memory_gb: float = 0
    state: str = ""  # empty while it is undecided
    note: str = ""
    shares: SlotState | None = None  # an earlier slot of the instance with the same weights, and so the same runner

    def settle(self, state: str, note: str = "") -> None:
        self.state, self.note = state, note

    def describe(self) -> dict[str, Any]:
        host = self.shares or self
        return {
            "slot": self.number,
            "url": self.url,
            "model": self.model or EMPTY,
            "name": host.name,
            "state": host.state,
            "note": f"shares the model of slot {host.number}" if self.shares else self.note,
        }


def assign_slots(selection: Selection, settings: Settings, instances: Sequence[Instance]) -> list[SlotState]:
    """The six, in the order in which they are warmed."""
    slots = []
    for slot in BY_PRIORITY:
        url = instance_of(slot, instances).url
        model = settings.pin(slot.number) or selection.holder(slot.key)
        unfilled = model.lower() == EMPTY
        slots.append(
            SlotState(slot.number, url, state=UNFILLED) if unfilled else SlotState(slot.number, url, model, model)
        )
    return slots


def undecided(slots: Sequence[SlotState]) -> list[SlotState]:
    """Those that still want a runner of their own."""
    return [slot for slot in slots if not (slot.state or slot.shares)]


def refuse_beyond_memory(slots: Sequence[SlotState], memory_gb: float | None, stop_when_full: bool) -> None:
    """Leave cold what the memory of one instance cannot hold, so that it is never loaded."""
    if memory_gb is None:
        return
    asked_gb = taken_gb = 0.0
    full = False
    for slot in undecided(slots):
        asked_gb += slot.memory_gb
        if not full and round(taken_gb + slot.memory_gb, 6) <= memory_gb:
            taken_gb += slot.memory_gb
            continue
        full = full or (stop_when_full and slot.memory_gb <= memory_gb)
        slot.settle(
            COLD,
            f"needs {slot.memory_gb:.1f} GB, and the slots before it take {taken_gb:.1f} of {memory_gb:.1f} GB; "
            f"ollama_instance_memory_gb={math.ceil(asked_gb)} would make room, if the host has that much",
        )
