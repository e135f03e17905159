"""A model's speed and latency: the samples that they still need, and the figures that follow."""

from __future__ import annotations

import statistics
from collections.abc import Callable
from dataclasses import dataclass, field

from .._engine.model_run import ModelRun
from .._engine.probes import SAMPLING, latency_request, speed_request
from .._engine.runner import UNCHECKED, TaskRunner
from .._engine.workers import ServerWorker
from .._types.model import Speed, SpeedSample
from .._types.reply import Reply, pooled_speed
from .._types.task import Task

GREETING = Task("form/latency", "general", "Hi", {"type": UNCHECKED})

CLEARLY_BELOW = 0.85  # of min_tokens_per_sec
_SCREEN_TOKENS = 16
_SAMPLE_TOKENS = 64
_ENOUGH_TOKENS = 60
_MOST_SAMPLES = 4
_AGREEMENT = 0.05  # between new timings and stored ones that may be pooled with them
_PROBES = 3
_CHEAP_PROBES, _CHEAP_PROBE_SECONDS = 7, 0.1
_RETAKES = 3
_RELOAD_SECONDS = 1.0
_LONG_GREETING_TOKENS = 48
_SAME_PACE = 0.12  # wider than noise, and than the slowing of a long reply


def is_clean(reply: Reply) -> bool:
    """Whether nothing but the model's own work is in its timings."""
    return not reply.waited and reply.load_s < _RELOAD_SECONDS and bool(reply.prompt_s or reply.generation_s)


def take_clean(take: Callable[[], Reply | None]) -> Reply | None:
    """Take a sample again when it waited behind another client; the last try stands."""
    for _ in range(_RETAKES):
        reply = take()
        if reply is None or is_clean(reply):
            break
    return reply


