"""A run of ollama_slots: pull what is missing, make the aliases, warm both instances, and say how each slot stands."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from .._engine.instances import Instance, reach_instances
from .._engine.job import Job
from .._errors import InputError, SlotbenchError
from .._host.topology import read_host
from .._servers.http import ServerError
from .._servers.names import is_own_alias, normalize
from .._types import stored
from .._types.selection import Metrics, Selection
from .._types.serving import ColdSlots, InstancePlan, PlannedSlot, WarmPlan
from .._types.settings import Settings
from .aliases import Alias, ensure_alias, plan_aliases, refuse_to_overwrite, remove_stale_aliases
from .models import InstalledModel
from .server import DryRunServer, ManagedServer
from .slots import COLD, FAILED, WARM, SlotState, assign_slots, refuse_beyond_memory, undecided
from .warmer import Warmer

_COLD_FILE = "cold_slots.json"


class Serving:
    """After a run, `plan` has what the keep-warm timer is to maintain."""

    def __init__(self, settings: Settings, api_key: str | None, selection: Selection, check_mode: bool = False) -> None:
        self.settings, self.selection, self.check_mode = settings, selection, check_mode
        self.state_dir = settings.state_dir
        instances = reach_instances(settings, api_key, read_host())
        self.instances = {instance.url: instance for instance in instances}
        self.single = len(instances) == 1
        self.slots = assign_slots(selection, self.settings, instances)
        self.servers: dict[str, ManagedServer] = {}
        self.plan: WarmPlan | None = None
        self.notes: list[str] = []

    def run(self, job: Job) -> dict[str, Any]:
        pending: dict[str, InstalledModel | None] = {}
        for url, instance in self.instances.items():
            basics = (instance.client, job, self.settings.benchmark_load_timeout)
            self.servers[url] = DryRunServer(*basics, pending) if self.check_mode else ManagedServer(*basics)
        try:
            self._prepare()
            with ThreadPoolExecutor() as pool:
                plans = list(pool.map(self._warm, self.instances.values()))
            self.plan = WarmPlan(self.settings.benchmark_load_timeout, plans)
            failure = self._faults()
        except SlotbenchError as error:
            failure = str(error)
            self._observe()
        return {
            "changed": any(server.changed for server in self.servers.values()),
            "slots": [slot.describe() for slot in sorted(self.slots, key=lambda slot: slot.number)],
            "notes": self.notes,
            "failure": failure,
        }

    def _prepare(self) -> None:
        """Whatever can be refused comes first, and nothing is unloaded until every model is there."""
        entries = self.settings.models_aliases
        for server in self.servers.values():
            for entry in entries:
                refuse_to_overwrite(entry.name, server, self.settings.benchmark_skip_aliases)
        models = self._fetch_models()
        threads = {url: self._threads(instance) for url, instance in self.instances.items()}
        aliases = plan_aliases(entries, self.slots, models, threads)
        unmade = {entry.name for entry in entries} - {alias.name for alias in aliases}
        self.notes += [f"The alias {name} is not made, since its slot is empty." for name in sorted(unmade)]
        for slot in undecided(self.slots):
            self._name_and_size(slot, models[slot], [alias for alias in aliases if alias.slot is slot])
        for url, instance in self.instances.items():
            refuse_beyond_memory(self._slots_at(url), instance.memory_gb, stop_when_full=self.single)

        servers = list(self.servers.values())
        for alias in aliases:
            if self.single or not (alias.slot and alias.slot.state):  # a slot that is refused keeps what it had
                ensure_alias(alias, self.servers[alias.slot.url] if alias.slot else servers[0], servers)
        remove_stale_aliases(aliases, servers)

    def _fetch_models(self) -> dict[SlotState | str, InstalledModel]:
        models: dict[SlotState | str, InstalledModel] = {}
        for slot in undecided(self.slots):
            try:
                models[slot] = model = self._fetch(slot.model, self.servers[slot.url])
            except SlotbenchError as error:
                slot.settle(FAILED, str(error))
                continue
            twins = [other for other in self.slots if other.weights == model.weights]
            slot.name, slot.weights = model.name, model.weights
            slot.shares = next((twin for twin in twins if twin.url == slot.url), None)
            if twins:
                outcome = "one loaded copy serves both" if slot.shares else "each instance loads a copy"
                self.notes.append(
                    f"Slots {(slot.shares or twins[0]).number} and {slot.number} have the same weights: {outcome}."
                )
        if faults := self._faults():
            raise SlotbenchError(f"{faults} Nothing was loaded or unloaded.")
        for name in filter(None, (entry.model for entry in self.settings.models_aliases)):
            in_slots = (models[slot] for slot in self.slots if slot.model and normalize(slot.model) == normalize(name))
            try:
                models[name] = next(in_slots, None) or self._fetch(name, next(iter(self.servers.values())))
            except SlotbenchError as error:
                raise SlotbenchError(f"models_aliases names {name}: {error}.") from error
        return models

    def _fetch(self, name: str, server: ManagedServer) -> InstalledModel:
        """The model, pulled if it is missing. A shared store is written through the first instance alone."""
        aliases = [normalize(entry.name) for entry in self.settings.models_aliases]
        if is_own_alias(name) or normalize(name) in aliases:
            raise InputError("that is an alias which this playbook makes; name the model behind it")
        first = next(iter(self.servers.values()))
        for source in dict.fromkeys((first, server)):
            if not server.find(name) and source.installed().keys() == server.installed().keys():
                try:
                    source.pull(name)
                except ServerError as error:
                    raise SlotbenchError(f"it is not installed, and the pull failed ({error})") from error
        model = server.find(name)
        if model is None:
            raise SlotbenchError(f"{server.url} does not list it after the pull")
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

    def _name_and_size(self, slot: SlotState, model: InstalledModel, aliases: Sequence[Alias]) -> None:
        """Give a slot its name and its need of memory."""
        served = aliases[0].model if aliases else model
        all_metrics = self.selection.all_metrics.items()
        metrics = next((each for name, each in all_metrics if normalize(name) == normalize(slot.model)), Metrics())
        seen = metrics.footprint
        if model.shown and metrics.model.weights not in ("", model.weights):
            self.notes.append(f"{model.name} has other weights than were measured. Run 03_benchmark.yml again.")
            seen = Metrics().footprint
        instance = self.instances[slot.url].describe()
        slot.name, slot.memory_gb = served.name, model.memory_gb(self.settings, instance, served.num_ctx, seen)
        self.notes += [
            f"{alias.name} has the weights of slot {slot.number} but another num_ctx: calling it reloads that slot."
            for alias in aliases
            if alias.model.load_options != served.load_options
        ]

    def _warm(self, instance: Instance) -> InstancePlan:
        slots, server = self._slots_at(instance.url), self.servers[instance.url]
        warmer = Warmer(server, slots, instance.memory_gb, instance.placement.max_loaded)
        situation: list[Any] = [instance.url, instance.placement.process, instance.memory_gb]
        situation += [[slot.weights, slot.memory_gb] for slot in slots]
        was_known = self.single and self._recall_cold(situation, server)
        warmer.warm()
        if self.single and warmer.was_surprised:
            cold = {str(slot.number): slot.note for slot in slots if slot.state == COLD}
            stored.write(self.state_dir / _COLD_FILE, ColdSlots(situation, cold))
        warm = [PlannedSlot(s.number, s.model, s.name, s.weights, s.memory_gb) for s in slots if s.state == WARM]
        if was_known or warmer.was_surprised:
            warmer.capacity.max_loaded = min(warmer.capacity.max_loaded, len(warm))
        return InstancePlan(
            instance.url, warmer.capacity, warm, bool(instance.placement.nodes) and not instance.client.simulated
        )

    def _recall_cold(self, situation: list[Any], server: ManagedServer) -> bool:
        """What an eviction showed not to fit stays cold while the rest is warm, so that no later run tries it again."""
        record = stored.recall(ColdSlots, self.state_dir / _COLD_FILE)
        if not record or record.situation != situation:
            return False
        cold = {slot: record.cold[str(slot.number)] for slot in self.slots if str(slot.number) in record.cold}
        if not all(server.runner(slot.weights) for slot in undecided(self.slots) if slot not in cold):
            return False
        for slot, note in cold.items():
            slot.settle(COLD, note)
        return True

    def _observe(self) -> None:
        """After a failure, say how the other slots stand without touching them."""
        for url, server in self.servers.items():
            loaded = {}
            with contextlib.suppress(SlotbenchError):
                for slot in undecided(self._slots_at(url)):
                    if (model := server.find(slot.name)) and (runner := server.runner(model.weights)):
                        loaded[slot] = runner.name
            for slot in undecided(self._slots_at(url)):
                slot.name = loaded.get(slot, slot.name)
                slot.settle(WARM if slot in loaded else COLD)

    def _faults(self) -> str:
        """Two instances are meant to hold all six, so there a cold slot is a fault too."""
        faulty = [slot for slot in self.slots if slot.state == FAILED or (slot.state == COLD and not self.single)]
        return " ".join(f"Slot {slot.number} ({slot.model} on {slot.url}): {slot.note}." for slot in faulty)

    def _slots_at(self, url: str) -> list[SlotState]:
        return [slot for slot in self.slots if slot.url == url]
