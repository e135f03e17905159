"""A run of the slot benchmark, from reaching the instances to the record that scoring takes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from .._engine.instances import reach_instances
from .._engine.job import Job
from .._engine.lifecycle import Run
from .._engine.model_run import guess_speeds
from .._engine.workers import ServerWorker
from .._errors import SlotbenchError
from .._grading.form import FORM_TASKS
from .._host.topology import read_host
from .._servers.names import answers_to
from .._types.model import Measurement, ModelInfo, Unmeasured
from .._types.payloads import BenchmarkPayload, BenchmarkResult, pack
from .._types.records import BenchmarkRun, Evidence, InstanceRecord
from .._types.settings import Settings
from .admission import Admission
from .bad_day import slowdown
from .candidates import Conditions
from .earlier import Earlier
from .measurement import measure, why_unmeasured
from .policy import AdaptivePolicy
from .race import Race
from .tasks import TaskSet
from .timing import GREETING, Timing

_OUT_OF_TIME = "benchmark_time_budget ran out before it was measured"
_NOT_NAMED = "is not in benchmark_models, and has no comparable earlier figures"


class Benchmark(Run[BenchmarkResult]):
    def __init__(self, settings: Settings, api_key: str | None, payload: BenchmarkPayload) -> None:
        host = read_host()
        self.instances = reach_instances(settings, api_key, host)
        super().__init__(settings, [ServerWorker(each.client, each) for each in self.instances], host, payload.started)
        self.runner.stop_early = not settings.benchmark_exhaustive
        self.listing, self.tasks = payload.listing, TaskSet(payload.tasks, settings)
        basis = self.tasks.basis([each.client.version for each in self.instances])
        self.earlier = Earlier(settings.state_dir, payload.previous, basis, self.simulated)
        self.admission = Admission(self.listing, self.workers, settings)
        for model, workers in self.admission.offers():
            self.add_model(model.name, dict.fromkeys(workers, model))
        for each in self.admission.unmeasured.values():
            each.model = self.earlier.described(each.model)
        self.warnings += [*payload.warnings, *self.admission.warnings]
        guess_speeds(self.runs, self.earlier.last_speeds(self.runs))
        self.timings = {run: Timing(run) for run in self.runs}

    def intentions(self) -> list[str]:
        return [
            f"Would measure {run.name} ({run.model.tier}) on {' and '.join(worker.url for worker in run.offers)}"
            for run in self.admission.fit(self.runs, self.workers)
        ]

    def plan(self, job: Job) -> AdaptivePolicy:
        workers = [worker for worker in self.workers if worker.url != self.findings.idle]
        self.runs = self.admission.fit(self.runs, workers)
        self.timings = {run: self.timings[run] for run in self.runs}
        time_alone = len(workers) > 1 and (self.findings.interfere or not self._has_spare_cpu())
        usual = self.earlier.usual_speeds(run.model for run in self.runs if self._holds_a_slot(run.model))
        policy = AdaptivePolicy(self.timings, self.tasks.askable, self.runner, self._race, usual, job, time_alone)
        job.say(
            f"Plan: {len(self.runs)} model(s) on {' and '.join(worker.url for worker in workers)}, "
            f"profile {self.settings.benchmark_profile}, {sum(len(run.answers) for run in self.runs)} stored replies"
            + "".join(f"\n  left out: {name} ({reason})" for name, reason in self.admission.left_out.items())
        )
        return policy

    def conclude(self, job: Job) -> BenchmarkResult:
        listing, (measured, failed) = self.listing, self._measurements()
        models, unmeasured = self._with_earlier(measured, failed)
        self.warnings += self.findings.warnings(
            "so it was not used. Its slots will be slower than reported until it is mended.",
            "so speed was timed with the other idle.",
        )
        if self.pool.out_of_time:
            self.warnings.append("benchmark_time_budget ran out; the decision rests on what was known by then.")
        reasons = {**self.admission.left_out, **{name: each.reason for name, each in unmeasured.items()}}
        record = BenchmarkRun(
            self.started,
            self.simulated,
            self.warnings,
            self.failure,
            settings=self.settings,
            host=self.host,
            basis=self.earlier.basis,
            instances=self._describe_instances(),
            task_counts=self.tasks.counts,
            holders=self.earlier.holders,
            models=models,
            left_out={name: reason for name, reason in sorted(reasons.items()) if name not in models},
            incomparable=[model.name for model in listing.others if self.earlier.is_incomparable(model)],
            no_sandbox=self.tasks.no_sandbox,
            time=self.time_spent(),
            difficulties=self.tasks.difficulties,
            unmeasured=unmeasured,
            untested=self.tasks.untested,
            also_warm=listing.also_warm,
            usual_speeds=self.earlier.usual_speeds(listing.models),
            out_of_time=self.pool.out_of_time,
        )
        if not (self.pool.stopped.is_set() or slowdown(record)):
            try:
                self.earlier.remember((models[name] for name in measured), (*listing.models, *listing.others))
            except SlotbenchError as error:
                self.warnings.append(str(error))
        replies = [answer.record(run.name) for run in self.runs for answer in run.answers.values()]
        own = [] if self.settings.verified else [*FORM_TASKS, GREETING]
        return BenchmarkResult(record, pack(Evidence([*own, *self.tasks.all], replies)))

    def _race(self, measured: Mapping[str, Measurement]) -> Race:
        failed = {run.name: Unmeasured(run.model, run.problem) for run in self.runs if run.problem}
        models, unmeasured = self._with_earlier(measured, failed)
        shared = (self.tasks.counts, self.tasks.difficulties, self.earlier.holders, unmeasured, self.tasks.untested)
        conditions = Conditions(self.settings, self._describe_instances(), *shared, self.listing.also_warm)
        return Race(models, conditions, hopeful=True)

    def _with_earlier(
        self, measured: Mapping[str, Measurement], failed: Mapping[str, Unmeasured]
    ) -> tuple[dict[str, Measurement], dict[str, Unmeasured]]:
        """All models that have figures, and all that could not be judged. A holder that failed may be among both."""
        unmeasured = {**self.admission.unmeasured, **failed}
        excused = (
            each.model for each in unmeasured.values() if each.reason == _OUT_OF_TIME or self._holds_a_slot(each.model)
        )
        models = self.earlier.measurements([*self.listing.others, *excused])
        models.update({name: self.earlier.completed(each, self.tasks.untested) for name, each in measured.items()})
        unnamed = {
            model.name: Unmeasured(model, _NOT_NAMED) for model in self.listing.others if model.name not in models
        }
        return models, {**unnamed, **unmeasured}

    def _holds_a_slot(self, model: ModelInfo) -> bool:
        return any(answers_to(model, name) for name in self.earlier.holders.values())

    def _describe_instances(self) -> list[InstanceRecord]:
        return [replace(self.findings.describe(each), used=each.url != self.findings.idle) for each in self.instances]

    def _has_spare_cpu(self) -> bool:
        """Without one, our own streaming, grading and polling take their time from a model's."""
        return sum(each.threads or 0 for each in self.instances if each.placement.pinned) < len(self.host.cpus)

    def _measurements(self) -> tuple[dict[str, Measurement], dict[str, Unmeasured]]:
        measured, failed = {}, {}
        for run, timing in self.timings.items():
            figures = measure(timing, self.tasks.askable, self.settings, self.started)
            why = why_unmeasured(run, figures, self.settings)
            if run.was_removed:
                self.admission.left_out[run.name] = run.changed
            elif why and self.pool.stopped.is_set() and not run.problem:
                cause = _OUT_OF_TIME if self.pool.out_of_time else "the run ended before its turn"
                failed[run.name] = Unmeasured(run.model, cause)
            elif why:
                failed[run.name] = Unmeasured(run.model, why)
                if not self._holds_a_slot(run.model):
                    self.warnings.append(f"{run.name} could not be measured and gets no slot: {why}.")
            else:
                measured[run.name] = figures
                if missed := figures.coding.unmeasured + figures.general.unmeasured + figures.tools.unmeasured:
                    self.warnings.append(f"{run.name}: {missed} task(s) not measured ({run.why_not_measured}).")
                if timing.was_crowded():
                    self.warnings.append(f"{run.name} was timed while another client kept the server busy.")
        return measured, failed
