"""What the timer runs: load the slots that have gone cold, into free room only."""

from __future__ import annotations

import argparse
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .._engine.job import Job
from .._engine.lock import RunLock, is_in_use
from .._errors import SlotbenchError, Stopped
from .._host.kernel import kilobytes
from .._servers.names import normalize
from .._servers.ollama import OllamaClient
from .._text import printable
from .._types import stored
from .._types.serving import InstancePlan, PlannedSlot, WarmPlan
from .capacity import has_memory, has_place
from .server import ManagedServer

_LOCK_NAME = Path("/slotbench-keep-warm")  # stands in for a state folder; nothing is written there


def keep_warm(plan: WarmPlan, job: Job) -> None:
    """One round. It holds the run lock, and breaks off as soon as a playbook asks for that."""
    urls = [instance.url for instance in plan.instances]
    if any(map(is_in_use, urls)):
        return
    servers = [ManagedServer(OllamaClient(url), job, plan.timeout) for url in urls]

    def give_way() -> int:
        job.cancel()
        return 0  # a heartbeat that stands still has the playbook wait for the lock instead of giving up

    try:
        lock = RunLock(urls, _LOCK_NAME)
    except SlotbenchError:
        return
    try:
        lock.announce(give_way)
        with ThreadPoolExecutor() as pool:
            list(pool.map(_warm_instance, plan.instances, servers))
    finally:
        lock.release()


def _warm_instance(instance: InstancePlan, server: ManagedServer) -> None:
    try:
        server.client.ping()
    except SlotbenchError as error:
        server.job.say(f"{instance.url} does not answer ({error})")
        return
    for slot in instance.slots:
        try:
            _rewarm(slot, instance, server)
        except Stopped:
            server.job.say(f"Left {instance.url} to a playbook that has started")
            return
        except SlotbenchError as error:
            server.job.say(f"Slot {slot.slot} stays cold: {slot.name} could not be loaded ({error})")


def _rewarm(slot: PlannedSlot, instance: InstancePlan, server: ManagedServer) -> None:
    model, runners = server.find(slot.name), server.runners()
    if model is None:
        raise SlotbenchError("it is not installed; run 04_models.yml")
    if any(runner.weights == model.weights or normalize(runner.name) == normalize(slot.name) for runner in runners):
        return
    slots_gb = {other.weights: other.memory_gb for other in instance.slots}
    fits = has_place(instance.capacity, runners) and has_memory(instance.capacity, runners, slot.memory_gb, slots_gb)
    if fits and not (instance.uses_host_memory and slot.memory_gb > _available_gb()):
        server.load(model)
    else:
        server.job.say(f"Slot {slot.slot} stays cold: {instance.url} has no room for {slot.name} at present")


def _available_gb() -> float:
    """Ollama evicts when the host is short of memory, whatever took it."""
    return kilobytes(Path("/proc/meminfo"), "MemAvailable") * 1024 / 1e9 or float("inf")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plan", type=argparse.FileType(), help="the file that 04_models.yml wrote, or - for stdin")
    job = Job()
    keep_warm(stored.load(WarmPlan, json.load(parser.parse_args().plan), "The plan"), job)
    for event in job.events:
        print(printable(event["say"]))
