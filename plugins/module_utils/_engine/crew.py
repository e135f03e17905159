"""Lanes, one for each server, and the crew that keeps them working side by side."""

from __future__ import annotations

import contextlib
import dataclasses
import email.utils
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, TypeVar

from .._errors import SlotbenchError
from .._servers.http import ServerError, TimedOut, Unreachable
from .._servers.reply import Client, IsSettled, Reply, Request
from .job import Job
from .residency import Residency

# Pauses before each further try, by kind of failure.
_PAUSES = (0.1, 0.5)
_PAUSES_AFTER_TIMEOUT = (0.0,)
_PAUSES_BY_STATUS = {404: (0, 0, 0, 0.1, 0.2), 429: (1, 2, 4, 8, 16, 32), 503: (0.2, 1, 2)}
_LONGEST_RETRY_AFTER = 300
_RESTART_GRACE = 15

T = TypeVar("T")


class Halted(SlotbenchError):
    """The crew was stopped while this lane was at work."""


class InstanceGone(SlotbenchError):
    """A server stopped answering and did not come back."""


class Lane:
    """One server, asked one thing at a time."""

    def __init__(self, client: Client, residency: Residency | None = None) -> None:
        self.client = client
        self.url = client.connection.url
        self.residency = residency  # None where we cannot manage what is loaded
        self.options: dict[str, Any] = {}  # added to every request, such as num_thread
        self.halted = threading.Event()
        self.seconds_generating = 0.0
        self.tokens = 0
        self.failures = 0  # requests in a row that failed for good

    def ask(
        self, model: Mapping[str, Any], request: Request, timeout: float, is_settled: IsSettled | None = None
    ) -> Reply:
        """The reply, after further tries if need be. Raises the last ServerError, InstanceGone or Halted."""
        request = dataclasses.replace(request, options={**self.options, **request.options})
        self.failures += 1
        reply = self.persist(lambda: self._try(model, request, timeout, is_settled))
        self.failures = 0
        return reply

    def persist(self, attempt: Callable[[], T]) -> T:
        """What `attempt` returns, trying again after a failure and waiting for an instance that restarts."""
        failures = 0
        while True:
            try:
                return attempt()
            except ServerError as error:
                self._pause(0)
                if self.residency:
                    self.residency.forget()
                if isinstance(error, Unreachable) or error.status == 502:
                    self.await_sign(self.client.ping)
                pauses = _PAUSES_BY_STATUS.get(error.status or 0, _PAUSES)
                pauses = _PAUSES_AFTER_TIMEOUT if isinstance(error, TimedOut) else pauses
                if failures >= len(pauses):
                    raise
                self._pause(max(pauses[failures] if error.retry_after is None else 0, _seconds(error.retry_after)))
                failures += 1

    def describe(self) -> dict[str, Any]:
        """Where its time went."""
        return {
            "url": self.url,
            "loading_s": round(self.residency.seconds_loading if self.residency else 0, 2),
            "generating_s": round(self.seconds_generating, 2),
            "tokens": self.tokens,
        }

    def _try(self, model: Mapping[str, Any], request: Request, timeout: float, is_settled: IsSettled | None) -> Reply:
        self._pause(0)
        if self.residency:
            self.residency.ensure_loaded(model, request.options)
        started = time.monotonic()
        try:
            reply = self.client.generate(request, timeout, is_settled)
        finally:
            self.seconds_generating += time.monotonic() - started
        self.tokens += reply.tokens
        return reply

    def _pause(self, seconds: float) -> None:
        if self.halted.wait(seconds):
            raise Halted("The run was stopped.")

    def await_sign(self, sign_of_life: Callable[[], object], trouble: str = "went away") -> None:
        """Give the server a while to stop raising a ServerError."""
        deadline = time.monotonic() + _RESTART_GRACE
        while True:
            try:
                sign_of_life()
                return
            except ServerError as error:
                if time.monotonic() > deadline:
                    raise InstanceGone(
                        f"The instance at {self.url} {trouble} and was not back after {_RESTART_GRACE} s ({error}). "
                        "Restart it and run again."
                    ) from error
            self._pause(0.25)


def _seconds(retry_after: str | None) -> float:
    """A Retry-After header, which holds seconds or a date."""
    if not retry_after:
        return 0
    try:
        seconds = float(retry_after)
    except ValueError:
        date = email.utils.parsedate_tz(retry_after)
        seconds = email.utils.mktime_tz(date) - time.time() if date else 1
    return min(seconds, _LONGEST_RETRY_AFTER) if seconds > 0 else 0


class Crew:
    """Runs work on all lanes at once, until it is done, fails, is cancelled or runs out of time."""

    def __init__(self, lanes: Sequence[Lane], job: Job, time_budget: float | None = None) -> None:
        self.lanes = list(lanes)
        self.job = job
        self.halted = threading.Event()
        self.out_of_time = False
        self.warnings: list[str] = []
        self._deadline = time.monotonic() + (time_budget or float("inf"))
        for lane in lanes:
            lane.halted = self.halted

    def run(self, work: Callable[[Lane], object], lanes: Sequence[Lane] | None = None) -> None:
        """Call `work` with each lane in its own thread. An error on one halts all, and is raised here."""
        lanes = self.lanes if lanes is None else lanes
        with ThreadPoolExecutor(len(lanes)) as pool:
            futures = [pool.submit(work, lane) for lane in lanes]
            while wait(futures, timeout=0.1).not_done:
                self.out_of_time = time.monotonic() > self._deadline
                failed = any(future.done() and future.exception() for future in futures)
                if failed or self.out_of_time or self.job.cancelled.is_set():
                    self.halted.set()
                    for lane in self.lanes:  # on every round, since a request may have been just about to start
                        lane.client.connection.abort()
        for future in futures:
            if not isinstance(future.exception(), Halted):
                future.result()

    @contextlib.contextmanager
    def leaving_no_trace(self) -> Iterator[None]:
        """Whatever happens inside, each instance afterwards holds what it held; `warnings` says where it does not."""
        try:
            yield
        finally:
            residencies = [lane.residency for lane in self.lanes if lane.residency]
            with ThreadPoolExecutor(len(self.lanes)) as pool:
                for problems in pool.map(Residency.restore, residencies):
                    self.warnings += problems
