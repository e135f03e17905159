"""The aliases through which slots are served: the user's, and ours for a thread count."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from .._errors import InputError
from .._servers.names import OWN_NAMESPACE, is_own_alias, normalize
from .._types.settings import AliasEntry
from .models import InstalledModel
from .server import ManagedServer
from .slots import SlotState


@dataclass(frozen=True)
class Alias:
    name: str
    base: InstalledModel
    slot: SlotState | None  # None for an alias of a model that holds no slot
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
    """The first alias of a slot is the one that serves it. `models` has those of the slots and of the entries."""
    filled = [slot for slot in slots if slot.model]
    aliases = []
    for entry in entries:
        if entry.model:
            base = models[entry.model]
            slot = next((slot for slot in filled if slot.weights == base.weights), None)
        elif slot := next((slot for slot in filled if slot.number == entry.slot), None):
            base = models[slot]
        else:
            continue
        num_thread = threads[slot.url] if slot else None
        aliases.append(
            Alias(entry.name, base, slot and (slot.shares or slot), entry.num_ctx, num_thread, entry.system or "")
        )
    return aliases + [
        Alias(f"{OWN_NAMESPACE}slot{slot.number}", models[slot], slot, num_thread=threads[slot.url])
        for slot in filled
        if threads[slot.url] and not slot.shares and all(alias.slot is not slot for alias in aliases)
    ]


def refuse_to_overwrite(name: str, server: ManagedServer, known_aliases: Collection[str]) -> None:
    """Raise unless the name is free or an alias. A pulled model may name a parent too, but none that is here."""
    existing = server.find(name)
    if existing is None or existing.shown is None or is_own_alias(name):
        return
    parent = existing.shown.details.parent_model
    is_alias = parent and (normalize(parent) in server.installed() or normalize(name) in map(normalize, known_aliases))
    if not is_alias or re.search(r"^ADAPTER ", existing.shown.modelfile, re.MULTILINE):
        raise InputError(
            f"models_aliases: {name} is an installed model and not an alias, so it is left alone. "
            f"Choose another name, or remove it with `ollama rm {name}`."
        )


def ensure_alias(alias: Alias, server: ManagedServer, everywhere: Sequence[ManagedServer]) -> None:
    existing = server.find(alias.name)
    if not (existing and existing.behaviour == alias.model.behaviour):
        _release(alias.name, everywhere)
        server.create(alias.model, alias.base, alias.parameters)


def remove_stale_aliases(wanted: Sequence[Alias], servers: Sequence[ManagedServer]) -> None:
    keep = {normalize(alias.name) for alias in wanted}
    for server in servers:
        for name in sorted(filter(is_own_alias, server.installed().keys() - keep)):
            if stale := server.find(name):
                _release(name, servers)
                server.delete(stale.name)


def _release(name: str, servers: Sequence[ManagedServer]) -> None:
    """Unload what was loaded under a name that is about to change: afterwards nothing could tell or unload it."""
    for server in servers:
        for runner in server.runners():
            if normalize(runner.name) == normalize(name):
                server.unload(runner)
