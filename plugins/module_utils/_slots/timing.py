"""A model's speed and latency: the samples that they still need, and the figures that follow."""

from __future__ import annotations

import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from .._engine.model_run import ModelRun
from .._engine.probes import SAMPLING, latency_request, speed_request, uncached
from .._engine.runner import UNCHECKED, TaskRunner
from .._engine.workers import ServerWorker
from .._types.model import Speed, SpeedSample
from .._types.reply import Reply, pooled_speed
from .._types.state import StoredTiming
from .._types.task import Task

GREETING = Task("form/latency", "general", "Hi", {"type": UNCHECKED})

_CLEARLY_BELOW = 0.85  # of min_tokens_per_sec
_NEAR = 0.07  # of min_tokens_per_sec, within which a model is timed for longer
_SHORT_TOKENS, _MIDDLE_TOKENS, _LONG_TOKENS = 16, 32, 64  # of a sample
_ENOUGH_TOKENS, _ENOUGH_WHEN_NEAR = 60, 120
_LEAST_SAMPLES, _MOST_SAMPLES = 3, 7
_CHEAP_SECONDS = 0.3
_AGREEMENT = 0.05  # between new timings and stored ones that may be pooled with them
_RETAKES = 3
_RELOAD_SECONDS = 1.0
_LONG_GREETING_TOKENS = 48
_SAME_PACE = 0.12  # wider than noise, and than the slowing of a long reply
_STORE_KEY = "timing"


def take_clean(take: Callable[[], Reply | None]) -> Reply | None:
    """Take a sample again when more than the model's own work is in its timings; the last try stands."""
    for __ in range(_RETAKES):
        reply = take()
        if reply is None or (
            not reply.waited and reply.load_s < _RELOAD_SECONDS and (reply.prompt_s or reply.generation_s)
        ):
            break
    return reply


