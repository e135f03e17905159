"""What serving keeps on the host, and what it reports."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Optional

from .codec import Json
from .stored import Stored

WARM = "warm"
COLD = "cold"
EXPIRING = "expiring"
OTHER_OPTIONS = "other options"
NAME_LOST = "name lost"
FAILED = "failed"
UNFILLED = "empty"


def title(slot: Optional[int], model: str) -> str:
    """How a sentence starts that is about a slot or, with no number, an entry of models_also_warm."""
    return f"Slot {slot}" if slot else f"{model} of models_also_warm"


@dataclass
class Capacity:
    memory_gb: Optional[float]
    max_loaded: int


@dataclass
class PlannedSlot:
    slot: Optional[int]  # None for an entry of models_also_warm
    model: str
    name: str  # what clients call
    weights: str
    memory_gb: float = 0
    digests: dict[str, str] = field(default_factory=dict)  # of the names that share its runner; the first loads it
    context: Optional[int] = None
    trained_context: Optional[int] = None
    kept: bool = True  # false where it has no room or does not load


@dataclass
class InstancePlan:
    url: str
    capacity: Capacity
    slots: list[PlannedSlot]
    uses_host_memory: bool = False


@dataclass
class WarmPlan(Stored):
    """What 04_models.yml served: the keep-warm timer maintains it, and status.yml compares with it."""

    format_version: int = field(default=2, init=False)
    timeout: float  # of a load
    instances: list[InstancePlan]
    aliases: dict[str, str] = field(default_factory=dict)  # the weights of each that was made for models_aliases
    metrics_file: Optional[str] = None

    @property
    def slots(self) -> list[PlannedSlot]:
        return [slot for instance in self.instances for slot in instance.slots]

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
class ColdModels:
    situation: str  # a hash of the instance's process and memory, and of what it was to hold
    notes: dict[str, str]  # by weights


@dataclass
class ColdSlots(Stored):
    """What each instance turned out to have no room for."""

    format_version: int = field(default=2, init=False)
    by_url: dict[str, ColdModels] = field(default_factory=dict)

    @classmethod
    def migrate(cls, data: Json, version: int) -> Json:
        """Version 1 rests on another way of counting memory, so its situation never comes again."""
        return {}


@dataclass
class SlotReport:
    """A slot, or an entry of models_also_warm, after 04_models.yml."""

    slot: Optional[int]
    url: str
    model: str
    name: str
    state: str
    note: str = ""
    other_names: list[str] = field(default_factory=list)  # that reach it without a reload
    context: Optional[int] = None
    capabilities: list[str] = field(default_factory=list)
    thinking_off: bool = False  # it was measured so
    kept: bool = True


@dataclass
class Served:
    """The result of a run of ollama_slots."""

    changed: bool
    slots: list[SlotReport]
    also_warm: list[SlotReport]
    notes: list[str]
    failure: str
    is_applied: bool  # false where the run was refused or broke off before any load


@dataclass
class Resident:
    name: str
    context: Optional[int]
    expires_in_s: Optional[float]  # None for never


@dataclass
class SlotStatus:
    slot: Optional[int]
    url: str
    model: str
    name: str
    state: str
    resident: Optional[Resident] = None
    note: str = ""


@dataclass
class InstanceStatus:
    url: str
    slots: list[SlotStatus]
    strangers: list[Resident] = field(default_factory=list)
    error: str = ""  # why it could not be asked
