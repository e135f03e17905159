"""Making, restoring and removing aliases, without ever overwriting a model of the user's."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence

from .._errors import InputError
from .._servers.names import OWN_NAMESPACE, is_own_alias, normalize
from .aliases import Alias
from .server import ManagedServer
from .slots import SlotState


def refuse_to_overwrite(
    name: str, server: ManagedServer, made: Mapping[str, str], aliases: Collection[str], bases: Collection[str]
) -> None:
    """Raise unless the name is free or an alias, which it stays when the model behind it is removed.

    `made` has the weights of the aliases that we made, and `aliases` and `bases` are further normalized names
    that are known to be such. A pulled model may name a parent too, but none that is known here.
    """
    existing = server.find(name)
    if existing is None or existing.shown is None:
        return
    key, parent = normalize(name), existing.shown.details.parent_model
    is_known = made.get(key) == existing.weights or key in aliases or normalize(parent) in {*server.installed(), *bases}
    if not (parent and is_known) or re.search(r"^ADAPTER ", existing.shown.modelfile, re.MULTILINE):
        raise InputError(
            f"models_aliases: {name} is an installed model and not an alias, so it is left alone. "
            f"Choose another name, or remove it with `ollama rm {name}`."
        )


class AliasStore:
    """Until `drop_copies`, it has a copy of each slot's alias that it replaced, which also keeps the weights."""

    def __init__(self, servers: Mapping[str, ManagedServer], slots: Sequence[SlotState]) -> None:
        self._servers, self._slots = servers, slots
        self._copies: dict[tuple[SlotState, str], str] = {}
        self._new: list[tuple[SlotState, str]] = []

    def ensure(self, alias: Alias) -> None:
        server = self._servers[alias.slot.url] if alias.slot else next(iter(self._servers.values()))
        existing = server.find(alias.name)
        if existing and existing.behaviour == alias.model.behaviour:
            return
        if alias.slot and existing:
            self._copies[alias.slot, alias.name] = copy = f"{OWN_NAMESPACE}previous:{len(self._copies) + 1}"
            server.copy(existing, copy)
        elif alias.slot:
            self._new.append((alias.slot, alias.name))
        self._unload_under(alias.name)
        server.create(alias.model, alias.base, alias.parameters)

    def restore(self, slot: SlotState) -> None:
        """Give the slot's aliases the content that they had."""
        server = self._servers[slot.url]
        for (owner, name), copy in self._copies.items():
            if owner is slot and (model := server.find(copy)):
                self._unload_under(name)
                server.copy(model, name)

    def new_names(self, slot: SlotState) -> list[str]:
        return [name for owner, name in self._new if owner is slot]

    def remove_stale(self, wanted: Sequence[Alias]) -> None:
        keep = {normalize(name) for name in (*(alias.name for alias in wanted), *self._copies.values())}
        for server in self._servers.values():
            for name in sorted(filter(is_own_alias, server.installed().keys() - keep)):
                self.remove(name, server)

    def drop_copies(self) -> None:
        for (slot, _name), copy in self._copies.items():
            self.remove(copy, self._servers[slot.url], quietly=True)

    def remove(self, name: str, server: ManagedServer, quietly: bool = False) -> None:
        if model := server.find(name):
            self._unload_under(name)
            server.delete(model.name, quietly)

    def _unload_under(self, name: str) -> None:
        """Unload what is known by a name that is about to change: afterwards nothing could tell or unload it."""
        for server in self._servers.values():
            in_slots = {slot.weights for slot in self._slots if slot.url == server.url}
            for runner in server.runners():
                known_as = runner.model.name if runner.model and runner.weights not in in_slots else runner.name
                if normalize(name) in (normalize(runner.name), normalize(known_as)):
                    server.unload(runner)
