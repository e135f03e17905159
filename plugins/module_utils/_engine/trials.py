"""Timing one model on each instance: with plain calls, with the thread count that fits, and side by side."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from .._servers.http import ServerError, TimedOut
from .._types.model import ModelInfo
from .._types.records import Trial
from .._types.reply import SETTLED, Options
from .findings import Findings
from .probes import speed_request
from .workers import ServerWorker, WorkerPool

_TOKENS = 24
_FEWEST_TOKENS = 3
_SAMPLE_SECONDS = 2.0
_CRAWLS = 4  # times slower than with the right thread count: more than a busy twin can explain
_PAUSES_TOGETHER = (0, 0.4, 0.4)  # before each try, so that one burst of other work cannot spoil them all


class _Sample(NamedTuple):
    speed: float
    seconds: float
    start_s: float  # until the fewest tokens that give a speed


def thread_option(num_thread: int | None) -> Options:
    return {"num_thread": num_thread} if num_thread else {}


class Trials:
    """Loads go side by side. So do samples, wherever the result cannot depend on it."""

    def __init__(self, pool: WorkerPool, workers: Sequence[ServerWorker], model: ModelInfo, timeout: float) -> None:
        self.pool, self.workers, self.model, self.timeout = pool, workers, model, timeout
        self.findings = Findings([worker.instance for worker in workers if worker.instance])
        self._tuned: dict[ServerWorker, _Sample] = {}

    def run(self) -> dict[str, Trial]:
        findings = self.findings
        for __ in range(2):  # a finding that costs an instance has to show twice
            self._alone()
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

    def _alone(self) -> None:
        self._on(self.workers, lambda worker: self._load(worker, self._threads(worker)))
        for worker in filter(self._threads, self.workers):
            self._on([worker], self._time_tuned)
        self._on(self.workers, lambda worker: self._load(worker, None))
        self.findings.trials.update({worker.url: Trial(self.model.name) for worker in self.workers})
        if self.findings.have_own_cores and len(self._tuned) > 1:
            self._on(self.workers, self._find_crawl)
        for worker in self.workers:
            trial = self.findings.trials[worker.url]
            trial.tuned = self._tuned[worker].speed if worker in self._tuned else None
            if trial.plain is None:
                self._on([worker], self._time_plain)

    def _threads(self, worker: ServerWorker) -> int | None:
        """The count to try. None once the model is seen to be on a GPU, where threads do not set its speed."""
        footprint = worker.residency.footprints.get(self.model.name) if worker.residency else None
        return worker.instance.threads if worker.instance and not (footprint and footprint.ran_on == "GPU") else None

    def _time_tuned(self, worker: ServerWorker) -> None:
        self._tuned[worker] = self._best_sample(worker, self._threads(worker), self.timeout)

    def _find_crawl(self, worker: ServerWorker) -> None:
        speed = self._sample(worker, None, self._patience(worker, _SAMPLE_SECONDS / 2)).speed
        if speed * _CRAWLS < self._tuned[worker].speed:
            self.findings.trials[worker.url].plain = speed

    def _time_plain(self, worker: ServerWorker) -> None:
        sample = self._best_sample(worker, None, self._patience(worker, _SAMPLE_SECONDS))
        self.findings.trials[worker.url].plain = sample.speed

    def _patience(self, worker: ServerWorker, at_least: float) -> float:
        """A plain call that has given no speed by then crawls, and it does not matter how badly."""
        tuned = self._tuned.get(worker)
        return min(self.timeout, max(at_least, _CRAWLS * tuned.start_s)) if tuned else self.timeout

    def _together(self, worker: ServerWorker) -> None:
        trial, tuned = self.findings.trials[worker.url], self._tuned.get(worker)
        patience = _SAMPLE_SECONDS + 8 * max(_TOKENS / self.findings.alone(worker.url), tuned.start_s if tuned else 0)
        sample = self._sample(worker, self.findings.num_thread(worker.url), min(self.timeout, patience))
        trial.together = max(trial.together or 0, sample.speed)

    def _load(self, worker: ServerWorker, num_thread: int | None) -> None:
        if worker.residency:
            worker.use.loading_s += worker.residency.ensure_loaded(self.model, thread_option(num_thread))

    def _best_sample(self, worker: ServerWorker, num_thread: int | None, timeout: float) -> _Sample:
        """A quick sample is easily disturbed and cheap, so it is taken twice."""
        first = self._sample(worker, num_thread, timeout)
        return first if first.seconds > _SAMPLE_SECONDS / 2 else max(first, self._sample(worker, num_thread, timeout))

    def _sample(self, worker: ServerWorker, num_thread: int | None, timeout: float) -> _Sample:
        return worker.server.retry.run(lambda: self._try_sample(worker, num_thread, timeout))

    def _try_sample(self, worker: ServerWorker, num_thread: int | None, timeout: float) -> _Sample:
        """A slow instance is cut short and timed by our own clock."""
        self._load(worker, num_thread)
        request = speed_request(self.model, _TOKENS, thread_option(num_thread))
        started = time.monotonic()
        arrivals: list[float] = []

        def seen_enough(__: str) -> bool:
            arrivals.append(time.monotonic() - started)
            return len(arrivals) >= _FEWEST_TOKENS and arrivals[-1] - arrivals[0] > _SAMPLE_SECONDS

        try:
            reply = worker.server.generate(request, timeout, seen_enough)
        except TimedOut as error:
            if not arrivals and timeout == self.timeout:
                worker.server.retry.rule_out_freeze(error)
            reply = None
        seconds = time.monotonic() - started
        if reply and reply.has_speed:
            speed = reply.tokens_per_sec
        elif reply and reply.end != SETTLED:
            raise ServerError("the reply had no timings")
        elif len(arrivals) >= _FEWEST_TOKENS:
            speed = (len(arrivals) - 1) / ((arrivals[-1] if reply else seconds) - arrivals[0])
        else:
            speed = max(len(arrivals), 1) / timeout  # as good as none
        return _Sample(speed, seconds, arrivals[_FEWEST_TOKENS - 1] if len(arrivals) >= _FEWEST_TOKENS else seconds)
