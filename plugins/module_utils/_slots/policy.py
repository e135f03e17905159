"""The adaptive policy: what every model does first, and more tasks where the race asks for them."""

from __future__ import annotations

import contextlib
import itertools
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from .._engine.job import Job
from .._engine.model_run import FAILURES_IN_A_ROW, ModelRun, Step
from .._engine.probes import SAMPLING
from .._engine.queue import Policy
from .._engine.runner import TaskRunner
from .._engine.workers import ServerWorker
from .._grading.form import FORM_TASKS
from .._servers.retry import ServerGone
from .._types.model import Measurement
from .._types.task import CATEGORIES, Task
from .control import instance_was_at_fault
from .measurement import Checked, measure
from .progress import Progress
from .race import FIRST_BATCH, Race, batch_size
from .timing import Timing

_USUAL_TOKENS = {"form": 270, "code": 70}
_OTHER_TOKENS = 40
_RESETS = 2  # a control model may be broken too, so a model cannot be excused for ever
_VERDICT_PATIENCE = 0.25  # seconds that a worker waits for its model's last verdict before it turns to another model
_LONGEST_STAY = 4  # batches in a row for one model while others are in doubt too


class AdaptivePolicy(Policy):
    """With `time_alone`, only samples taken while every other worker is idle are timed."""

    def __init__(
        self,
        timings: Sequence[Timing],
        checked: Checked,
        runner: TaskRunner,
        race: Race | None,
        job: Job,
        time_alone: bool,
    ) -> None:
        self.timings = {timing.run: timing for timing in timings}
        self.checked, self.runner, self.race, self.time_alone = checked, runner, race, time_alone
        self.settings = runner.settings
        self.quickest_first = bool(self.settings.benchmark_time_budget)  # to know as many models as possible
        self._progress = Progress(job, list(self.timings), self._measure)
        self._planned: dict[ModelRun, set[str]] = {run: set() for run in self.timings}  # answered or among the steps
        self._resets: Counter[ModelRun] = Counter()
        self._stay: Counter[ServerWorker] = Counter()
        self._measured: dict[str, tuple[int, Measurement]] = {}
        self._turnstile = threading.Lock()
        self._busy = {worker: threading.Lock() for run in self.timings for worker in run.offers}
        for run in self.timings:
            self._plan_first_steps(run)

    def before_choice(self, run: ModelRun) -> None:
        if self.race:
            run.await_verdicts(_VERDICT_PATIENCE)

    def extend(self, worker: ServerWorker, loaded: ModelRun | None, claimed: Sequence[ModelRun]) -> ModelRun | None:
        """Plan a batch for a model in doubt: the one that is loaded if it may stay, or else the most doubtful."""
        idle = {run.name: run for run in self.timings if run.is_open_to(worker) and run.is_at_rest}
        in_doubt = self.race.in_doubt(self._measurements()) if self.race and idle else []
        batches = [(idle[name], kind) for name, kind in in_doubt if name in idle and self._unplanned(idle[name], kind)]
        if not batches:
            return None
        may_stay = self._stay[worker] < _LONGEST_STAY
        run, category = min(batches, key=lambda batch: (batch[0] in claimed, (batch[0] is loaded) != may_stay))
        self._stay[worker] = self._stay[worker] + 1 if run is loaded else 0
        unplanned = self._unplanned(run, category)
        run.steps += self._task_steps(run, unplanned[: batch_size(len(self.checked[category]) - len(unplanned))])
        return run

    def after_step(self, worker: ServerWorker, run: ModelRun, step: Step) -> None:
        if worker.failures >= FAILURES_IN_A_ROW:
            with self._turn(worker, alone=False):
                excused = instance_was_at_fault(worker, [r for r in self.timings if r is not run], self.settings)
            if excused and self._resets[run] < _RESETS:
                self._resets[run] += 1
                run.reset_failures(worker)
        run.tokens_per_sec = self.timings[run].speed() or run.tokens_per_sec
        self._progress.note(worker, run, step, racing=bool(self.race))

    def on_loss(self, worker: ServerWorker, error: ServerGone) -> None:
        raise error

    def _plan_first_steps(self, run: ModelRun) -> None:
        for task in (*FORM_TASKS, *itertools.chain(*self.checked.values())):
            if self.runner.recall(run, task, SAMPLING):
                self._planned[run].add(task.id)
        latency, top_up = Step(partial(self._time, run), _OTHER_TOKENS), Step(partial(self._top_up, run), 1)
        if not self.settings.verified:
            first, rest = self._task_steps(run, FORM_TASKS[:1]), self._task_steps(run, FORM_TASKS[1:])
            run.steps += [*first, latency, *rest, top_up]
            return
        count = None if self.settings.benchmark_exhaustive else FIRST_BATCH
        # Checked tasks go first, so that their code is graded while the form prompts are answered.
        checked = [task for category in CATEGORIES for task in self.checked[category][:count]]
        run.steps += [latency, *self._task_steps(run, [*checked, *FORM_TASKS]), top_up]

    def _task_steps(self, run: ModelRun, tasks: Iterable[Task]) -> list[Step]:
        new = [task for task in tasks if task.id not in self._planned[run]]
        self._planned[run].update(task.id for task in new)
        return [Step(partial(self._ask, run, t), _USUAL_TOKENS.get(t.check["type"], _OTHER_TOKENS), t) for t in new]

    def _unplanned(self, run: ModelRun, category: str) -> list[Task]:
        return [task for task in self.checked[category] if task.id not in self._planned[run]]

    def _ask(self, run: ModelRun, task: Task, worker: ServerWorker) -> bool:
        with self._turn(worker, alone=False):
            return self.runner.ask(worker, run, task, SAMPLING, timed=not self.time_alone).is_final

    def _time(self, run: ModelRun, worker: ServerWorker) -> bool:
        timing = self.timings[run]
        with self._turn(worker, self.time_alone):
            timing.time_latency(self.runner, worker)
            if timing.screened_out:
                run.steps.clear()
            elif self.time_alone:  # one wait for the other worker will do
                timing.top_up(self.runner, worker)
        return timing.screened_out or bool(timing.latencies_ms)

    def _top_up(self, run: ModelRun, worker: ServerWorker) -> bool:
        if self.timings[run].wants_more():
            with self._turn(worker, self.time_alone):
                self.timings[run].top_up(self.runner, worker)
        return run.is_open_to(worker)

    def _measure(self, run: ModelRun) -> Measurement:
        return measure(self.timings[run], self.checked, self.settings)

    def _measurements(self) -> dict[str, Measurement]:
        """Worked out anew only when a model has come to rest with more answers."""
        for run, timing in self.timings.items():
            count = len(run.answers) + len(timing.samples)
            if run.problem or timing.screened_out:
                self._measured.pop(run.name, None)
            elif run.is_at_rest and self._measured.get(run.name, (-1,))[0] != count and timing.speed():
                self._measured[run.name] = (count, self._measure(run))
        return {name: measurement for name, (_, measurement) in self._measured.items()}

    @contextlib.contextmanager
    def _turn(self, worker: ServerWorker, alone: bool) -> Iterator[None]:
        with contextlib.ExitStack() as held:
            with self._turnstile:  # or a worker that asks without pause would never let the other be alone
                for each in self._busy if alone else [worker]:
                    held.enter_context(self._busy[each])
            yield