@dataclass
class Timing:
    run: ModelRun
    samples: list[Reply] = field(default_factory=list)
    latencies_ms: list[float] = field(default_factory=list)
    screened_out: bool = False  # as too slow to be worth a task

    def time_latency(self, runner: TaskRunner, worker: ServerWorker) -> None:
        """In `verified`, the speed screen comes with it."""
        settings = runner.settings
        if not settings.verified:
            self._greet(runner, worker)
            return
        spared = settings.benchmark_exhaustive or self.run.model.named
        self.screened_out = self._is_too_slow(
            runner, worker, 0 if spared else settings.benchmark_thresholds.min_tokens_per_sec
        )
        if not self.screened_out:
            self._probe_latency(runner, worker)

    def _is_too_slow(self, runner: TaskRunner, worker: ServerWorker, least: float) -> bool:
        """A slow sample may have been disturbed, so it has to show twice."""
        for _ in range(2):
            sample = self._sample(runner, worker, _SCREEN_TOKENS)
            if sample is None or not 0 < sample.tokens_per_sec < CLEARLY_BELOW * least:
                self.samples = self.samples[-1:]
                return False
        return True

    def _probe_latency(self, runner: TaskRunner, worker: ServerWorker) -> None:
        """Time the first token of short, uncached prompts; more of them where they cost next to nothing."""
        for count in range(1, _CHEAP_PROBES + 1):
            if not self.run.is_open_to(worker):
                return
            if reply := take_clean(lambda: runner.send(worker, self.run, latency_request(self.run.model))):
                self.latencies_ms.append(1000 * max(reply.first_token_s, reply.prompt_s))
            if count >= _PROBES and min(self.latencies_ms, default=0) > 1000 * _CHEAP_PROBE_SECONDS:
                return

    def _greet(self, runner: TaskRunner, worker: ServerWorker) -> None:
        """Time "Hi". A stored reply stands only if it is long, and the model is as fast as it was."""

        def ask() -> Reply | None:
            return runner.ask(worker, self.run, GREETING, SAMPLING).reply

        stored = runner.recall(self.run, GREETING, SAMPLING)
        reply = stored.reply if stored and stored.reply and (stored.reply.tokens or 0) > _LONG_GREETING_TOKENS else None
        if reply:
            self.top_up(runner, worker)
        if not (reply and abs(self.speed() - reply.tokens_per_sec) <= _SAME_PACE * reply.tokens_per_sec):
            reply = take_clean(ask) or take_clean(ask)
        if reply and (reply.prompt_s or reply.generation_s):
            self.latencies_ms = [1000 * (reply.prompt_s + reply.generation_s)]

    def wants_more(self) -> bool:
        """Whether this run has timed too few tokens. It takes more when they contradict the stored ones."""
        changed = self._timed(reused=True) and not self._confirms_stored_speed()
        return sum(reply.timed_tokens for reply in self._timed()) < _ENOUGH_TOKENS * (1.5 if changed else 1)

    def top_up(self, runner: TaskRunner, worker: ServerWorker) -> None:
        for _ in range(_MOST_SAMPLES):
            if self.wants_more() and self.run.is_open_to(worker):
                self._sample(runner, worker, _SAMPLE_TOKENS)

    def _confirms_stored_speed(self) -> bool:
        stored = pooled_speed(self._timed(reused=True))
        return bool(stored) and abs(pooled_speed(self._timed()) / stored - 1) <= _AGREEMENT

    def speed(self) -> float:
        return pooled_speed(self._counted())

    def was_crowded(self) -> bool:
        """Whether every timed reply had to wait behind another client."""
        return not self._timed() and bool(self._counted())

    def figures(self) -> Speed:
        replies = self._counted()
        speeds = [reply.tokens_per_sec for reply in replies if reply.timed_tokens + 1 >= _SCREEN_TOKENS] or [
            self.speed()
        ]
        latencies = self.latencies_ms
        # Later prompts share a cached start with earlier ones, which their token counts include and their times do not.
        first = next((reply for reply in self._all(reused=False) if reply.prompt_s), None)
        return Speed(
            avg_tok_per_sec=round(self.speed(), 2),
            tok_per_sec_range=[round(min(speeds), 2), round(max(speeds), 2)],
            latency_ms=round(statistics.median(latencies), 1) if latencies else None,
            latency_range_ms=[round(min(latencies), 1), round(max(latencies), 1)] if latencies else None,
            prompt_tok_per_sec=round(first.prompt_tokens / first.prompt_s, 1)
            if first and first.prompt_tokens
            else None,
            timed_on=sorted({reply.instance for reply in replies}),
            speed_samples=self._itemize(replies),
        )

    def _itemize(self, counted: list[Reply]) -> list[SpeedSample]:
        probes, stored = set(map(id, self.samples)), set(map(id, self._all(reused=True)))
        groups = [("probe", [reply]) for reply in counted if id(reply) in probes]
        groups.append(("new", [reply for reply in counted if id(reply) not in probes and id(reply) not in stored]))
        groups.append(("stored", [reply for reply in counted if id(reply) in stored]))
        return [
            SpeedSample(source, len(own), sum(r.timed_tokens for r in own), round(sum(r.generation_s for r in own), 4))
            for source, own in groups
            if own
        ]

    def _sample(self, runner: TaskRunner, worker: ServerWorker, tokens: int) -> Reply | None:
        reply = take_clean(lambda: runner.send(worker, self.run, speed_request(self.run.model, tokens)))
        if reply is not None:
            self.samples.append(reply)
        return reply

    def _counted(self) -> list[Reply]:
        """This run's timed replies, with the stored ones if the speed is still the same."""
        stored = self._timed(reused=True) if self._confirms_stored_speed() else []
        return self._timed() + stored or [reply for reply in self._all(reused=False) if reply.has_speed]

    def _timed(self, reused: bool = False) -> list[Reply]:
        return [reply for reply in self._all(reused) if reply.has_speed and not reply.waited]

    def _all(self, reused: bool) -> list[Reply]:
        answers = list(self.run.answers.values())
        replies = [a.reply for a in answers if a.reply and a.reused == reused and a.undisturbed]
        return replies if reused else self.samples + replies
