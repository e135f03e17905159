"""Which worker takes which step next, so that all stay busy and models are seldom reloaded."""

from __future__ import annotations

import threading
from collections.abc import Sequence

from .._servers.retry import ServerGone
from .model_run import ModelRun, Step
from .workers import ServerWorker


class Policy:
    """What a run adds to the queue's own rules. This one is exhaustive: the steps that are planned, and no more."""

    quickest_first = False  # rather than the longest, which ends soonest

    def before_choice(self, run: ModelRun) -> None:
        """Called with the model that a worker has loaded, once that has no step left."""

    def extend(self, worker: ServerWorker, loaded: ModelRun | None, claimed: Sequence[ModelRun]) -> ModelRun | None:
        """Plan more steps for a worker that has none, and say for which model. `claimed` are loaded elsewhere."""
        return None

    def after_step(self, worker: ServerWorker, run: ModelRun, step: Step) -> None:
        """Called while the model still counts as being worked on."""

    def on_loss(self, worker: ServerWorker, error: ServerGone) -> None:
        """A server went away. Unless this raises, the others take over."""


class WorkQueue:
    """A worker keeps to one model while that has steps, then starts another, and only then helps another worker."""

    def __init__(self, runs: Sequence[ModelRun], policy: Policy, stopped: threading.Event) -> None:
        self.runs, self.policy, self.stopped = runs, policy, stopped
        self._changed = threading.Condition()
        self._loaded: dict[ServerWorker, ModelRun] = {}
        self._finished: set[ServerWorker] = set()  # those that have found nothing since the last step was taken

    def work(self, worker: ServerWorker) -> None:
        """Take steps until no worker has any left."""
        while not worker.lost and (run := self._take(worker)):
            step, succeeded = run.working[worker], False
            try:
                succeeded = step.do(worker)
            except ServerGone as error:
                worker.lost = str(error)
                self.policy.on_loss(worker, error)
            finally:
                if not succeeded:
                    with self._changed:
                        step.failed_on.add(worker)
                        run.steps.appendleft(step)
            self.policy.after_step(worker, run, step)
            with self._changed:
                del run.working[worker]
                self._changed.notify_all()

    def _take(self, worker: ServerWorker) -> ModelRun | None:
        if (loaded := self._loaded.get(worker)) and not loaded.steps:
            self.policy.before_choice(loaded)
        with self._changed:
            while not self.stopped.is_set():
                # Before choosing, or a verdict that came in between would be left out of the last decision.
                at_rest = all(run.is_at_rest for run in self.runs)
                if (run := self._choose(worker)) and (step := run.next_step(worker)):
                    run.steps.remove(step)
                    run.working[worker], self._loaded[worker] = step, run
                    self._finished.clear()
                    return run
                if at_rest:
                    self._finished.add(worker)
                if all(each.lost or each in self._finished for run in self.runs for each in run.offers):
                    self._changed.notify_all()
                    break
                self._changed.wait(0.1)
        return None

    def _choose(self, worker: ServerWorker) -> ModelRun | None:
        loaded = self._loaded.get(worker)
        if loaded and _may_start(loaded, worker):
            return loaded
        claimed = [run for other, run in self._loaded.items() if other is not worker]
        busy = [run for other, run in self._loaded.items() if other in run.working or run.next_step(other)]
        ready = [run for run in self.runs if _may_start(run, worker)]
        if untouched := [run for run in ready if run not in busy]:
            order = 1 if self.policy.quickest_first else -1
            return min(untouched, key=lambda run: (len(run.offers), order * run.seconds_left()))
        worth_a_load = (run for run in ready if run.working and run.seconds_left() > (run.load_s or 0))
        return self.policy.extend(worker, loaded, claimed) or max(worth_a_load, key=ModelRun.seconds_left, default=None)


def _may_start(run: ModelRun, worker: ServerWorker) -> bool:
    step = run.next_step(worker)
    return step is not None and (not run.working or all(each.task for each in (step, *run.working.values())))
