"""A worker for each server, and the pool that keeps them working side by side."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from pathlib import Path

from .._errors import Stopped
from .._servers.http import ServerError
from .._servers.server import IsSettled, Server
from .._types.model import ModelInfo
from .._types.records import ServerUse
from .._types.reply import Options, Reply, Request
from .instances import Instance
from .job import Job
from .residency import Residency


class ServerWorker:
    """One server, asked one thing at a time. `instance` is the Ollama behind it, where we can manage what is loaded."""

    def __init__(self, server: Server, instance: Instance | None = None) -> None:
        self.server, self.instance, self.url = server, instance, server.url
        self.clients: list[Server] = list({server, instance.client} if instance else {server})
        self.residency: Residency | None = None  # while a run has the instance
        self.options: Options = {}  # added to every request, such as num_thread
        self.use = ServerUse(self.url)
        self.best_speeds: dict[str, float] = {}  # by model
        self.failures = 0  # requests in a row that failed for good
        self.lost = ""  # why it takes no more work

    def lacks_memory_for(self, model: ModelInfo, num_ctx: int | None = None) -> str:
        """Why the server cannot hold the model, or nothing if it can, for all we know."""
        seen = self.residency.footprints.get(model.name) if self.residency else None
        return self.instance.lacks_memory_for(model, num_ctx, seen) if self.instance else ""

    def ask(self, model: ModelInfo, request: Request, timeout: float, is_settled: IsSettled | None = None) -> Reply:
        """The reply, after further tries if need be. Raises the last ServerError, ServerGone or Stopped."""
        request = replace(request, options={**self.options, **request.options})
        self.failures += 1
        reply = self.server.retry.run(lambda: self.try_once(model, request, timeout, is_settled))
        self.failures = 0
        return reply

    def try_once(self, model: ModelInfo, request: Request, timeout: float, is_settled: IsSettled | None) -> Reply:
        if self.residency:
            self.use.loading_s += self.residency.ensure_loaded(model, request.options)
        started = time.monotonic()
        try:
            reply = self.server.generate(request, timeout, is_settled)
        except ServerError:
            if self.residency:
                self.residency.forget()
            raise
        finally:
            self.use.generating_s += time.monotonic() - started
        self.use.tokens += reply.tokens or 0
        if reply.has_speed:
            self.best_speeds[model.name] = max(self.best_speeds.get(model.name, 0), reply.tokens_per_sec)
        if self.residency:
            prompt_tokens = reply.prompt_tokens or len(request.prompt) // 3  # a reply that was ended has no counts
            self.residency.note_exchange(model, prompt_tokens + (reply.tokens or len(reply.text) // 3))
        return reply


class WorkerPool:
    """Runs work on several workers at once, until it is done, fails, is cancelled or runs out of time."""

    def __init__(self, workers: Sequence[ServerWorker], job: Job, time_budget: float | None) -> None:
        self.workers, self.job = list(workers), job
        self.stopped = threading.Event()
        self.out_of_time = False
        self._deadline = time.monotonic() + (time_budget or float("inf"))

    def open(self, state_dir: Path, load_timeout: float) -> None:
        """Note what each instance holds."""
        for worker in self.workers:
            for client in worker.clients:
                client.retry.stopped = self.stopped
            if worker.instance:
                worker.residency = Residency(worker.instance, state_dir, load_timeout)

    def run(self, work: Callable[[ServerWorker], object], workers: Sequence[ServerWorker]) -> None:
        """Call `work` with each worker in its own thread. An error on one stops all, and is raised here."""
        with ThreadPoolExecutor(len(workers)) as threads:
            futures = [threads.submit(work, worker) for worker in workers]
            while wait(futures, timeout=0.1).not_done:
                self.out_of_time = time.monotonic() > self._deadline
                failed = any(future.done() and future.exception() for future in futures)
                if failed or self.out_of_time or self.job.cancelled.is_set():
                    self.stopped.set()
                    for client in (client for worker in self.workers for client in worker.clients):
                        client.connection.abort()  # on every round, since a request may have been about to start
        for future in futures:
            if not isinstance(future.exception(), Stopped):
                future.result()
        if self.stopped.is_set():
            raise Stopped("The run was stopped.")

    def close(self) -> list[str]:
        """Give each instance back what it held. Returns what went wrong."""
        for client in (client for worker in self.workers for client in worker.clients):
            client.retry.stopped = threading.Event()
        with ThreadPoolExecutor(len(self.workers)) as threads:
            residencies = (worker.residency for worker in self.workers if worker.residency)
            return [problem for problems in threads.map(Residency.restore, residencies) for problem in problems]
