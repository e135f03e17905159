"""The aliases to be made: each slot's lasting name, and the user's."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from .._types.settings import AliasEntry
from .models import InstalledModel
from .slots import SlotState, lasting_name


@dataclass(frozen=True)
class Alias:
    name: str
    base: InstalledModel
    slot: SlotState | None  # that it follows from model to model
    num_ctx: int | None = None
    num_thread: int | None = None
    system: str = ""

    @property
    def parameters(self) -> dict[str, int]:
        given = {"num_ctx": self.num_ctx, "num_thread": self.num_thread}
        return {key: value for key, value in given.items() if value}

    @property
    def model(self) -> InstalledModel:
        """What Ollama makes of it."""
        parameters = {**self.base.parameters, **{key: [value] for key, value in self.parameters.items()}}
        return replace(self.base, name=self.name, parameters=parameters, system=self.system or self.base.system)


def plan_aliases(
    entries: Sequence[AliasEntry],
    slots: Sequence[SlotState],
    models: Mapping[SlotState | str, InstalledModel],
    threads: Mapping[str, int | None],
) -> list[Alias]:
    """All names of one runner get its load options, or a call would reload it. `models` has every base."""
    filled = {slot.number: slot for slot in slots if slot.number and slot.model}

    def slot_of(entry: AliasEntry) -> SlotState | None:
        if entry.model:
            return next((slot for slot in filled.values() if slot.weights == models[entry.model].weights), None)
        return filled.get(entry.slot or 0)

    def context_of(slot: SlotState) -> int | None:
        """The first alias's, or more where a need asks for more."""
        together = [other for other in filled.values() if (other.shares or other) is (slot.shares or slot)]
        first = next((entry.num_ctx for entry in entries if slot_of(entry) in together), None)
        needed = models[slot].clamp(max(other.needed_context or 0 for other in together))
        return max(first or 0, needed) or None

    aliases = []
    for entry in entries:
        slot, system = slot_of(entry), entry.system or ""
        options = (entry.num_ctx or context_of(slot), threads[slot.url]) if slot else (entry.num_ctx, None)
        if entry.model:
            aliases.append(Alias(entry.name, models[entry.model], None, *options, system))
        elif slot:
            aliases.append(Alias(entry.name, models[slot], slot, *options, system))
    return aliases + [
        Alias(lasting_name(number), models[slot], slot, context_of(slot), threads[slot.url])
        for number, slot in filled.items()
    ]
