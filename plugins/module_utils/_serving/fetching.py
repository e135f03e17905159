"""Getting the models of the slots and of the aliases, before anything is unloaded."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from .._errors import InputError, SlotbenchError
from .._servers.http import ServerError
from .._servers.names import is_own_alias, normalize
from .._types.serving import FAILED
from .._types.settings import AliasEntry
from .models import InstalledModel
from .server import ManagedServer
from .slots import SlotState, share_runner, undecided


def fetch_models(
    slots: Sequence[SlotState], entries: Sequence[AliasEntry], servers: Mapping[str, ManagedServer]
) -> dict[SlotState | str, InstalledModel]:
    """The model of each slot, and each that an entry names."""
    first = next(iter(servers.values()))
    aliases = {normalize(entry.name) for entry in entries}

    def fetch(name: str, server: ManagedServer, must_generate: bool) -> InstalledModel:
        if is_own_alias(name) or normalize(name) in aliases:
            raise InputError("that is an alias which this playbook makes; name the model behind it")
        model = _pulled(name, server, first)
        if must_generate and model.shown and "completion" not in model.capabilities:
            raise InputError("it cannot generate text")
        return model

    models: dict[SlotState | str, InstalledModel] = {}
    for slot in undecided(slots):
        try:
            models[slot] = slot.served = fetch(slot.model, servers[slot.url], must_generate=bool(slot.number))
        except SlotbenchError as error:
            slot.settle(FAILED, str(error))
            continue
        slot.weights = models[slot].weights
        share_runner(slot, slots)
    if faults := [slot.fault for slot in slots if slot.state == FAILED]:
        raise SlotbenchError(f"{' '.join(faults)} Nothing was loaded or unloaded.")
    for name in filter(None, (entry.model for entry in entries)):
        in_slots = (models[slot] for slot in slots if slot.model and normalize(slot.model) == normalize(name))
        try:
            models[name] = next(in_slots, None) or fetch(name, first, must_generate=True)
        except SlotbenchError as error:
            raise SlotbenchError(f"models_aliases names {name}: {error}.") from error
    return models


def _pulled(name: str, server: ManagedServer, first: ManagedServer) -> InstalledModel:
    """The model, pulled if it is missing. A shared store is written through the first instance alone."""
    for source in dict.fromkeys((first, server)):
        if not server.find(name) and source.installed().keys() == server.installed().keys():
            try:
                source.pull(name)
            except ServerError as error:
                raise SlotbenchError(f"it is not installed, and the pull failed ({error})") from error
    model = server.find(name)
    if model is None:
        raise SlotbenchError(f"{server.url} does not list it after the pull")
    return model
