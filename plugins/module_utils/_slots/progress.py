"""The slot benchmark's progress lines, and the time that is left."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence

from .._engine.job import Job
from .._engine.model_run import ModelRun, Step
from .._engine.workers import ServerWorker
from .._text import duration
from .._types.model import Measurement
from .._types.settings import Settings
from .._types.task import CATEGORIES, TOOLS
from .race import Race

_QUIET_SECONDS = 30  # after which a line says that the run is still alive
TASK_TOKENS = 50  # the rough cost of a checked task
_USUAL_PACE = 0.7  # of two workers that also read prompts
_USUAL_TASKS = 40  # that the race asks of a model


class Progress:
    """A line when a model's first steps are done, and now and then in between."""

    def __init__(
        self, job: Job, runs: Sequence[ModelRun], measure: Callable[[ModelRun], Measurement], settings: Settings
    ) -> None:
        self.job, self.runs, self.measure, self.settings = job, runs, measure, settings
        self._announced: list[ModelRun] = []
        self._tasks_began = self._last_line = time.monotonic()
        self._seconds_done = 0.0  # of tasks, in the steps' rough reckoning

    def note(self, worker: ServerWorker, run: ModelRun, step: Step, race: Race | None) -> None:
        if step.task:
            self._seconds_done += step.tokens / run.tokens_per_sec
        elif not self._seconds_done:
            self._tasks_began = time.monotonic()
        if run not in self._announced and (run.problem or (not run.steps and len(run.working) == 1)):
            self._announced.append(run)
            heading = f"[{len(self._announced)}/{len(self.runs)}]"
        elif time.monotonic() - self._last_line > _QUIET_SECONDS:
            heading = "[race]" if run in self._announced else "[busy]"
        else:
            return
        self._last_line = time.monotonic()
        standing = f"failed, {run.problem}" if run.problem else _standing(self.measure(run))
        left = duration(self._seconds_left(race))
        self.job.say(f"{heading} {run.name} on {worker.url}: {standing}; about {left} left")

    def _seconds_left(self, race: Race | None) -> float:
        """All that is planned or expected, at the tasks' pace so far, which covers prompts, loads and other workers."""
        racing = self.settings.verified and not self.settings.benchmark_exhaustive
        least_speed = self.settings.benchmark_thresholds.min_tokens_per_sec
        expected = race.expected_tasks() if race else {}
        seconds = race.expected_check_seconds() if race and racing else 0.0
        for run in (run for run in self.runs if not run.problem):
            answered = sum(answer.task.category in CATEGORIES for answer in list(run.answers.values()))
            unknown = _USUAL_TASKS if run.tokens_per_sec >= least_speed and not answered else 0
            raced = racing * max(expected.get(run.name, unknown) - answered, 0) * TASK_TOKENS / run.tokens_per_sec
            seconds += max(run.seconds_left(), raced) if run.name in expected else run.seconds_left() + raced
        elapsed = time.monotonic() - self._tasks_began
        return seconds * (elapsed / self._seconds_done if self._seconds_done else _USUAL_PACE)


def _standing(measured: Measurement) -> str:
    speed = measured.speed.avg_tok_per_sec
    parts = [f"{speed:.1f} tok/s" if speed else "no speed yet"]
    if measured.screened_out:
        return f"{parts[0]}, too slow for a slot"
    for category in (*CATEGORIES, TOOLS):
        tally = measured.tally(category)
        if tally.asked:
            parts.append(f"{category} {tally.passed}/{tally.asked}")
        elif tally.form is not None:
            parts.append(f"{category} {tally.form:.2f}")
    return ", ".join(parts)
