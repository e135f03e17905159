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
VACANT = "empty"


@dataclass(eq=False)
class Seat:
    slot: int
    url: str
    model: str = ""  # as selected; empty for a slot that reads "none"
    name: str = ""  # what clients call: the model, or an alias of it
    weights: str = ""
    memory_gb: float = 0
    state: str = ""  # empty while it is undecided
    note: str = ""
    shares: Seat | None = None  # an earlier slot of the instance with the same weights, and so the same runner

    def settle(self, state: str, note: str = "") -> None:
        self.state, self.note = state, note

    def describe(self) -> dict[str, Any]:
        host = self.shares or self
        return {
            "slot": self.slot,
            "url": self.url,
            "model": self.model or EMPTY,
            "name": host.name,
            "state": host.state,
            "note": f"shares the model of slot {host.slot}" if self.shares else self.note,
        }


def assign_seats(selection: Selection, settings: Settings, instances: Sequence[Instance]) -> list[Seat]:
    """The six, in the order in which they are warmed."""
    seats = []
    for slot in BY_PRIORITY:
        url = instance_of(slot, instances).url
        model = settings.pin(slot.number) or selection.holder(slot.key)
        vacant = model.lower() == EMPTY
        seats.append(Seat(slot.number, url, state=VACANT) if vacant else Seat(slot.number, url, model, model))
    return seats


def undecided(seats: Sequence[Seat]) -> list[Seat]:
    """Those that still want a runner of their own."""
    return [seat for seat in seats if not (seat.state or seat.shares)]


def ration_memory(seats: Sequence[Seat], memory_gb: float | None, stop_when_full: bool) -> None:
    """Leave cold what the memory of one instance cannot hold, so that it is never loaded."""
    if memory_gb is None:
        return
    asked_gb = taken_gb = 0.0
    full = False
    for seat in undecided(seats):
        asked_gb += seat.memory_gb
        if not full and round(taken_gb + seat.memory_gb, 6) <= memory_gb:
            taken_gb += seat.memory_gb
            continue
        full = full or (stop_when_full and seat.memory_gb <= memory_gb)
        seat.settle(
            COLD,
            f"needs {seat.memory_gb:.1f} GB, and the slots before it take {taken_gb:.1f} of {memory_gb:.1f} GB; "
            f"ollama_instance_memory_gb={math.ceil(asked_gb)} would make room, if the host has that much",
        )
