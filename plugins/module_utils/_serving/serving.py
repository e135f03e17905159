"""A run of ollama_slots: pull what is missing, make the aliases, warm both instances, and say how each slot stands."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

from .._engine.instances import reach_instances
from .._engine.job import Job
from .._errors import InputError, SlotbenchError
from .._host.topology import read_host
from .._types import stored
from .._types.selection import Selection
from .._types.serving import COLD, EXPIRING, FAILED, OTHER_OPTIONS, WARM, InstancePlan, Served, WarmPlan
from .._types.settings import Settings
from .arrangement import Arrangement
from .cold import ColdRecord
from .dry_run import DryRunServer
from .models import InstalledModel, Runner
from .plan_files import SERVED, last_plan, metrics_path
from .server import ManagedServer
from .slots import SlotState, assign_slots, undecided
from .warmer import Warmer


class Serving:
    """After a run that got as far as loading, `plan` has what was served."""

    def __init__(self, settings: Settings, api_key: str | None, selection: Selection, check_mode: bool = False) -> None:
        self.settings, self.selection, self.check_mode = settings, selection, check_mode
        instances = reach_instances(settings, api_key, read_host())
        if selection.simulated and (real := [each.url for each in instances if not each.client.simulated]):
            raise InputError(
                f"The selection was made on the simulator, and {real[0]} is a real server. Nothing was pulled or "
                "loaded. Run 03_benchmark.yml on this host, or set benchmark_results_dir to the folder of its results."
            )
        self.instances = {instance.url: instance for instance in instances}
        self.single = len(instances) == 1
        self.slots = assign_slots(selection, settings, instances)
        self.earlier = last_plan(settings) or WarmPlan(0, [])
        self.servers: dict[str, ManagedServer] = {}
        self.plan: WarmPlan | None = None

    def run(self, job: Job) -> Served:
        pending: dict[str, InstalledModel | None] = {}
        for url, instance in self.instances.items():
            basics = (instance.client, job, self.settings.benchmark_load_timeout, self.earlier.slots)
            self.servers[url] = DryRunServer(*basics, pending) if self.check_mode else ManagedServer(*basics)
        parts = (self.settings, self.selection, self.slots, self.instances, self.servers, self.earlier)
        arrangement = Arrangement(*parts)
        try:
            arrangement.prepare()
            self._serve(arrangement)
            failure = self._faults()
        except SlotbenchError as error:
            failure = f"{self._faults()} {error}".strip() if self.plan else str(error)
            self._observe()
        reports = {slot: slot.report() for slot in self.slots}
        changed = any(server.changed for server in self.servers.values())
        for slot, report in reports.items():
            if report.state == WARM and (present := self._state_before_dry_run(slot.shares or slot)) != WARM:
                report.state, report.context, changed = present, None, True
                report.note = f"a real run would {'pin' if present == EXPIRING else 'load'} it"
        return Served(
            changed,
            sorted((report for report in reports.values() if report.slot), key=lambda report: report.slot or 0),
            [report for report in reports.values() if not report.slot],
            arrangement.notes,
            failure,
            is_applied=self.plan is not None,
        )

    def _serve(self, arrangement: Arrangement) -> None:
        made = arrangement.made_aliases()
        limit = self.settings.ollama_max_loaded_models
        warmers = {
            url: Warmer(
                self.servers[url], self._slots_at(url), instance.memory_gb, limit or instance.placement.max_loaded
            )
            for url, instance in self.instances.items()
        }
        self._warm(warmers.values())
        try:
            if any(slot.will_not_load for slot in self.slots):
                self._put_back(arrangement, warmers)
                made = arrangement.made_aliases()
        finally:
            plans = [self._plan_of(url, warmer) for url, warmer in warmers.items()]
            self.plan = WarmPlan(self.settings.benchmark_load_timeout, plans, made, metrics_path(self.settings))
        arrangement.store.drop_copies()
        try:
            if not self.check_mode:
                stored.write(self.settings.state_dir / SERVED, self.plan)
        except SlotbenchError as error:
            arrangement.notes.append(f"status.yml will lack the record of this run. {error}")

    def _put_back(self, arrangement: Arrangement, warmers: dict[str, Warmer]) -> None:
        warm = [slot for slot in self.slots if slot.state == WARM]
        for slot in warm:
            slot.settle("")  # so that their memory counts, and their runners are kept
        restored = {slot.url for slot in arrangement.put_back()}
        for slot in warm:
            if slot.url not in restored:
                slot.settle(WARM)
        self._warm(warmers[url] for url in restored)

    def _warm(self, warmers: Iterable[Warmer]) -> None:
        with ThreadPoolExecutor() as pool:
            list(pool.map(self._warm_instance, warmers))

    def _warm_instance(self, warmer: Warmer) -> None:
        instance, limit = self.instances[warmer.server.url], self.settings.ollama_max_loaded_models
        record = ColdRecord(self.settings.state_dir, instance, warmer.slots, limit)
        was_known = record.apply(warmer.server)
        warmer.warm()
        # Of two instances, a slot that stayed cold is tried again: the operator has been told to make room.
        cold = [slot for slot in warmer.slots if slot.state == COLD]
        cold = [slot for slot in cold if self.single or not (slot.number or slot.will_not_load)]
        if cold and (warmer.was_surprised or warmer.found_limit) and not self.check_mode:
            record.save(cold)
        if was_known or warmer.was_surprised:
            warmer.held = sum(slot.state == WARM for slot in warmer.slots)

    def _plan_of(self, url: str, warmer: Warmer) -> InstancePlan:
        instance, slots = self.instances[url], [slot.plan() for slot in warmer.slots if slot.model]
        if warmer.held is not None:
            warmer.capacity.max_loaded = min(warmer.capacity.max_loaded, warmer.held)
        return InstancePlan(
            url, warmer.capacity, slots, bool(instance.placement.nodes) and not instance.client.simulated
        )

    def _state_before_dry_run(self, slot: SlotState) -> str:
        """Of a slot that a run leaves warm."""
        server = self.servers[slot.url]
        if not (isinstance(server, DryRunServer) and slot.served):
            return WARM
        runner = next((runner for runner in server.found if runner.weights == slot.weights), None)
        return self._state(runner, slot.served, slot.digests.get(slot.name, ""))

    def _state(self, runner: Runner | None, served: InstalledModel, digest: str) -> str:
        """The server's default context is known only from the last run, if that served this very alias."""
        if runner is None:
            return COLD
        same = (each.context for each in self.earlier.slots if each.digests.get(served.name) == digest)
        if not runner.serves(served, next(same, None)):
            return OTHER_OPTIONS
        return WARM if runner.pinned else EXPIRING

    def _observe(self) -> None:
        """After a failure, say how the other slots stand without touching them."""
        for url, server in self.servers.items():
            runners: list[Runner] = []
            with contextlib.suppress(SlotbenchError):
                runners = server.found if isinstance(server, DryRunServer) else server.runners()
            for slot in undecided(self._slots_at(url)):
                with contextlib.suppress(SlotbenchError):
                    slot.served = slot.served or (server.find(slot.model) if runners else None)
                weights = slot.served and slot.served.weights
                runner = next((runner for runner in runners if runner.model and runner.weights == weights), None)
                if runner and runner.model:
                    slot.served, slot.context = runner.model, runner.model.clamp(runner.context or 0) or None
                slot.settle((WARM if runner.pinned else EXPIRING) if runner else COLD)

    def _faults(self) -> str:
        """Two instances are meant to hold everything, so there a cold slot is a fault too."""
        faults = [slot.replaced_fault for slot in self.slots if slot.replaced_fault]
        faults += [
            slot.fault for slot in self.slots if slot.state == FAILED or (slot.state == COLD and not self.single)
        ]
        return " ".join(faults)

    def _slots_at(self, url: str) -> list[SlotState]:
        return [slot for slot in self.slots if slot.url == url]
