"""The adaptive policy: every model is timed, and then asked only what the race wants to know."""

from __future__ import annotations

import contextlib
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial

from .._engine.job import Job
from .._engine.model_run import FAILURES_IN_A_ROW, ModelRun, Step, guess_speeds
from .._engine.probes import SAMPLING
from .._engine.queue import Policy
from .._engine.runner import TaskRunner
from .._engine.workers import ServerWorker
from .._grading.form import FORM_TASKS
from .._servers.retry import ServerGone
from .._types.model import Measurement
from .._types.task import CATEGORIES, TOOLS, Task
from .bad_day import SLOWED
from .control import instance_was_at_fault
from .measurement import Checked, measure
from .needs import WAIT, known_lack, wait_key
from .progress import TASK_TOKENS, Progress
from .race import BATCH, Question, Race
from .timing import Timing
from .waiting import measure_wait, recall_wait

_FORM_TOKENS, _TIMING_TOKENS = 270, 100
_RESETS = 2  # a control model may be broken too, so a model cannot be excused for ever
_VERDICT_PATIENCE = 0.25  # seconds that a worker waits for its model's last verdict before it turns to another model
_LONGEST_STAY = 4 * BATCH  # tasks in a row for one model while others are in doubt too
_SETTLED_BEFORE = 1.5  # the urgency that reopens a race which stored replies had ended


