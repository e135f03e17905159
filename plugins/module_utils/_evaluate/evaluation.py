"""An evaluation, from reaching the endpoints to its record."""

from __future__ import annotations

import contextlib
from dataclasses import replace

from .._engine.instances import reach_instances
from .._engine.job import Job
from .._engine.lifecycle import Run
from .._engine.model_run import ModelRun
from .._engine.runner import runnable
from .._engine.workers import ServerWorker
from .._errors import SlotbenchError
from .._host.topology import read_host
from .._servers.openai import OpenAIClient
from .._types.evaluation import EndpointRecord, EvaluationRun, JudgeRecord
from .._types.payloads import EvaluationPayload, EvaluationResult, pack
from .._types.records import Evidence, InstanceRecord
from .._types.settings import EvaluateSettings
from .._types.state import StoredMemory
from .._types.task import WRONG
from .endpoints import reach_endpoints, refusal_warnings, served_by
from .judge import Opinions, review
from .models import choose_models
from .plan import Plan
from .policy import ExhaustivePolicy
from .standings import ranked, standing

_MEMORY = "memory"  # the store's key for the resident size, for evaluations that need not load the model


class Evaluation(Run[EvaluationResult]):
    def __init__(self, settings: EvaluateSettings, api_key: str | None, payload: EvaluationPayload) -> None:
        host, self.payload = read_host(), payload
        tasks, self.no_sandbox = runnable(payload.tasks)
        if not tasks:
            raise SlotbenchError(f"{self.no_sandbox} That leaves benchmark_suites with no task.")
        if payload.endpoints:
            workers = reach_endpoints(payload.endpoints, settings, host)
        else:
            workers = [ServerWorker(each.client, each) for each in reach_instances(settings, api_key, host)]
        super().__init__(settings, workers, host, payload.started)
        self.given, self.asked = settings, Plan(tasks, settings)
        listings = {worker: served_by(worker, settings) for worker in workers}
        self.simulated |= any(worker.server.simulated for worker in workers)
        models, self.left_out = choose_models(listings, settings.benchmark_models)
        for name, offers in models.items():
            self.add_model(name, offers, self.asked.fingerprint)
        self.warnings += self._early_warnings()

    def intentions(self) -> list[str]:
        work = f"{len(self.asked.tasks)} task(s) in {len(self.asked.passes)} run(s)"
        return [f"{run.name}: {work} on {' and '.join(worker.url for worker in run.offers)}" for run in self.runs]

    def needs_preflight(self, worker: ServerWorker) -> bool:
        return super().needs_preflight(worker) and bool(worker.instance and worker.instance.threads)

    def plan(self, job: Job) -> ExhaustivePolicy:
        job.say("\n".join([*self.intentions(), *self.warnings]))
        return ExhaustivePolicy(self.asked, self.runs, self.runner, job)

    def conclude(self, job: Job) -> EvaluationResult:
        plan, judge, opinions = self.asked, self.payload.judge, Opinions()
        self.warnings += refusal_warnings(self.workers)
        if judge and not job.cancelled.is_set():
            counted = [answer for run in self.runs for __, answer in plan.answered(run, plan.counted)]
            opinions = review(counted, judge, self, plan.fingerprint, job)
        self.warnings += self.findings.warnings(
            "which lowers its models' speeds.", "so speeds are lower than those of one alone."
        )
        if self.pool.out_of_time:
            self.warnings.append("benchmark_time_budget ran out. Run again to go on from there.")
        standings = [standing(run, plan, self._memory_gb(run)) for run in self.runs]
        record = EvaluationRun(
            self.started,
            self.simulated,
            self.warnings,
            self.failure or self._why_no_reply(),
            settings=self.given,
            host=self.host,
            endpoints=list(map(self._describe, self.workers)),
            suites=list(dict.fromkeys(task.suite for task in plan.tasks)),
            runs=plan.passes,
            judge=JudgeRecord(judge.url, judge.model) if judge else None,
            leaderboard=ranked(each for each in standings if each.cases.total and not each.problem),
            unranked=[each for each in standings if each.problem or not each.cases.total],
            left_out=self.left_out,
            no_sandbox=self.no_sandbox,
            time=self.time_spent(),
        )
        replies = [
            replace(answer.record(run.name), run=each.run, counted=each.counted, judge_opinion=answer.opinion)
            for run in self.runs
            for each, answer in plan.answered(run, plan.passes)
        ]
        passing = [run.store for run, each in zip(self.runs, standings) if not (run.digest or each.problem)]
        finished = not (record.failure or self.pool.stopped.is_set())  # so there is nothing to resume
        disposable = [store.path.name for store in (*passing, *opinions.stores) if finished]
        return EvaluationResult(record, pack(Evidence(list(plan.tasks), replies)), disposable)

    def _early_warnings(self) -> list[str]:
        warnings = [
            f"{each.url} is a pinned Ollama, and /v1 cannot set its thread count. If it crawls, use api: ollama."
            for each in self.workers
            if isinstance(each.server, OpenAIClient) and each.instance and each.instance.placement.pinned
        ]
        if not self.payload.judge and (waiting := sum(task.check["type"] == "judge" for task in self.asked.tasks)):
            warnings.append(f"{waiting} task(s) need a judge and are not measured. Set evaluate_judge.")
        if len(self.asked.counted) > 1 and not self.asked.passes[0].temperature:
            warnings.append("At evaluate_temperature 0 every run repeats one sample, so consistency says little.")
        return warnings

    def _memory_gb(self, run: ModelRun) -> float | None:
        with contextlib.suppress(SlotbenchError):  # the store's failure is the run's
            if run.resident_gb:
                run.store.put(_MEMORY, StoredMemory(run.resident_gb))
            elif stored := run.store.get(StoredMemory, _MEMORY):
                return stored.gb
        return run.resident_gb

    def _describe(self, worker: ServerWorker) -> EndpointRecord:
        instance = self.findings.describe(worker.instance) if worker.instance else InstanceRecord()
        return EndpointRecord(worker.server.api, replace(instance, url=worker.url), worker.use.rounded())

    def _why_no_reply(self) -> str:
        answers = [answer for run in self.runs for answer in run.answers.values()]
        if any(answer.reply or (answer.verdict and answer.verdict.status == WRONG) for answer in answers):
            return ""
        reasons = (answer.verdict.reason for answer in answers if answer.verdict)
        return f"No model gave a reply: {next(reasons, self.runs[0].problem or 'the evaluation ended first')}."
