"""A run of ollama_slots: pull what is missing, make the aliases, warm both instances, and say how each slot stands."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from .._engine.instances import Instance, reach_instances
from .._engine.job import Job
from .._errors import InputError, SlotbenchError
from .._files import PRIVATE, read_json, write_atomically
from .._host.topology import read_host
from .._servers.http import ServerError
from .._servers.names import is_own_alias, normalize
from .._types.selection import Metrics, Selection
from .._types.settings import Settings
from .aliases import Alias, ensure_alias, plan_aliases, refuse_to_overwrite, remove_stale_aliases
from .keep_warm import Duty
from .models import Model
from .seats import COLD, FAILED, WARM, Seat, assign_seats, ration_memory, undecided
from .station import Rehearsal, Station
from .warmer import Warmer

_COLD_FILE = "cold_slots.json"


class Serving:
    """After a run, `duties` has what the keep-warm timer is to maintain."""

    def __init__(self, settings: Settings, api_key: str | None, selection: Selection, check_mode: bool = False) -> None:
        self.settings, self.selection, self.check_mode = settings, selection, check_mode
        self.state_dir = settings.state_dir
        instances = reach_instances(settings, api_key, read_host())
        self.instances = {instance.url: instance for instance in instances}
        self.single = len(instances) == 1
        self.seats = assign_seats(selection, self.settings, instances)
        self.stations: dict[str, Station] = {}
        self.duties: list[Duty] = []
        self.notes: list[str] = []

    def run(self, job: Job) -> dict[str, Any]:
        imagined: dict[str, Model | None] = {}
        for url, instance in self.instances.items():
            basics = (instance.client, job, self.settings.benchmark_load_timeout)
            self.stations[url] = Rehearsal(*basics, imagined) if self.check_mode else Station(*basics)
        try:
            self._prepare()
            with ThreadPoolExecutor() as pool:
                self.duties = list(pool.map(self._warm, self.instances.values()))
            failure = self._faults()
        except SlotbenchError as error:
            failure = str(error)
            self._observe()
        return {
            "changed": any(station.changed for station in self.stations.values()),
            "slots": [seat.describe() for seat in sorted(self.seats, key=lambda seat: seat.slot)],
            "notes": self.notes,
            "failure": failure,
        }

    def _prepare(self) -> None:
        """Whatever can be refused comes first, and nothing is unloaded until every model is there."""
        entries = self.settings.models_aliases
        for station in self.stations.values():
            for entry in entries:
                refuse_to_overwrite(entry.name, station, self.settings.benchmark_skip_aliases)
        models = self._fetch_models()
        threads = {url: self._threads(instance) for url, instance in self.instances.items()}
        aliases = plan_aliases(entries, self.seats, models, threads)
        unmade = {entry.name for entry in entries} - {alias.name for alias in aliases}
        self.notes += [f"The alias {name} is not made, since its slot is empty." for name in sorted(unmade)]
        for seat in undecided(self.seats):
            self._furnish(seat, models[seat], [alias for alias in aliases if alias.seat is seat])
        for url, instance in self.instances.items():
            ration_memory(self._seats_at(url), instance.memory_gb, stop_when_full=self.single)

        stations = list(self.stations.values())
        for alias in aliases:
            if self.single or not (alias.seat and alias.seat.state):  # a slot that is refused keeps what it had
                ensure_alias(alias, self.stations[alias.seat.url] if alias.seat else stations[0], stations)
        remove_stale_aliases(aliases, stations)

    def _fetch_models(self) -> dict[Seat | str, Model]:
        models: dict[Seat | str, Model] = {}
        for seat in undecided(self.seats):
            try:
                models[seat] = model = self._fetch(seat.model, self.stations[seat.url])
            except SlotbenchError as error:
                seat.settle(FAILED, str(error))
                continue
            twins = [other for other in self.seats if other.weights == model.weights]
            seat.name, seat.weights = model.name, model.weights
            seat.shares = next((twin for twin in twins if twin.url == seat.url), None)
            if twins:
                outcome = "one loaded copy serves both" if seat.shares else "each instance loads a copy"
                self.notes.append(
                    f"Slots {(seat.shares or twins[0]).slot} and {seat.slot} have the same weights: {outcome}."
                )
        if faults := self._faults():
            raise SlotbenchError(f"{faults} Nothing was loaded or unloaded.")
        for name in filter(None, (entry.model for entry in self.settings.models_aliases)):
            seated = (models[seat] for seat in self.seats if seat.model and normalize(seat.model) == normalize(name))
            try:
                models[name] = next(seated, None) or self._fetch(name, next(iter(self.stations.values())))
            except SlotbenchError as error:
                raise SlotbenchError(f"models_aliases names {name}: {error}.") from error
        return models

    def _fetch(self, name: str, station: Station) -> Model:
        """The model, pulled if it is missing. A shared store is written through the first instance alone."""
        aliases = [normalize(entry.name) for entry in self.settings.models_aliases]
        if is_own_alias(name) or normalize(name) in aliases:
            raise InputError("that is an alias which this playbook makes; name the model behind it")
        first = next(iter(self.stations.values()))
        for source in dict.fromkeys((first, station)):
            if not station.find(name) and source.installed().keys() == station.installed().keys():
                try:
                    source.pull(name)
                except ServerError as error:
                    raise SlotbenchError(f"it is not installed, and the pull failed ({error})") from error
        model = station.find(name)
        if model is None:
            raise SlotbenchError(f"{station.url} does not list it after the pull")
        if model.shown and "completion" not in model.shown.capabilities:
            raise InputError("it cannot generate text")
        return model

    def _threads(self, instance: Instance) -> int | None:
        """The count that aliases carry, where the benchmark found plain calls oversubscribed or did not look."""
        measured = {entry.role: entry.num_thread for entry in self.selection.instances}
        count = measured.get(instance.role)
        if count is not None and count < 1:
            raise InputError(f"The selection's num_thread for the {instance.role} instance is not a count.")
        return (self.settings.ollama_num_thread or count) if count or instance.role not in measured else None

    def _furnish(self, seat: Seat, model: Model, aliases: Sequence[Alias]) -> None:
        """Give a seat its name and its need of memory."""
        served = aliases[0].model if aliases else model
        all_metrics = self.selection.all_metrics.items()
        metrics = next((each for name, each in all_metrics if normalize(name) == normalize(seat.model)), Metrics())
        seen = metrics.footprint
        if model.shown and metrics.model.weights not in ("", model.weights):
            self.notes.append(f"{model.name} has other weights than were measured. Run 03_benchmark.yml again.")
            seen = Metrics().footprint
        instance = self.instances[seat.url].describe()
        seat.name, seat.memory_gb = served.name, model.memory_gb(self.settings, instance, served.num_ctx, seen)
        self.notes += [
            f"{alias.name} has the weights of slot {seat.slot} but another num_ctx: calling it reloads that slot."
            for alias in aliases
            if alias.model.load_options != served.load_options
        ]

    def _warm(self, instance: Instance) -> Duty:
        seats, station = self._seats_at(instance.url), self.stations[instance.url]
        warmer = Warmer(station, seats, instance.memory_gb, instance.placement.max_loaded)
        situation: list[Any] = [instance.url, instance.placement.process, instance.memory_gb]
        situation += [[seat.weights, seat.memory_gb] for seat in seats]
        was_known = self.single and self._recall_cold(situation, station)
        warmer.warm()
        if self.single and warmer.was_surprised:
            cold = {seat.slot: seat.note for seat in seats if seat.state == COLD}
            record = {"format_version": 1, "situation": situation, "cold": cold}
            write_atomically(self.state_dir / _COLD_FILE, json.dumps(record), PRIVATE)
        warm = [seat for seat in seats if seat.state == WARM]
        if was_known or warmer.was_surprised:
            warmer.room.max_loaded = min(warmer.room.max_loaded, len(warm))
        return Duty(instance.url, warmer.room, warm, bool(instance.placement.nodes) and not instance.client.simulated)

    def _recall_cold(self, situation: list[Any], station: Station) -> bool:
        """What an eviction showed not to fit stays cold while the rest is warm, so that no later run tries it again."""
        with contextlib.suppress(InputError, LookupError, TypeError):
            record = read_json(self.state_dir / _COLD_FILE, 1_000_000)
            cold = {seat: record["cold"][str(seat.slot)] for seat in self.seats if str(seat.slot) in record["cold"]}
            others = (seat for seat in undecided(self.seats) if seat not in cold)
            if record["situation"] == situation and all(station.runner(seat.weights) for seat in others):
                for seat, note in cold.items():
                    seat.settle(COLD, note)
                return True
        return False

    def _observe(self) -> None:
        """After a failure, say how the other slots stand without touching them."""
        for url, station in self.stations.items():
            loaded = {}
            with contextlib.suppress(SlotbenchError):
                for seat in undecided(self._seats_at(url)):
                    if (model := station.find(seat.name)) and (runner := station.runner(model.weights)):
                        loaded[seat] = runner.name
            for seat in undecided(self._seats_at(url)):
                seat.name = loaded.get(seat, seat.name)
                seat.settle(WARM if seat in loaded else COLD)

    def _faults(self) -> str:
        """Two instances are meant to hold all six, so there a cold slot is a fault too."""
        faulty = [seat for seat in self.seats if seat.state == FAILED or (seat.state == COLD and not self.single)]
        return " ".join(f"Slot {seat.slot} ({seat.model} on {seat.url}): {seat.note}." for seat in faulty)

    def _seats_at(self, url: str) -> list[Seat]:
        return [seat for seat in self.seats if seat.url == url]