class AdaptivePolicy(Policy):
    """`checked` has the tasks that can be asked, and `usual_speeds` those of the holders in the previous selection.

    With `time_alone`, only samples taken while every other worker is idle are timed.
    """

    def __init__(
        self,
        timings: dict[ModelRun, Timing],
        checked: Checked,
        runner: TaskRunner,
        race: Callable[[Mapping[str, Measurement]], Race],
        usual_speeds: Mapping[str, float],
        job: Job,
        time_alone: bool,
    ) -> None:
        self.timings, self.checked, self.runner, self.time_alone = timings, checked, runner, time_alone
        self.settings = runner.settings
        self.quickest_first = bool(self.settings.benchmark_time_budget)  # to know as many models as possible
        self._make_race, self._usual_speeds = race, dict(usual_speeds)
        self._speeds: dict[ModelRun, float] = {}
        self._race: tuple[object, Race] | None = None
        self._progress = Progress(job, list(timings), self._measure, self.settings)
        self._planned: dict[ModelRun, set[str]] = {run: set() for run in timings}  # answered or among the steps
        self._resets: Counter[ModelRun] = Counter()
        self._stay: Counter[ServerWorker] = Counter()
        self._measured: dict[str, tuple[object, Measurement]] = {}
        self._turnstile = threading.Lock()
        self._busy = {worker: threading.Lock() for run in timings for worker in run.offers}
        for run in timings:
            self._plan_first_steps(run)
        self._least_urgency = (
            _SETTLED_BEFORE if all(run.answers for run in timings if run.name in usual_speeds) and usual_speeds else 1
        )

    def before_choice(self, run: ModelRun) -> None:
        run.await_verdicts(_VERDICT_PATIENCE if self.settings.verified else 0)

    def extend(self, worker: ServerWorker, loaded: ModelRun | None, claimed: Sequence[ModelRun]) -> ModelRun | None:
        """Plan for the model that is loaded if it may stay, or else for the one that the race wants most."""
        idle = {run.name: run for run in self.timings if run.is_open_to(worker) and run.is_at_rest}
        if slowed := next((run for run in idle.values() if self._seems_disturbed(run)), None):
            slowed.steps.append(Step(partial(self._time_again, slowed), _TIMING_TOKENS))
            return slowed
        wanted = [(idle[each.name], each) for each in (self._next_questions() if idle else ()) if each.name in idle]
        if not wanted:
            return None
        may_stay = self._stay[worker] < _LONGEST_STAY
        run, question = min(wanted, key=lambda pair: (pair[0] in claimed, (pair[0] is loaded) != may_stay))
        self._stay[worker] = self._stay[worker] + question.tasks if run is loaded else 0
        self._least_urgency = 1
        if question.check == WAIT:
            self._planned[run].add(f"{WAIT}/{question.category}")
            run.steps.append(Step(partial(self._time_wait, run, question.category), _TIMING_TOKENS))
        else:
            self._plan_tasks(run, self._unplanned(run, question.check or question.category)[: question.tasks])
        return run

    def after_step(self, worker: ServerWorker, run: ModelRun, step: Step) -> None:
        if worker.failures >= FAILURES_IN_A_ROW:
            with self._turn(worker, alone=False):
                excused = instance_was_at_fault(worker, [r for r in self.timings if r is not run], self.settings)
            if excused and self._resets[run] < _RESETS:
                self._resets[run] += 1
                run.reset_failures(worker)
        if speed := self.timings[run].speed():  # in a first run, this is all that is known of the others too
            self._speeds[run] = speed
            guess_speeds([run] if self._usual_speeds else self.timings, dict(self._speeds))
        self._progress.note(worker, run, step, self._race and self._race[1])

    def on_loss(self, worker: ServerWorker, error: ServerGone) -> None:
        raise error

    def _plan_first_steps(self, run: ModelRun) -> None:
        settings = self.settings
        for task in (*FORM_TASKS * (not settings.verified), *(task for each in self.checked.values() for task in each)):
            if self.runner.recall(run, task, SAMPLING):
                self._planned[run].add(task.id)
        timing = Step(partial(self._time, run), _TIMING_TOKENS)
        if not settings.verified:
            self._plan_tasks(run, FORM_TASKS[:1])
            run.steps.append(timing)
            self._plan_tasks(run, FORM_TASKS)
            run.steps.append(Step(partial(self._top_up, run), 1))
            return
        run.steps.append(timing)
        for category in (each for each in CATEGORIES if not known_lack(run.model, settings.need(each))):
            if settings.benchmark_exhaustive:
                self._plan_tasks(run, self.checked[category])
                self._plan_tasks(run, self.checked[TOOLS] if settings.need(category).tools else ())
            elif run.model.named:
                self._plan_tasks(run, self.checked[category][:BATCH])

    def _plan_tasks(self, run: ModelRun, tasks: Iterable[Task]) -> None:
        for task in (task for task in tasks if task.id not in self._planned[run]):
            self._planned[run].add(task.id)
            tokens = _FORM_TOKENS if task in FORM_TASKS else TASK_TOKENS
            run.steps.append(Step(partial(self._ask, run, task), tokens, task))

    def _unplanned(self, run: ModelRun, suite: str) -> list[Task]:
        return [task for task in self.checked[suite] if task.id not in self._planned[run]]

    def _next_questions(self) -> list[Question]:
        """A model's needs are checked once its tasks are settled, and the costly wait once everybody's are."""
        runs = {run.name: run for run in self.timings if not run.problem}
        askable = [each for each in self._questions() if each.name in runs and self._can_ask(runs[each.name], each)]
        racing = {each.name for each in askable if each.urgency}
        return [
            each for each in askable if not (each.check and (each.name in racing or (each.check == WAIT and racing)))
        ]

    def _can_ask(self, run: ModelRun, question: Question) -> bool:
        if question.check == WAIT:
            return f"{WAIT}/{question.category}" not in self._planned[run]
        is_urgent = question.urgency is None or question.urgency > self._least_urgency
        return is_urgent and bool(self._unplanned(run, question.check or question.category))

    def _seems_disturbed(self, run: ModelRun) -> bool:
        """A holder that is much slower than it was is timed once more, later and perhaps elsewhere."""
        return self.settings.verified and 0 < self.timings[run].speed() < SLOWED * self._usual_speeds.get(run.name, 0)

    def _ask(self, run: ModelRun, task: Task, worker: ServerWorker) -> bool:
        with self._turn(worker, alone=False):
            return self.runner.ask(worker, run, task, SAMPLING, timed=not self.time_alone).is_final

    def _time(self, run: ModelRun, worker: ServerWorker) -> bool:
        timing = self.timings[run]
        with self._turn(worker, self.time_alone):
            (timing.take_samples if self.settings.verified else timing.greet)(self.runner, worker)
            if self.time_alone and not self.settings.verified:  # one wait for the other worker will do
                timing.top_up(self.runner, worker)
        for category in CATEGORIES if timing.speed() and not self.settings.benchmark_fresh else ():
            if seconds := recall_wait(run, self.settings.need(category), timing.speed()):
                timing.waits[wait_key(self.settings.need(category))] = seconds
        return bool(timing.latencies_ms)

    def _time_again(self, run: ModelRun, worker: ServerWorker) -> bool:
        first, self.timings[run] = self.timings[run], Timing(run)
        del self._usual_speeds[run.name]
        try:
            self._time(run, worker)
        finally:
            self.timings[run] = max(first, self.timings[run], key=lambda each: (bool(each.latencies_ms), each.speed()))
        return True

    def _top_up(self, run: ModelRun, worker: ServerWorker) -> bool:
        if self.timings[run].wants_more():
            with self._turn(worker, self.time_alone):
                self.timings[run].top_up(self.runner, worker)
        return run.is_open_to(worker)

    def _time_wait(self, run: ModelRun, category: str, worker: ServerWorker) -> bool:
        timing = self.timings[run]
        with self._turn(worker, self.time_alone):
            seconds = measure_wait(self.runner, worker, run, self.settings.need(category), timing.speed())
        if seconds is not None:
            timing.waits[wait_key(self.settings.need(category))] = seconds
        return seconds is not None

    def _measure(self, run: ModelRun) -> Measurement:
        return measure(self.timings[run], self.checked, self.settings)

    def _questions(self) -> list[Question]:
        """Worked out anew only when a model has come to rest with more to show."""
        if any(run.answers and not timing.latencies_ms and not run.is_at_rest for run, timing in self.timings.items()):
            return []  # its stored answers may settle the race, once it is timed
        for run, timing in self.timings.items():
            known = len(run.answers), id(timing), len(timing.samples), len(timing.waits)
            if run.problem:
                self._measured.pop(run.name, None)
            elif run.is_at_rest and timing.speed() and self._measured.get(run.name, [None])[0] != known:
                self._measured[run.name] = (known, self._measure(run))
        state = (
            {name: known for name, (known, __) in self._measured.items()},
            [bool(run.problem) for run in self.timings],
        )
        if not self._race or self._race[0] != state:
            self._race = state, self._make_race({name: measured for name, (__, measured) in self._measured.items()})
        return self._race[1].questions

    @contextlib.contextmanager
    def _turn(self, worker: ServerWorker, alone: bool) -> Iterator[None]:
        with contextlib.ExitStack() as held:
            with self._turnstile:  # or a worker that asks without pause would never let the other be alone
                for each in self._busy if alone else [worker]:
                    held.enter_context(self._busy[each])
            yield
