"""What the timer runs: load cold slots into free room, take expiries off, revive dead runners, write the metrics."""

from __future__ import annotations

import argparse
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .._engine.job import Job
from .._engine.lock import RunLock, is_in_use
from .._errors import SlotbenchError, Stopped
from .._host.kernel import kilobytes
from .._servers.messages import FOREVER
from .._servers.ollama import OllamaClient
from .._text import printable
from .._types import stored
from .._types.serving import COLD, EXPIRING, OTHER_OPTIONS, InstancePlan, PlannedSlot, WarmPlan, title
from .capacity import has_memory, has_place
from .metrics import LOADED, PINNED, REVIVED, Repair, write_metrics
from .server import ManagedServer
from .status import examine, is_intact, read_status

_LOCK_NAME = Path("/slotbench-keep-warm")  # stands in for a state folder; nothing is written there
_DEEDS = {
    LOADED: "was cold, and is loaded again",
    PINNED: "had an expiry, and now has none",
    REVIVED: "had died, and is loaded again",
}


def keep_warm(plan: WarmPlan, job: Job) -> None:
    """One round. The metrics are written also while a playbook has the instances."""
    repairs = _repair_all(plan, job)
    if plan.metrics_file:
        try:
            write_metrics(Path(plan.metrics_file), read_status(plan.instances), repairs)
        except SlotbenchError as error:
            job.say(str(error))


def _repair_all(plan: WarmPlan, job: Job) -> list[Repair]:
    """It holds the run lock, and breaks off as soon as a playbook asks for that."""
    urls = [instance.url for instance in plan.instances]
    if any(map(is_in_use, urls)):
        return []
    servers = [ManagedServer(OllamaClient(url), job, plan.timeout, plan.slots) for url in urls]

    def give_way() -> int:
        job.cancel()
        return 0  # a heartbeat that stands still has the playbook wait for the lock instead of giving up

    try:
        lock = RunLock(urls, _LOCK_NAME)
    except SlotbenchError:
        return []
    try:
        lock.announce(give_way)
        with ThreadPoolExecutor() as pool:
            return [repair for made in pool.map(_repair_instance, plan.instances, servers) for repair in made]
    finally:
        lock.release()


def _repair_instance(instance: InstancePlan, server: ManagedServer) -> list[Repair]:
    repairs: list[Repair] = []
    try:
        server.client.ping()
    except SlotbenchError as error:
        server.job.say(f"{instance.url} does not answer ({error})")
        return repairs
    for slot in (slot for slot in instance.slots if slot.kept):
        try:
            if kind := _repair(slot, instance, server):
                repairs.append(Repair(instance.url, slot.name, kind))
                server.job.say(f"{title(slot.slot, slot.model)} on {instance.url} {_DEEDS[kind]}")
        except Stopped:
            server.job.say(f"Left {instance.url} to a playbook that has started")
            break
        except SlotbenchError as error:
            server.job.say(f"{title(slot.slot, slot.model)} on {instance.url} is not warm: {error}")
    return repairs


def _repair(slot: PlannedSlot, instance: InstancePlan, server: ManagedServer) -> str | None:
    """The kind of repair that it took. A request without a prompt takes no turn at a runner, so no client waits."""
    installed = server.installed()
    name = next((name for name in slot.digests or [slot.name] if is_intact(slot, name, installed, server)), None)
    if name is None:
        raise SlotbenchError(f"{slot.name} has been removed or replaced; run 04_models.yml")

    def state() -> str:
        return examine(instance, server).slots[instance.slots.index(slot)].state

    before = state()
    if before == OTHER_OPTIONS:
        raise SlotbenchError("a client has loaded it with other options, and a reload would hold that client up")
    if before == COLD and not _has_room(slot, instance, server):
        raise SlotbenchError("there is no room for it at present")
    if before not in (COLD, EXPIRING):
        # A live runner stays as it is. Ollama replaces a dead one, and gives the new one its default expiry.
        server.client.load(name, {}, server.timeout)
        if state() != EXPIRING:
            return None
    server.client.load(name, {}, server.timeout, FOREVER)
    return {COLD: LOADED, EXPIRING: PINNED}.get(before, REVIVED)


def _has_room(slot: PlannedSlot, instance: InstancePlan, server: ManagedServer) -> bool:
    runners, slots_gb = server.runners(), {other.weights: other.memory_gb for other in instance.slots}
    fits = has_place(instance.capacity, runners) and has_memory(instance.capacity, runners, slot.memory_gb, slots_gb)
    return fits and not (instance.uses_host_memory and slot.memory_gb > _available_gb())


def _available_gb() -> float:
    """Ollama evicts when the host is short of memory, whatever took it."""
    return kilobytes(Path("/proc/meminfo"), "MemAvailable") * 1024 / 1e9 or float("inf")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plan", type=argparse.FileType(), help="the file that 04_models.yml wrote, or - for stdin")
    job = Job()
    try:
        keep_warm(stored.load(WarmPlan, json.load(parser.parse_args().plan), "The plan"), job)
    except (SlotbenchError, ValueError) as error:
        raise SystemExit(f"{error} Run 04_models.yml with -K.") from error
    for event in job.events:
        print(printable(event["say"]))  # pylint: disable=ansible-bad-function
