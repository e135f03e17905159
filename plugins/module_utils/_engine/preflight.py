"""A trial of seconds that finds out whether the instances' speeds can be trusted, and how to get their real ones."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from pathlib import Path

from .._servers.http import ServerError, TimedOut
from .._servers.sizes import request_timeout
from .._types import stored
from .._types.host import Host
from .._types.records import Trial
from .._types.reply import SETTLED, Options
from .._types.settings import Settings
from .._types.state import StoredTrials
from .findings import Findings
from .model_run import ModelRun
from .probes import speed_request
from .store import fingerprint
from .workers import ServerWorker, WorkerPool

_TOKENS = 24
_SAMPLE_SECONDS = 2.0
_TIMEOUT = 30.0
_MODELS_TO_TRY = 3
_PAUSES_TOGETHER = (0, 0.4, 0.4)  # before each try, so that one burst of other work cannot spoil them all


def preflight(
    pool: WorkerPool,
    workers: Sequence[ServerWorker],
    runs: Sequence[ModelRun],
    host: Host,
    settings: Settings,
    path: Path,
) -> Findings:
    """The findings remembered at `path`, or new ones. Each worker then carries the thread count it is served with."""
    instances = [worker.instance for worker in workers if worker.instance]
    key = fingerprint(host, [(each.describe(), each.placement.process) for each in instances])
    remembered = None if settings.benchmark_fresh else stored.recall(StoredTrials, path)
    if remembered and remembered.fingerprint == key:
        findings = Findings(instances, remembered.trials)
    else:
        findings = Findings(instances)
        together = any(set(workers) <= run.offers.keys() for run in runs)
        for group in [workers] if together else [[worker] for worker in workers]:
            findings.trials.update(_first_trial_that_runs(pool, group, runs, settings))
        if len(findings.trials) == len(workers) and not findings.slow_twin:  # which may be mended unseen
            stored.write(path, StoredTrials(key, findings.trials))
    for worker in workers:
        worker.options = _thread_option(findings.num_thread(worker.url))
    return findings


def _first_trial_that_runs(
    pool: WorkerPool, workers: Sequence[ServerWorker], runs: Sequence[ModelRun], settings: Settings
) -> dict[str, Trial]:
    shared = [run for run in runs if all(w in run.offers and not w.lacks_memory_for(run.model) for w in workers)]
    for run in sorted(shared, key=lambda run: run.model.size_gb)[:_MODELS_TO_TRY]:
        pool.job.say(f"Preflight: trying {run.name} on each instance")
        try:
            return _Trials(pool, workers, run, min(_TIMEOUT, request_timeout(run.model, settings))).run()
        except ServerError:
            continue
    return {}


def _thread_option(num_thread: int | None) -> Options:
    return {"num_thread": num_thread} if num_thread else {}


class _Trials:
    def __init__(self, pool: WorkerPool, workers: Sequence[ServerWorker], run: ModelRun, timeout: float) -> None:
        self.pool, self.workers, self.model, self.timeout = pool, workers, run.model, timeout
        self.findings = Findings([worker.instance for worker in workers if worker.instance])

    def run(self) -> dict[str, Trial]:
        findings = self.findings
        for _ in range(2):  # a finding that costs an instance has to show twice
            for worker in self.workers:
                self._on([worker], self._alone)
            if not findings.slow_twin:
                break
        for pause in _PAUSES_TOGETHER if len(self.workers) > 1 and not findings.slow_twin else ():
            time.sleep(pause)
            self._on(self.workers, lambda worker: self._load(worker, findings.num_thread(worker.url)))
            self._on(self.workers, self._together)
            if not findings.interfere:
                break
        if not any(findings.alone(url) > 1 / self.timeout for url in findings.trials):
            raise TimedOut("no instance gave a token")
        return findings.trials

    def _on(self, workers: Sequence[ServerWorker], work: Callable[[ServerWorker], object]) -> None:
        """A failed request ends this model's trial, and not the run."""
        errors = []

        def attempt(worker: ServerWorker) -> None:
            try:
                worker.server.retry.run(lambda: work(worker))
            except ServerError as error:
                errors.append(error)

        self.pool.run(attempt, workers)
        if errors:
            raise errors[0]

    def _alone(self, worker: ServerWorker) -> None:
        tuned, patience = None, self.timeout
        if worker.instance and worker.instance.threads:
            tuned, seconds = self._best_speed(worker, worker.instance.threads, self.timeout)
            patience = min(self.timeout, max(_SAMPLE_SECONDS, 4 * seconds))
        self.findings.trials[worker.url] = Trial(self.model.name, self._best_speed(worker, None, patience)[0], tuned)

    def _together(self, worker: ServerWorker) -> None:
        trial = self.findings.trials[worker.url]
        patience = min(self.timeout, _SAMPLE_SECONDS + 8 * _TOKENS / self.findings.alone(worker.url))
        speed, _ = self._speed(worker, self.findings.num_thread(worker.url), patience)
        trial.together = max(trial.together or 0, speed)

    def _load(self, worker: ServerWorker, num_thread: int | None) -> None:
        if worker.residency:
            worker.use.loading_s += worker.residency.ensure_loaded(self.model, _thread_option(num_thread))

    def _best_speed(self, worker: ServerWorker, num_thread: int | None, timeout: float) -> tuple[float, float]:
        """A quick sample is easily disturbed and cheap, so it is taken twice."""
        first = self._speed(worker, num_thread, timeout)
        return first if first[1] > _SAMPLE_SECONDS / 2 else max(first, self._speed(worker, num_thread, timeout))

    def _speed(self, worker: ServerWorker, num_thread: int | None, timeout: float) -> tuple[float, float]:
        return worker.server.retry.run(lambda: self._sample(worker, num_thread, timeout))

    def _sample(self, worker: ServerWorker, num_thread: int | None, timeout: float) -> tuple[float, float]:
        """Tokens a second, and the seconds spent. A crawling instance is cut short and timed by our own clock."""
        self._load(worker, num_thread)
        request = speed_request(self.model, _TOKENS, _thread_option(num_thread))
        arrivals: list[float] = []

        def seen_enough(_: str) -> bool:
            arrivals.append(time.monotonic())
            return len(arrivals) > 2 and arrivals[-1] - arrivals[0] > _SAMPLE_SECONDS

        started = time.monotonic()
        try:
            reply = worker.server.generate(request, timeout, seen_enough)
        except TimedOut:
            return max(len(arrivals), 1) / timeout, timeout  # an upper bound
        if reply.has_speed:
            return reply.tokens_per_sec, time.monotonic() - started
        if reply.end != SETTLED:
            raise ServerError("the reply had no timings")
        return (len(arrivals) - 1) / (arrivals[-1] - arrivals[0]), time.monotonic() - started
