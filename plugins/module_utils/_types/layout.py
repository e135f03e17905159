"""The slots, and the instance that serves each."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Protocol, TypeVar

EMPTY = "none"
NODES = {"general": 1, "coding": 0}  # an instance's role, and the NUMA node that it runs on


class Slot(NamedTuple):
    number: int
    key: str  # in model_selection.json
    category: str  # of the tasks that decide it
    instance: str  # the role of the one that serves it
    rotates: bool
    priority: int  # slots are filled and warmed from the lowest on

    @property
    def role(self) -> str:
        return f"{self.category.capitalize()} ({'rotate' if self.rotates else 'locked'})"


# In the order in which tables list them.
SLOTS = (
    Slot(1, "slot1_general", "general", "general", False, 1),
    Slot(2, "slot2_general", "general", "general", False, 3),
    Slot(5, "slot5_general_rotate", "general", "general", True, 5),
    Slot(3, "slot3_coding", "coding", "coding", False, 2),
    Slot(4, "slot4_coding", "coding", "coding", False, 4),
    Slot(6, "slot6_coding_rotate", "coding", "coding", True, 6),
)
BY_PRIORITY = tuple(sorted(SLOTS, key=lambda slot: slot.priority))


class _HasRole(Protocol):
    @property
    def role(self) -> str: ...


T = TypeVar("T", bound=_HasRole)


def instance_of(slot: Slot, instances: Sequence[T]) -> T:
    """The one that serves the slot. A host's only instance serves them all."""
    return next((instance for instance in instances if instance.role == slot.instance), instances[0])
