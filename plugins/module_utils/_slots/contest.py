"""The measuring itself: each lane takes steps from the schedule until none is left."""

from __future__ import annotations

import contextlib
import itertools
import threading
import time
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from .._engine.crew import Crew, Lane
from .._engine.examiner import FAILURES_IN_A_ROW, Examiner
from .._engine.probes import SAMPLING, latency_request
from .._grading.form import FORM_TASKS
from .._servers.http import ServerError
from .._servers.reply import Reply
from .._servers.sizes import request_timeout
from .._text import duration
from .._types.task import CATEGORIES, Task
from .contender import LATENCY, TOP_UP, Contender, Step
from .race import FIRST_BATCH
from .schedule import Schedule
from .timing import GREETING, Send, take_clean

_LONG_GREETING_TOKENS = 48
_SAME_PACE = 0.12  # wider than noise, and than the slowing of a long reply
_WITNESSES = 4
_PARDONS = 2  # a witness may be broken too, so a model cannot be excused for ever
_QUIET_SECONDS = 30  # after which a line says that the run is still alive


def plan_first_visit(contender: Contender, examiner: Examiner) -> None:
    """Recall what is stored, and plan what every model does whatever the race says."""
    settings = examiner.settings
    for task in (*FORM_TASKS, *itertools.chain(*contender.checked.values())):
        if examiner.recall(contender.sheet, task, SAMPLING):
            contender.planned.add(task.id)
    if settings["benchmark_profile"] == "classic":
        contender.plan([FORM_TASKS[0], LATENCY, *FORM_TASKS[1:], TOP_UP])
        return
    count = None if settings["benchmark_exhaustive"] else FIRST_BATCH
    # Checked tasks go first, so that their code is graded while the form prompts are answered.
    checked = [task for category in CATEGORIES for task in contender.checked[category][:count]]
    by_category = ([task for task in FORM_TASKS if task.category == category] for category in CATEGORIES)
    contender.plan([LATENCY, *checked, *itertools.chain(*zip(*by_category)), TOP_UP])


