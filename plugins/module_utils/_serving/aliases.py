"""The aliases through which slots are served: the user's, and ours for a thread count."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from .._errors import InputError
from .._servers.names import OWN_NAMESPACE, is_own_alias, normalize
from .._types.settings import AliasEntry
from .models import Model
from .seats import Seat
from .station import Station


@dataclass(frozen=True)
class Alias:
    name: str
    base: Model
    seat: Seat | None  # None for an alias of a model that holds no slot
    num_ctx: int | None = None
    num_thread: int | None = None
    system: str = ""

    @property
    def parameters(self) -> dict[str, int]:
        given = {"num_ctx": self.num_ctx, "num_thread": self.num_thread}
        return {key: value for key, value in given.items() if value}

    @property
    def model(self) -> Model:
        """What Ollama makes of it."""
        parameters = {**self.base.parameters, **{key: [value] for key, value in self.parameters.items()}}
        return replace(self.base, name=self.name, parameters=parameters, system=self.system or self.base.system)


def plan_aliases(
    entries: Sequence[AliasEntry],
    seats: Sequence[Seat],
    models: Mapping[Seat | str, Model],
    threads: Mapping[str, int | None],
) -> list[Alias]:
    """The first alias of a seat is the one that serves it. `models` has those of the seats and of the entries."""
    filled = [seat for seat in seats if seat.model]
    aliases = []
    for entry in entries:
        if entry.model:
            base = models[entry.model]
            seat = next((seat for seat in filled if seat.weights == base.weights), None)
        elif seat := next((seat for seat in filled if seat.slot == entry.slot), None):
            base = models[seat]
        else:
            continue
        num_thread = threads[seat.url] if seat else None
        aliases.append(
            Alias(entry.name, base, seat and (seat.shares or seat), entry.num_ctx, num_thread, entry.system or "")
        )
    return aliases + [
        Alias(f"{OWN_NAMESPACE}slot{seat.slot}", models[seat], seat, num_thread=threads[seat.url])
        for seat in filled
        if threads[seat.url] and not seat.shares and all(alias.seat is not seat for alias in aliases)
    ]


def refuse_to_overwrite(name: str, station: Station, known_aliases: Collection[str]) -> None:
    """Raise unless the name is free or an alias. A pulled model may name a parent too, but none that is here."""
    existing = station.find(name)
    if existing is None or existing.shown is None or is_own_alias(name):
        return
    parent = existing.shown.details.parent_model
    is_alias = parent and (normalize(parent) in station.installed() or normalize(name) in map(normalize, known_aliases))
    if not is_alias or re.search(r"^ADAPTER ", existing.shown.modelfile, re.MULTILINE):
        raise InputError(
            f"models_aliases: {name} is an installed model and not an alias, so it is left alone. "
            f"Choose another name, or remove it with `ollama rm {name}`."
        )


def ensure_alias(alias: Alias, station: Station, everywhere: Sequence[Station]) -> None:
    existing = station.find(alias.name)
    if not (existing and existing.behaviour == alias.model.behaviour):
        _release(alias.name, everywhere)
        station.create(alias.model, alias.base, alias.parameters)


def remove_stale_aliases(wanted: Sequence[Alias], stations: Sequence[Station]) -> None:
    keep = {normalize(alias.name) for alias in wanted}
    for station in stations:
        for name in sorted(filter(is_own_alias, station.installed().keys() - keep)):
            if stale := station.find(name):
                _release(name, stations)
                station.delete(stale.name)


def _release(name: str, stations: Sequence[Station]) -> None:
    """Unload what was loaded under a name that is about to change: afterwards nothing could tell or unload it."""
    for station in stations:
        for runner in station.runners():
            if normalize(runner.name) == normalize(name):
                station.unload(runner)
