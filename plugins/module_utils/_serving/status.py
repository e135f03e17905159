"""How the slots stand now, found without any request that could load, unload or pin a model."""

from __future__ import annotations

import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from .._engine.job import Job
from .._errors import SlotbenchError, Stopped
from .._servers.messages import FOREVER, Installed, Loaded
from .._servers.names import normalize
from .._servers.ollama import OllamaClient
from .._types.serving import (
    COLD,
    EXPIRING,
    NAME_LOST,
    OTHER_OPTIONS,
    WARM,
    InstancePlan,
    InstanceStatus,
    PlannedSlot,
    Resident,
    SlotStatus,
)
from .server import ManagedServer

_PATIENCE_SECONDS = 10


def read_status(instances: Sequence[InstancePlan], api_key: str | None = None) -> list[InstanceStatus]:
    """An instance that does not answer soon has only cold slots."""
    job = Job()
    servers = [ManagedServer(OllamaClient(instance.url, api_key), job, 0) for instance in instances]
    watchdog = threading.Timer(_PATIENCE_SECONDS, job.cancel)
    watchdog.start()
    try:
        with ThreadPoolExecutor() as pool:
            return list(pool.map(_reach, instances, servers))
    finally:
        watchdog.cancel()


def examine(instance: InstancePlan, server: ManagedServer) -> InstanceStatus:
    """/api/show is slow, so it is asked only about digests that the plan does not know."""
    resident, installed = server.client.resident(), server.installed()
    known = {digest: slot.weights for slot in instance.slots for digest in slot.digests.values()}

    def weights_of(entry: Loaded) -> str | None:
        return known.get(entry.digest) or server.identify([entry])[0].weights

    weights = {entry: weights_of(entry) for entry in resident}
    slots, strangers = [], dict.fromkeys(resident)
    for slot in instance.slots:
        entry = next((entry for entry in resident if weights[entry] == slot.weights), None)
        state, note = _state(slot, entry, server)
        if not is_intact(slot, slot.name, installed, server):
            state, note = NAME_LOST if state == WARM else state, f"{slot.name} has been removed or replaced"
        slots.append(
            SlotStatus(
                slot.slot, instance.url, slot.model, slot.name, state, _resident(entry, slot) if entry else None, note
            )
        )
        if entry:
            strangers.pop(entry, None)
    return InstanceStatus(instance.url, slots, [_resident(entry) for entry in strangers])


def is_intact(slot: PlannedSlot, name: str, installed: Mapping[str, Installed], server: ManagedServer) -> bool:
    """Whether a name of the slot still leads to its runner."""
    entry = installed.get(normalize(name))
    if entry is None or entry.digest == slot.digests.get(name):
        return entry is not None
    model = server.find(name) if name == slot.name else None
    return model is not None and model.weights == slot.weights


def _reach(instance: InstancePlan, server: ManagedServer) -> InstanceStatus:
    try:
        server.client.ping()
        return examine(instance, server)
    except SlotbenchError as error:
        slots = [SlotStatus(slot.slot, instance.url, slot.model, slot.name, COLD) for slot in instance.slots]
        return InstanceStatus(instance.url, slots, error="timed out" if isinstance(error, Stopped) else str(error))


def _state(slot: PlannedSlot, entry: Loaded | None, server: ManagedServer) -> tuple[str, str]:
    if entry is None:
        return COLD, "" if slot.kept else "04_models.yml could not load it"
    context = _resident(entry, slot).context
    if context and slot.context and context != slot.context:
        return OTHER_OPTIONS, f"it is loaded with a context of {context} instead of {slot.context}"
    if entry.digest not in slot.digests.values():
        served = server.find(slot.name)
        if served and not server.identify([entry])[0].serves(served, slot.context):
            return OTHER_OPTIONS, f"it was loaded as {entry.name}, which has other options than {slot.name}"
    return WARM if entry.keep_alive_left() == FOREVER else EXPIRING, ""


def _resident(entry: Loaded, slot: PlannedSlot | None = None) -> Resident:
    """Older servers list the context that was asked for, even above the trained one."""
    context, left = entry.context_length, entry.keep_alive_left()
    if context and slot and slot.trained_context:
        context = min(context, slot.trained_context)
    return Resident(entry.name, context, None if left == FOREVER else round(left))
