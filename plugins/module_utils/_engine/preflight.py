"""A trial of seconds that finds out whether the instances' speeds can be trusted, and how to get their real ones."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Sequence
from pathlib import Path

from .._host.usage import Meter
from .._servers.http import ServerError
from .._servers.sizes import request_timeout
from .._types import stored
from .._types.host import Host
from .._types.records import Trial
from .._types.settings import Settings
from .._types.state import StoredTrials
from .findings import BUSY, Findings
from .model_run import ModelRun
from .store import fingerprint
from .trials import Trials, thread_option
from .workers import ServerWorker, WorkerPool

_TIMEOUT = 30.0
_MODELS_TO_TRY = 3
_REMEMBERED_S = 30 * 86400
_OUTDONE = 1.3  # a later reply that is so much faster shows that the trial was held back


class Preflight:
    """Its findings are kept at `path`, unless they may be owed to a passing state of the host."""

    def __init__(
        self, pool: WorkerPool, workers: Sequence[ServerWorker], host: Host, settings: Settings, path: Path
    ) -> None:
        self.pool, self.workers, self.settings, self.path = pool, workers, settings, path
        self.instances = [worker.instance for worker in workers if worker.instance]
        self.findings = Findings(self.instances)
        self._key = fingerprint(host, [(i.url, i.client.version, i.threads, i.placement) for i in self.instances])

    def run(self, runs: Sequence[ModelRun], meter: Meter) -> Findings:
        """Remembered findings, or new ones. Each worker then carries the thread count that it is served with."""
        if self.workers and not self._recall():
            together = any(set(self.workers) <= run.offers.keys() for run in runs)
            for group in [self.workers] if together else [[worker] for worker in self.workers]:
                self.findings.trials.update(self._first_trial_that_runs(group, runs))
            if self._will_last(meter):
                learned = {each.url: each.learned for each in self.instances}
                stored.write(self.path, StoredTrials(self._key, self.findings.trials, learned, time.time()))
        for worker in self.workers:
            worker.options = thread_option(self.findings.num_thread(worker.url))
        return self.findings

    def review(self) -> None:
        """After the run: forget trials that the same model has since outdone."""
        for worker in self.workers:
            trial = self.findings.trials.get(worker.url)
            if trial and worker.best_speeds.get(trial.model, 0) > _OUTDONE * self.findings.alone(worker.url):
                with contextlib.suppress(OSError):
                    self.path.unlink()

    def _recall(self) -> bool:
        kept = None if self.settings.benchmark_fresh else stored.recall(StoredTrials, self.path)
        if not (kept and kept.fingerprint == self._key and 0 <= time.time() - kept.taken < _REMEMBERED_S):
            return False
        self.findings.trials.update(kept.trials)
        for instance in self.instances:
            instance.learned = kept.learned.get(instance.url, instance.learned)
        return True

    def _will_last(self, meter: Meter) -> bool:
        """A finding against an instance may be mended unseen, so it has to be made anew on every run."""
        findings = self.findings
        if len(findings.trials) < len(self.workers) or findings.slow_twin or findings.interfere:
            return False
        return all((meter.other_work(each.placement) or 0) < BUSY for each in self.instances)

    def _first_trial_that_runs(self, workers: Sequence[ServerWorker], runs: Sequence[ModelRun]) -> dict[str, Trial]:
        shared = [run for run in runs if all(w in run.offers and not w.lacks_memory_for(run.model) for w in workers)]
        for run in sorted(shared, key=lambda run: run.model.size_gb)[:_MODELS_TO_TRY]:
            self.pool.job.say(f"Preflight: trying {run.name} on each instance")
            timeout = min(_TIMEOUT, request_timeout(run.model, self.settings))
            with contextlib.suppress(ServerError):
                return Trials(self.pool, workers, run.model, timeout).run()
        return {}
