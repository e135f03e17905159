"""What the timer runs: load the slots that have gone cold, into free room only."""

from __future__ import annotations

import argparse
import json
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from .._engine.job import Job
from .._engine.lock import RunLock, is_in_use
from .._errors import SlotbenchError, Stopped
from .._host.kernel import kilobytes
from .._servers.names import normalize
from .._servers.ollama import OllamaClient
from .._text import printable
from .room import Room
from .seats import Seat
from .station import Station

_LOCK_NAME = Path("/slotbench-keep-warm")  # stands in for a state folder; nothing is written there


@dataclass
class Duty:
    """The slots to keep warm on one instance."""

    url: str
    room: Room
    seats: list[Seat]
    uses_host_memory: bool


def write_plan(duties: Sequence[Duty], timeout: float) -> str:
    """The text that `keep_warm` works from."""
    plan = {"format_version": 1, "timeout": timeout}
    return json.dumps({**plan, "duties": list(map(asdict, duties))}, indent=2)


def keep_warm(plan: Mapping[str, Any], job: Job) -> None:
    """One round. It holds the run lock, and breaks off as soon as a playbook asks for that."""
    duties = [
        Duty(**{**duty, "room": Room(**duty["room"]), "seats": [Seat(**seat) for seat in duty["seats"]]})
        for duty in plan["duties"]
    ]
    urls = [duty.url for duty in duties]
    if any(map(is_in_use, urls)):
        return
    stations = [Station(OllamaClient(url), job, plan["timeout"]) for url in urls]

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
            list(pool.map(_attend, duties, stations))
    finally:
        lock.release()


def _attend(duty: Duty, station: Station) -> None:
    try:
        station.client.ping()
    except SlotbenchError as error:
        station.job.say(f"{duty.url} does not answer ({error})")
        return
    for seat in duty.seats:
        try:
            _rewarm(seat, duty, station)
        except Stopped:
            station.job.say(f"Left {duty.url} to a playbook that has started")
            return
        except SlotbenchError as error:
            station.job.say(f"Slot {seat.slot} stays cold: {seat.name} could not be loaded ({error})")


def _rewarm(seat: Seat, duty: Duty, station: Station) -> None:
    model, runners = station.find(seat.name), station.runners()
    if model is None:
        raise SlotbenchError("it is not installed; run 04_models.yml")
    seat.weights = model.weights
    if any(runner.weights == model.weights or normalize(runner.name) == normalize(seat.name) for runner in runners):
        return
    fits = duty.room.has_place(runners) and duty.room.has_memory(seat, runners, duty.seats)
    if fits and not (duty.uses_host_memory and seat.memory_gb > _available_gb()):
        station.load(model)
    else:
        station.job.say(f"Slot {seat.slot} stays cold: {duty.url} has no room for {seat.name} at present")


def _available_gb() -> float:
    """Ollama evicts when the host is short of memory, whatever took it."""
    return kilobytes(Path("/proc/meminfo"), "MemAvailable") * 1024 / 1e9 or float("inf")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plan", type=argparse.FileType(), help="the file that 04_models.yml wrote, or - for stdin")
    job = Job()
    keep_warm(json.load(parser.parse_args().plan), job)
    for event in job.events:
        print(printable(event["say"]))
