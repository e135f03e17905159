"""What serving keeps on the host."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Optional

from .codec import Json
from .stored import Stored


@dataclass
class Capacity:
    memory_gb: Optional[float]
    max_loaded: int


@dataclass
class PlannedSlot:
    slot: int
    model: str
    name: str  # what clients call
    weights: str
    memory_gb: float


@dataclass
class InstancePlan:
    url: str
    capacity: Capacity
    slots: list[PlannedSlot]
    uses_host_memory: bool


@dataclass
class WarmPlan(Stored):
    """What the keep-warm timer works from."""

    format_version: int = field(default=2, init=False)
    timeout: float  # of a load
    instances: list[InstancePlan]

    @classmethod
    def migrate(cls, data: Json, version: int) -> Json:
        if version != 1:
            return super().migrate(data, version)
        old = data.get("duties")
        if not (isinstance(old, list) and all(isinstance(entry, dict) for entry in old)):
            return data
        instances = [{**entry, "capacity": entry.get("room"), "slots": entry.get("seats")} for entry in old]
        return {**data, "instances": instances}


@dataclass
class ColdSlots(Stored):
    """The slots that an instance turned out to have no room for, and why."""

    situation: list[Any]  # the instance's process and memory, and each slot's weights and size
    cold: dict[str, str]
