"""The course of every run: lock, preflight, budget, ask, store, grade, restore."""

from __future__ import annotations

import contextlib
import os
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from datetime import datetime, timezone
from pathlib import Path
from typing import Generic, TypeVar

from .._errors import SlotbenchError, Stopped
from .._host.kernel import kilobytes
from .._host.usage import Meter, playbook_process
from .._servers.names import normalize
from .._types.host import Host
from .._types.jobs import Started
from .._types.model import ModelInfo
from .._types.records import TimeSpent
from .._types.settings import Settings
from .findings import Findings
from .job import Job, start_job
from .liveness import watching
from .model_run import ModelRun, common_digest
from .preflight import Preflight
from .queue import Policy, WorkQueue
from .runner import TaskRunner
from .store import ReplyStore, fingerprint
from .workers import ServerWorker, WorkerPool

R = TypeVar("R")


class Run(ABC, Generic[R]):
    """A subclass reaches its servers and adds its models when it is made, plans their steps, and concludes.

    Nothing is written and no inference runs before `execute`. Whatever befalls that, `conclude` is called.
    """

    def __init__(self, settings: Settings, workers: Sequence[ServerWorker], host: Host, started: float) -> None:
        self.settings, self.workers, self.host = settings, list(workers), host
        self.started = datetime.fromtimestamp(started, timezone.utc).isoformat(timespec="seconds")
        self.simulated = any(client.simulated for worker in workers for client in worker.clients)
        self.store = ReplyStore(settings.state_dir)
        self.runner = TaskRunner(settings, session=str(started))
        self.runs: list[ModelRun] = []
        self.findings = Findings()
        self.warnings: list[str] = []
        self.failure = ""
        self._playbook = playbook_process()
        self._began = self._measuring_began = self._measuring_ended = time.monotonic()

    def intentions(self) -> list[str]:
        """What it would do, for check mode."""
        return []

    @abstractmethod
    def plan(self, job: Job) -> Policy:
        """Recall what is stored, give each model its steps, and say how they are to be taken."""

    @abstractmethod
    def conclude(self, job: Job) -> R:
        """The result."""

    def needs_preflight(self, worker: ServerWorker) -> bool:
        return worker.instance is not None and worker.server is worker.instance.client

    def add_model(self, name: str, offers: dict[ServerWorker, ModelInfo], *occasion: object) -> None:
        """A name without a digest may mean other weights tomorrow, so its replies serve only the same `occasion`."""
        if digest := common_digest(offers.values()):
            store = self.store.of(digest, sorted({each.instance.client.version for each in offers if each.instance}))
        else:
            store = self.store.of(sorted([w.url, m.name, m.digest or ""] for w, m in offers.items()), *occasion)
        self.runs.append(ModelRun(name, offers, store))

    def start(self, check_mode: bool) -> Started:
        """A module's result: the job to poll or, in check mode, the plan."""
        if check_mode:
            return {"plan": self.intentions()}
        urls = [worker.url for worker in self.workers]
        return start_job(self.execute, urls, self.settings.state_dir)

    def execute(self, job: Job) -> R:
        self._began = self._measuring_began = time.monotonic()
        self.pool = pool = WorkerPool(self.workers, job, self.settings.benchmark_time_budget)
        instances = [worker.instance for worker in self.workers if worker.instance]
        meter = Meter([each.placement for each in instances], [os.getpid(), *filter(None, [self._playbook])])
        preflight = self._preflight()
        try:
            pool.open(self.settings.state_dir, self.settings.benchmark_load_timeout)
            with watching(self.workers, self.runs, self.settings):
                self.findings = preflight.run(self.runs, meter)
                self._measuring_began = time.monotonic()
                pool.run(WorkQueue(self.runs, self.plan(job), pool.stopped).work, self.workers)
        except SlotbenchError as error:
            self.failure = "" if isinstance(error, Stopped) else str(error)
            pool.stopped.set()
        finally:
            self._measuring_ended = time.monotonic()
            for instance in instances:
                instance.other_work = meter.other_work(instance.placement)
            self.warnings += pool.close()
        preflight.review()
        self.runner.finish(abandon=job.cancelled.is_set())
        self._disown_changed_models()
        if (lost := [worker.lost for worker in self.workers if worker.lost]) and any(run.steps for run in self.runs):
            self.failure = self.failure or lost[0]
        self.warnings += [*(each for each in lost if each != self.failure), *self.store.warnings()]
        result = self.conclude(job)
        self.store.prune()
        return result

    def time_spent(self) -> TimeSpent:
        answers = [answer for run in self.runs for answer in run.answers.values()]
        return TimeSpent(
            total_s=round(time.monotonic() - self._began, 2),
            replies_new=sum(answer.reply is not None and not answer.reused for answer in answers),
            replies_reused=sum(answer.reused for answer in answers),
            preflight_s=round(self._measuring_began - self._began, 2),
            measuring_s=round(self._measuring_ended - self._measuring_began, 2),
            servers=[worker.use.rounded() for worker in self.workers],
            worker_memory_mb=round(kilobytes(Path("/proc/self/status"), "VmHWM") / 1000),
        )

    def _preflight(self) -> Preflight:
        used = [each for each in self.workers if any(each in run.offers for run in self.runs)]
        workers = list(filter(self.needs_preflight, used))
        name = fingerprint(type(self).__name__, [worker.url for worker in workers])
        path = self.settings.state_dir / "preflight" / f"{name}.json"
        return Preflight(self.pool, workers, self.host, self.settings, path)

    def _disown_changed_models(self) -> None:
        """A model that was pulled anew also loses its replies, which may be of either set of weights."""
        for worker in self.workers:
            with contextlib.suppress(SlotbenchError):
                installed = worker.instance.client.installed() if worker.instance else {}
                for run in (run for run in self.runs if worker in run.offers and run.offers[worker].digest):
                    now = installed.get(normalize(run.offers[worker].name))
                    if now is None:
                        run.changed, run.was_removed = "was removed during the run", True
                    elif now.digest != run.offers[worker].digest:
                        run.changed = "was replaced during the run; run again to measure it"
                        run.store.discard()
