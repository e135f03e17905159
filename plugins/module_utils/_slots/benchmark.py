"""A run of the slot benchmark, from reaching the instances to the record that scoring takes."""

from __future__ import annotations

import statistics
from dataclasses import replace
from functools import partial

from .._engine.instances import reach_instances
from .._engine.job import Job
from .._engine.lifecycle import Run
from .._engine.runner import runnable
from .._engine.store import fingerprint
from .._engine.workers import ServerWorker
from .._errors import SlotbenchError
from .._grading.checks import GRADER_VERSION
from .._grading.form import FORM_TASKS
from .._host.topology import read_host
from .._servers.discovery import UNREADABLE
from .._servers.names import normalize
from .._types.model import Measurement
from .._types.payloads import BenchmarkPayload, BenchmarkResult, pack
from .._types.records import BenchmarkRun, Evidence
from .._types.selection import Basis
from .._types.settings import Settings
from .._types.task import CATEGORIES
from .earlier import Earlier
from .measurement import measure
from .policy import AdaptivePolicy
from .race import Race
from .selector import SlotSelector
from .timing import GREETING, Timing

_OUT_OF_TIME = "benchmark_time_budget ran out before it was measured"


class Benchmark(Run[BenchmarkResult]):
    def __init__(self, settings: Settings, api_key: str | None, payload: BenchmarkPayload) -> None:
        host = read_host()
        self.instances = reach_instances(settings, api_key, host)
        super().__init__(settings, [ServerWorker(each.client, each) for each in self.instances], host, payload.started)
        self.runner.stop_early = not settings.benchmark_exhaustive
        self.listing = payload.listing
        self.left_out = dict(self.listing.set_aside)
        self.warnings += payload.warnings
        self.warnings += [f"{name} gets no slot: {why}." for name, why in self.left_out.items() if UNREADABLE in why]
        self.tasks, self.no_sandbox = runnable(payload.tasks)
        self.checked = {name: [task for task in self.tasks if task.category == name] for name in CATEGORIES}
        self.task_counts = {category: len(tasks) for category, tasks in self.checked.items()}
        if settings.verified and not all(self.checked.values()):
            raise SlotbenchError(f"{self.no_sandbox} That leaves a category of benchmark_suites with no task.")
        self.earlier = Earlier(settings.state_dir, payload.previous, self._basis())
        self._add_models()
        self.timings = {run: Timing(run) for run in self.runs}

    def intentions(self) -> list[str]:
        return [
            f"Would measure {run.name} ({run.model.tier}) on {' and '.join(worker.url for worker in run.offers)}"
            for run in self.runs
        ]

    def plan(self, job: Job) -> AdaptivePolicy:
        settings = self.settings
        workers = [worker for worker in self.workers if worker.url != self.findings.idle]
        for run in list(self.runs):
            run.offers = {worker: model for worker, model in run.offers.items() if worker in workers}
            if not run.offers:
                self.runs.remove(run)
                self.left_out[run.name] = "is not installed on an instance in use"
        race = None
        if settings.verified and not settings.benchmark_exhaustive:
            instances = [each.describe() for each in self.instances]
            select = partial(SlotSelector, settings=settings, instances=instances, holders=self.earlier.holders)
            race = Race(select, self.earlier.measurements(self.listing.others), self.task_counts)
        time_alone = len(workers) > 1 and (self.findings.interfere or not self._has_spare_cpu())
        policy = AdaptivePolicy([self.timings[r] for r in self.runs], self.checked, self.runner, race, job, time_alone)
        job.say(
            f"Plan: {len(self.runs)} model(s) on {' and '.join(worker.url for worker in workers)}, "
            f"profile {settings.benchmark_profile}, {sum(len(run.answers) for run in self.runs)} stored replies"
            + "".join(f"\n  left out: {name} ({reason})" for name, reason in self.left_out.items())
        )
        return policy

    def conclude(self, job: Job) -> BenchmarkResult:
        listing, measured = self.listing, self._measurements()
        if not self.pool.stopped.is_set():
            try:
                self.earlier.remember(measured.values(), (*listing.models, *listing.others))
            except SlotbenchError as error:
                self.warnings.append(str(error))
        self.warnings += self.findings.warnings(
            "so it was not used. Its slots will be slower than reported until you mend its pinning or load.",
            "so speed was timed with the other idle.",
        )
        if self.pool.out_of_time:
            self.warnings.append("benchmark_time_budget ran out; the decision rests on what was known by then.")
        unreached = [model for model in listing.models if self.left_out.get(model.name) == _OUT_OF_TIME]
        models = {**self.earlier.measurements([*listing.others, *unreached]), **measured}
        for model in listing.others:
            self.left_out[model.name] = "is not in benchmark_models, and has no comparable earlier figures"
        record = BenchmarkRun(
            self.started,
            self.simulated,
            self.warnings,
            self.failure,
            settings=self.settings,
            host=self.host,
            basis=self.earlier.basis,
            instances=[replace(self.findings.describe(i), used=i.url != self.findings.idle) for i in self.instances],
            task_counts=self.task_counts,
            holders=self.earlier.holders,
            models=models,
            left_out={name: reason for name, reason in sorted(self.left_out.items()) if name not in models},
            incomparable=[model.name for model in listing.others if self.earlier.is_incomparable(model)],
            no_sandbox=self.no_sandbox,
            time=self.time_spent(),
        )
        replies = [answer.record(run.name) for run in self.runs for answer in run.answers.values()]
        return BenchmarkResult(record, pack(Evidence([*FORM_TASKS, GREETING, *self.tasks], replies)))

    def _basis(self) -> Basis:
        settings = self.settings
        asked = [(task.prompt, task.check, task.system, task.max_tokens) for task in (*FORM_TASKS, *self.tasks)]
        versions = sorted({each.client.version for each in self.instances})
        grader = GRADER_VERSION if settings.verified else ""
        questions = fingerprint(asked, settings.benchmark_num_predict, settings.benchmark_think, grader)
        suites = sorted({task.suite for task in self.tasks})
        return Basis(settings.benchmark_profile, suites, fingerprint(questions, versions), questions)

    def _has_spare_cpu(self) -> bool:
        """Without one, our own streaming, grading and polling take their time from a model's."""
        return sum(each.threads or 0 for each in self.instances if each.placement.pinned) < len(self.host.cpus)

    def _add_models(self) -> None:
        """Each model gets the workers that have it and can hold it, and a guess at its speed."""
        digests = {
            worker: {key: entry.digest for key, entry in instance.client.installed().items()}
            for worker, instance in zip(self.workers, self.instances)
        }
        for model in self.listing.models:
            having = [worker for worker in self.workers if digests[worker].get(normalize(model.name)) == model.digest]
            if able := [worker for worker in having if not worker.lacks_memory_for(model)]:
                self.add_model(model.name, dict.fromkeys(able, model))
            else:
                self.left_out[model.name] = having[0].lacks_memory_for(model) if having else "is not installed"
        speeds = {run: speed for run in self.runs if (speed := self.earlier.speed(run.model))}
        for run in self.runs if speeds else ():
            gb_per_second = statistics.median(speed * each.model.size_gb for each, speed in speeds.items())
            run.tokens_per_sec = speeds.get(run) or gb_per_second / max(run.model.size_gb, 0.01)

    def _measurements(self) -> dict[str, Measurement]:
        """Of the models that this run measured. The others go to `left_out`."""
        measured = {}
        for run in self.runs:
            timing = self.timings[run]
            figures = measure(timing, self.checked, self.settings, self.started)
            if self.pool.stopped.is_set() and not (run.problem or timing.screened_out or _is_rankable(figures)):
                self.left_out[run.name] = _OUT_OF_TIME if self.pool.out_of_time else "the run ended before its turn"
            elif run.problem or not figures.speed.avg_tok_per_sec:
                why = run.problem or f"no reply finished with timings ({run.last_failure or 'none'})"
                self.left_out[run.name] = why
                self.warnings.append(f"{run.name} could not be measured and gets no slot: {why}.")
            else:
                measured[run.name] = figures
                if missed := sum(figures.tally(category).unmeasured for category in CATEGORIES):
                    self.warnings.append(
                        f"{run.name}: {missed} task(s) not measured ({run.last_failure or 'sandbox'})."
                    )
                if timing.was_crowded():
                    self.warnings.append(f"{run.name} was timed while another client kept the server busy.")
        return measured


def _is_rankable(figures: Measurement) -> bool:
    return None not in (figures.speed.latency_ms, figures.coding.form, figures.general.form)