@dataclass
class Timing:
    run: ModelRun
    samples: list[Reply] = field(default_factory=list)
    stored: StoredTiming = field(default_factory=StoredTiming)
    latencies_ms: list[float] = field(default_factory=list)
    prompt_speed: float | None = None
    waits: dict[str, float] = field(default_factory=dict)

    def take_samples(self, runner: TaskRunner, worker: ServerWorker) -> None:
        """For `verified`: each sample gives a latency and a speed. One will do, if it confirms the stored ones."""
        least = runner.settings.benchmark_thresholds.min_tokens_per_sec
        if not runner.settings.benchmark_fresh:
            self.stored = self.run.store.get(StoredTiming, _STORE_KEY) or self.stored
        for __ in range(_MOST_SAMPLES):
            if self.run.is_open_to(worker) and self._wants_sample(least):
                self._sample(runner, worker, _MIDDLE_TOKENS if len(self.samples) > 1 else _SHORT_TOKENS)
        if not self.samples:
            return
        confirmed = self._confirms_stored_speed()
        kept = [*(self.stored.samples if confirmed else ()), *self.samples][-_MOST_SAMPLES:]
        # The first sample after a load also reads the model's template, which a warm model has cached.
        latencies = [*(self.stored.latencies_ms if confirmed else ()), *map(_latency_ms, self.samples[1:])]
        latencies = latencies[-_MOST_SAMPLES:]
        self.latencies_ms = latencies or [_latency_ms(self.samples[0])]
        self.prompt_speed = self.stored.prompt_tok_per_sec if confirmed else None
        if not self.prompt_speed and self.speed() >= least:
            self.prompt_speed = self._time_prompt(runner, worker)
        self.run.store.put(_STORE_KEY, StoredTiming(kept, latencies, self.prompt_speed))

    def greet(self, runner: TaskRunner, worker: ServerWorker) -> None:
        """For `classic`: time "Hi". A stored reply stands only if it is long, and the model is as fast as it was."""

        def ask() -> Reply | None:
            return runner.ask(worker, self.run, GREETING, SAMPLING).reply

        stored = runner.recall(self.run, GREETING, SAMPLING)
        reply = stored.reply if stored and stored.reply and stored.reply.timed_tokens >= _LONG_GREETING_TOKENS else None
        if reply:
            self.top_up(runner, worker)
        if not (reply and abs(self.speed() - reply.tokens_per_sec) <= _SAME_PACE * reply.tokens_per_sec):
            reply = take_clean(ask) or take_clean(ask)
        if reply and (reply.prompt_s or reply.generation_s):
            self.latencies_ms = [1000 * (reply.prompt_s + reply.generation_s)]

    def wants_more(self) -> bool:
        """Whether this run has timed too few tokens. It takes more when they contradict the stored ones."""
        changed = self._timed(reused=True) and not self._confirms_stored_speed()
        return _tokens(self._timed()) < _ENOUGH_TOKENS * (1.5 if changed else 1)

    def top_up(self, runner: TaskRunner, worker: ServerWorker) -> None:
        for __ in range(_LEAST_SAMPLES + 1):
            if self.wants_more() and self.run.is_open_to(worker):
                self._sample(runner, worker, _LONG_TOKENS)

    def speed(self) -> float:
        return pooled_speed(self._counted())

    def was_crowded(self) -> bool:
        """Whether every timed reply had to wait behind another client."""
        return not self._timed() and bool(self._counted())

    def figures(self) -> Speed:
        replies, latencies = self._counted(), self.latencies_ms
        speeds = [reply.tokens_per_sec for reply in replies if reply.timed_tokens >= _SHORT_TOKENS - 1] or [
            self.speed()
        ]
        prompt_speed = self.prompt_speed or _prompt_speed(self._all(reused=False))
        return Speed(
            avg_tok_per_sec=round(self.speed(), 2),
            tok_per_sec_range=[round(min(speeds), 2), round(max(speeds), 2)],
            latency_ms=round(statistics.median(latencies), 1) if latencies else None,
            latency_range_ms=[round(min(latencies), 1), round(max(latencies), 1)] if latencies else None,
            prompt_tok_per_sec=prompt_speed and round(prompt_speed, 1),
            timed_on=sorted({reply.instance for reply in replies}),
            speed_samples=self._itemize(replies),
        )

    def _wants_sample(self, least: float) -> bool:
        samples, speed = self.samples, self.speed()
        if len(samples) > 1 and all(0 < each.tokens_per_sec < _CLEARLY_BELOW * least for each in samples):
            return False
        if 0 < speed < least and 0 < pooled_speed(self.stored.samples) < least:
            return False  # too slow, as it was before
        if _tokens(self._counted()) < (_ENOUGH_WHEN_NEAR if abs(speed - least) < _NEAR * least else _ENOUGH_TOKENS):
            return True
        if self._confirms_stored_speed() and self.stored.latencies_ms:
            return False
        return len(samples) < _LEAST_SAMPLES or samples[-1].prompt_s + samples[-1].generation_s < _CHEAP_SECONDS

    def _time_prompt(self, runner: TaskRunner, worker: ServerWorker) -> float | None:
        """A model that was loaded already has its template cached, unless a new system text displaces that."""
        if self.run.load_s is not None:
            return _prompt_speed(self.samples)
        reply = runner.send(worker, self.run, replace(latency_request(self.run.model), system=uncached("Be brief.")))
        return _prompt_speed([reply] if reply else [])

    def _confirms_stored_speed(self) -> bool:
        stored = pooled_speed(self._timed(reused=True))
        return bool(stored) and abs(pooled_speed(self._timed()) / stored - 1) <= _AGREEMENT

    def _itemize(self, counted: list[Reply]) -> list[SpeedSample]:
        probes, stored = set(map(id, self.samples)), set(map(id, self._all(reused=True)))
        groups = [("probe", [reply]) for reply in counted if id(reply) in probes]
        groups.append(("new", [reply for reply in counted if id(reply) not in probes and id(reply) not in stored]))
        groups.append(("stored", [reply for reply in counted if id(reply) in stored]))
        return [
            SpeedSample(source, len(own), _tokens(own), round(sum(reply.generation_s for reply in own), 4))
            for source, own in groups
            if own
        ]

    def _sample(self, runner: TaskRunner, worker: ServerWorker, tokens: int) -> None:
        if reply := take_clean(lambda: runner.send(worker, self.run, speed_request(self.run.model, tokens))):
            self.samples.append(reply)

    def _counted(self) -> list[Reply]:
        """This run's timed replies, with the stored ones if the speed is still the same."""
        stored = self._timed(reused=True) if self._confirms_stored_speed() else []
        return self._timed() + stored or [reply for reply in self._all(reused=False) if reply.has_speed]

    def _timed(self, reused: bool = False) -> list[Reply]:
        return [reply for reply in self._all(reused) if reply.has_speed and not reply.waited]

    def _all(self, reused: bool) -> list[Reply]:
        answers = list(self.run.answers.values())
        replies = [a.reply for a in answers if a.reply and a.reused == reused and a.undisturbed]
        return (self.stored.samples if reused else self.samples) + replies


def _latency_ms(reply: Reply) -> float:
    """By our clock, unless that holds a reload or a wait behind another client."""
    if reply.waited or reply.load_s >= _RELOAD_SECONDS:
        return 1000 * reply.prompt_s
    return 1000 * max(min(reply.first_token_s, reply.wall_s - reply.generation_s), reply.prompt_s)


def _tokens(replies: Sequence[Reply]) -> int:
    return sum(reply.timed_tokens for reply in replies)


def _prompt_speed(replies: Sequence[Reply]) -> float | None:
    """From the first: later prompts share a cached start, which their token counts include and their times do not."""
    return next((r.prompt_tokens / r.prompt_s for r in replies if r.prompt_s and r.prompt_tokens), None)
