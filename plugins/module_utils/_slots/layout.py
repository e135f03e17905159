"""The six slots."""

from __future__ import annotations

from typing import NamedTuple

EMPTY = "none"
NODES = {"general": 1, "coding": 0}


class Slot(NamedTuple):
    number: int
    category: str
    rotates: bool

    @property
    def key(self) -> str:
        """Its key in model_selection.json."""
        return f"slot{self.number}_{self.category}" + ("_rotate" if self.rotates else "")

    @property
    def role(self) -> str:
        return f"{self.category.capitalize()} ({'rotate' if self.rotates else 'locked'})"


# As tables list them: node by node.
SLOTS = (
    Slot(1, "general", False),
    Slot(2, "general", False),
    Slot(5, "general", True),
    Slot(3, "coding", False),
    Slot(4, "coding", False),
    Slot(6, "coding", True),
)
# As they are filled and warmed: 1, 3, 2, 4, 5, 6.
BY_PRIORITY = tuple(slot for pair in zip(SLOTS[:3], SLOTS[3:]) for slot in pair)
