"""A slot as it is served: what the selection puts there, whether it fits, and how it ends up."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from .._engine.instances import Instance
from .._servers.names import OWN_NAMESPACE
from .._types.layout import BY_PRIORITY, EMPTY, instance_of
from .._types.selection import Selection
from .._types.serving import COLD, UNFILLED, WARM, PlannedSlot, SlotReport, title
from .._types.settings import Settings
from .models import InstalledModel


def lasting_name(number: int) -> str:
    return f"{OWN_NAMESPACE}slot{number}"


@dataclass(eq=False)
class SlotState:
    number: int | None  # None for an entry of models_also_warm
    url: str
    model: str = ""  # as selected; empty for a slot that reads "none"
    needed_context: int | None = None
    weights: str = ""
    served: InstalledModel | None = None  # what clients call: the lasting name, once that is planned
    digests: dict[str, str] = field(default_factory=dict)  # as in PlannedSlot
    memory_gb: float = 0
    context: int | None = None  # that it really has
    thinking_off: bool = False
    state: str = ""  # empty while it is undecided
    note: str = ""
    will_not_load: bool = False  # the fault lies with this model, so the slot's former one is put back
    replaced_fault: str = ""  # once it has been put back: what was wrong with the selected one
    shares: SlotState | None = None  # another slot of the instance with the same weights, and so the same runner

    @property
    def title(self) -> str:
        return title(self.number, self.model)

    @property
    def name(self) -> str:
        return self.served.name if self.served else self.model

    @property
    def load_name(self) -> str:
        """The name that `ollama ps` is to show."""
        return next(iter(self.digests), self.name)

    @property
    def fault(self) -> str:
        where = f"({self.model} on {self.url})" if self.number else f"(on {self.url})"
        return f"{self.title} {where}: {self.note}."

    @property
    def is_kept(self) -> bool:
        """Whether the timer and the clients may load it. One that a passing fault left cold stays among them."""
        host = self.shares or self
        return host.state not in (COLD, UNFILLED) and not host.will_not_load

    def settle(self, state: str, note: str = "", will_not_load: bool = False) -> None:
        self.state, self.note, self.will_not_load = state, note, will_not_load

    def plan(self) -> PlannedSlot:
        host, trained = self.shares or self, self.served and self.served.trained_context
        return PlannedSlot(
            self.number,
            self.model,
            self.name,
            self.weights,
            host.memory_gb,
            self.digests,
            host.context,
            trained or None,
            self.is_kept,
        )

    def report(self) -> SlotReport:
        host = self.shares or self
        return SlotReport(
            self.number,
            self.url,
            self.model or EMPTY,
            self.name,
            host.state,
            f"shares the model of slot {host.number}" if self.shares and host.number else self.note,
            [name for name in self.digests if name != self.name],
            host.context,
            self.served.capabilities if self.served else [],
            self.thinking_off,
            self.is_kept,
        )


def assign_slots(selection: Selection, settings: Settings, instances: Sequence[Instance]) -> list[SlotState]:
    """The six and then models_also_warm, in the order in which they are warmed."""
    decided = {decision.slot: decision.context for decision in selection.decisions}
    slots = []
    for slot in BY_PRIORITY:
        url = instance_of(slot, instances).url
        model = settings.pin(slot.number) or selection.holder(slot.key)
        context = max(decided.get(slot.number) or 0, settings.need(slot.category).served_context or 0) or None
        unfilled = model.lower() == EMPTY
        slots.append(
            SlotState(slot.number, url, state=UNFILLED) if unfilled else SlotState(slot.number, url, model, context)
        )
    urls = {instance.role: instance.url for instance in instances}
    return slots + [
        SlotState(None, urls.get(entry.instance, instances[0].url), entry.model) for entry in settings.models_also_warm
    ]


def undecided(slots: Sequence[SlotState]) -> list[SlotState]:
    """Those that still want a runner of their own."""
    return [slot for slot in slots if not (slot.state or slot.shares)]


def share_runner(slot: SlotState, slots: Sequence[SlotState]) -> None:
    """Let `slot` use the runner of another that has its weights on its instance."""
    hosts = (other for other in slots if other is not slot and not other.shares and other.state in ("", WARM))
    slot.shares = next((other for other in hosts if (other.url, other.weights) == (slot.url, slot.weights)), None)


def refuse_beyond_memory(slots: Sequence[SlotState], memory_gb: float | None, is_only_instance: bool) -> None:
    """Leave cold what the memory of one instance cannot hold, so that it is never loaded.

    A host's only instance is not expected to hold all: it fills up in order, and the rest is no fault.
    """
    if memory_gb is None:
        return
    asked_gb = taken_gb = 0.0
    full = False
    for slot in undecided(slots):
        asked_gb += slot.memory_gb
        if not full and round(taken_gb + slot.memory_gb, 6) <= memory_gb:
            taken_gb += slot.memory_gb
            continue
        is_expected = is_only_instance and slot.memory_gb <= memory_gb
        full = full or is_expected
        slot.settle(
            COLD,
            f"needs {slot.memory_gb:.1f} GB, and the slots before it take {taken_gb:.1f} of {memory_gb:.1f} GB; "
            f"ollama_instance_memory_gb={math.ceil(asked_gb)} would make room, if the host has that much",
            will_not_load=not is_expected,
        )