class Contest:
    """With `time_alone`, only samples taken while the other is idle are timed."""

    def __init__(self, crew: Crew, examiner: Examiner, schedule: Schedule, time_alone: bool) -> None:
        self.crew = crew
        self.examiner = examiner
        self.settings = examiner.settings
        self.schedule = schedule
        self.time_alone = time_alone
        self._turnstile = threading.Lock()
        self._busy = {lane: threading.Lock() for lane in crew.lanes}
        self._announced = itertools.count(1)
        self._started = self._last_line = time.monotonic()
        self._seconds_done = 0.0  # in the schedule's rough reckoning

    def work(self, lane: Lane) -> None:
        while taken := self.schedule.take(lane):
            contender, step = taken
            try:
                self._take_step(lane, contender, step)
                if lane.failures >= FAILURES_IN_A_ROW:
                    self._tell_model_from_instance(lane, contender)
                contender.guessed_speed = contender.timing.speed() or contender.guessed_speed
                self._seconds_done += contender.seconds_for([step])
                self._report(lane, contender)
            finally:
                self.schedule.done(lane, contender)

    def _take_step(self, lane: Lane, contender: Contender, step: Step) -> None:
        if isinstance(step, Task):
            with self._turn(lane, alone=False):
                self.examiner.ask(lane, contender.sheet, step, SAMPLING, undisturbed=not self.time_alone)
        elif step == LATENCY or contender.timing.wants_more():
            with self._turn(lane, alone=self.time_alone):
                self._time(lane, contender, step)

    def _time(self, lane: Lane, contender: Contender, step: Step) -> None:
        send = partial(self.examiner.send, lane, contender.sheet)
        if step == LATENCY and self.settings["benchmark_profile"] == "classic":
            self._greet(lane, contender, send)
        elif step == LATENCY:
            self._screen_and_probe(contender, send)
        if step == TOP_UP or (self.time_alone and not contender.is_out):  # one wait for the other lane will do
            contender.timing.top_up(send)
        contender.timed = True

    def _tell_model_from_instance(self, lane: Lane, suspect: Contender) -> None:
        """If other models fail here too, it is the instance: wait for it, and hold nothing against this model."""
        others = [c for c in self.schedule.contenders if c is not suspect and lane in c.lanes and not c.sheet.problem]
        witnesses = sorted(others, key=lambda c: (not c.timing.speed(), c.sheet.model["size_gb"]))[:_WITNESSES]
        failed: list[ServerError] = []

        def hear_one() -> None:
            for model in (witness.sheet.model for witness in witnesses):
                try:
                    with self._turn(lane, alone=False):
                        lane.ask(model, latency_request(model), request_timeout(model, self.settings))
                    return
                except ServerError as error:
                    failed.append(error)
            if failed:
                raise failed[-1]

        try:
            lane.await_sign(hear_one, "fails with every model")
        finally:
            if failed and suspect.pardons < _PARDONS:
                self.schedule.pardon(suspect)

    def _screen_and_probe(self, contender: Contender, send: Send) -> None:
        spared = self.settings["benchmark_exhaustive"] or contender.sheet.model.get("named")
        least = 0 if spared else self.settings["benchmark_thresholds"]["min_tokens_per_sec"]
        contender.screened_out = contender.timing.is_too_slow(send, least)
        if not contender.is_out:
            contender.timing.probe_latency(send)

    def _greet(self, lane: Lane, contender: Contender, send: Send) -> None:
        """Time "Hi". A stored reply stands only if it is long, and the model is as fast as it was."""
        sheet, timing = contender.sheet, contender.timing

        def ask() -> Reply | None:
            return self.examiner.ask(lane, sheet, GREETING, SAMPLING).reply

        stored = self.examiner.recall(sheet, GREETING, SAMPLING)
        reply = stored.reply if stored and stored.reply and stored.reply.tokens > _LONG_GREETING_TOKENS else None
        if reply:
            timing.top_up(send)
        if not (reply and abs(timing.speed() - reply.tokens_per_sec) <= _SAME_PACE * reply.tokens_per_sec):
            reply = take_clean(ask) or take_clean(ask)
        if reply:
            timing.note_greeting(reply)

    @contextlib.contextmanager
    def _turn(self, lane: Lane, alone: bool) -> Iterator[None]:
        with contextlib.ExitStack() as held:
            with self._turnstile:  # or a lane that asks without pause would never let the other be alone
                for each in self.crew.lanes if alone else [lane]:
                    held.enter_context(self._busy[each])
            yield

    def _report(self, lane: Lane, contender: Contender) -> None:
        """A line when a model's first visit ends, and now and then in between."""
        at_end = contender.is_out or (not contender.steps and contender.working == {lane})
        if at_end and not contender.announced:
            contender.announced = True
            heading = f"[{next(self._announced)}/{len(self.schedule.contenders)}]"
        elif time.monotonic() - self._last_line > _QUIET_SECONDS:
            heading = "[race]" if contender.announced else "[busy]"
        else:
            return
        self._last_line = time.monotonic()
        standing = _standing(contender, self.settings)
        self.crew.job.say(f"{heading} {contender.name} on {lane.url}: {standing}; {self._time_left()}")

    def _time_left(self) -> str:
        pace = (time.monotonic() - self._started) / max(self._seconds_done, 1e-9)
        seconds = self.schedule.seconds_left() * min(pace, 2)
        return f"about {duration(seconds)} left" + (", plus close calls" if self.schedule.race else "")


def _standing(contender: Contender, settings: Mapping[str, Any]) -> str:
    if contender.sheet.problem:
        return f"failed, {contender.sheet.problem}"
    figures = contender.measurement()
    parts = [f"{figures['avg_tok_per_sec']:.1f} tok/s" if figures["avg_tok_per_sec"] else "no speed yet"]
    if contender.screened_out:
        return f"{parts[0]}, too slow to be worth more"
    for category in CATEGORIES:
        if settings["benchmark_profile"] == "verified":
            parts.append(f"{category} {figures[f'{category}_passed']}/{figures[f'{category}_asked']}")
        elif figures[f"{category}_form"] is not None:
            parts.append(f"{category} {figures[f'{category}_form']:.2f}")
    return ", ".join(parts)
