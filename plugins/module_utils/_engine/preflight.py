"""A trial of seconds that finds out whether the instances' speeds can be trusted, and how to get their real ones."""

from __future__ import annotations

import contextlib
import json
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from .._errors import InputError
from .._files import FORMAT_VERSION, PRIVATE, read_json, write_atomically
from .._host.topology import Host
from .._servers.http import ServerError, TimedOut
from .._servers.reply import SETTLED
from .._servers.sizes import request_timeout
from .crew import Crew, Halted, Lane
from .instances import Instance
from .probes import speed_request
from .store import fingerprint

OVERSUBSCRIBED = 2.0  # tuned over plain speed
WORTH_MENTIONING = 1.15
FAR_SLOWER = 0.6  # of its twin's speed
UNDISTURBED = 0.88  # of its own speed alone

_TOKENS = 24
_SAMPLE_SECONDS = 2.0
_TIMEOUT = 30.0
_MODELS_TO_TRY = 3
_PAUSES_TOGETHER = (0, 0.4, 0.4)  # before each try, so that one burst of other work cannot spoil them all


@dataclass
class Trial:
    """One instance's speeds in tok/s, and what follows from them."""

    plain: float
    tuned: float | None = None  # with the thread count that fits
    together: float | None = None  # as served, while its twin generates
    num_thread: int | None = None  # set when plain calls are too slow to serve

    @property
    def alone(self) -> float:
        return self.tuned if self.tuned and self.num_thread else self.plain


@dataclass
class Findings:
    model: str = ""
    trials: dict[str, Trial] = field(default_factory=dict)  # by URL; empty when no model would run

    @property
    def slow_twin(self) -> str | None:
        fastest = max((trial.alone for trial in self.trials.values()), default=0)
        return next((url for url, trial in self.trials.items() if trial.alone < FAR_SLOWER * fastest), None)

    @property
    def interfere(self) -> bool:
        return any(trial.together and trial.together < UNDISTURBED * trial.alone for trial in self.trials.values())

    @property
    def idle(self) -> str | None:
        """The instance that is better left out: a far slower one, or the second of two that are slower than one."""
        trials = self.trials.values()
        if self.interfere and sum(trial.together or 0 for trial in trials) < UNDISTURBED * max(t.alone for t in trials):
            return list(self.trials)[-1]
        return self.slow_twin

    def num_thread(self, url: str) -> int | None:
        return self.trials[url].num_thread if url in self.trials else None

    def describe(self, url: str) -> dict[str, Any]:
        speeds = {kind: getattr(self.trials.get(url), kind, None) for kind in ("plain", "tuned", "together")}
        return {
            "num_thread": self.num_thread(url),
            "used": url != self.idle,
            "trial": {"model": self.model, **{kind: speed and round(speed, 1) for kind, speed in speeds.items()}},
        }

    def thread_warnings(self, instances: Sequence[Instance]) -> list[str]:
        if not self.trials:
            return ["The preflight trial did not finish, so the instances' thread counts are unchecked."]
        return [text for instance in instances if (text := _thread_advice(instance, self.trials[instance.url]))]

    def warnings(self, instances: Sequence[Instance]) -> list[str]:
        warnings = self.thread_warnings(instances)
        alone = " and ".join(f"{trial.alone:.1f}" for trial in self.trials.values())
        if self.slow_twin:
            warnings.append(
                f"{self.slow_twin} is far slower than its twin ({alone} tok/s with {self.model}), so it was not "
                "used. Its slots will be slower than reported until you mend its pinning or load."
            )
        elif self.interfere:
            together = " and ".join(f"{trial.together:.1f}" for trial in self.trials.values())
            warnings.append(
                f"The instances slow each other ({alone} tok/s alone, {together} together), so speed was timed with "
                "the other idle. Pin each to its own cores, as 02_instances.yml does."
            )
        return warnings


def _thread_advice(instance: Instance, trial: Trial) -> str:
    figures = f"{trial.plain:.1f} tok/s for a plain call, {trial.tuned or 0:.1f} with num_thread {instance.threads}"
    if trial.num_thread:
        return (
            f"{instance.url} is oversubscribed (more threads than cores): {figures}. Models were measured that way, "
            "and 04_models.yml serves them through slotbench/ aliases. 02_instances.yml cures it for every client."
        )
    if trial.tuned and trial.tuned > WORTH_MENTIONING * trial.plain:
        return f"{instance.url} could be faster: {figures}. 02_instances.yml sets that for every client."
    return ""


def preflight(
    crew: Crew,
    instances: Sequence[Instance],
    host: Host,
    models: Sequence[Mapping[str, Any]],
    settings: Mapping[str, Any],
    state_dir: Path,
) -> Findings:
    """The remembered findings or those of a new trial. Each lane then carries the thread count it is served with."""
    path = state_dir / "preflight.json"
    key = fingerprint(asdict(host), [(each.describe(), each.placement.process) for each in instances])
    findings = None if settings["benchmark_fresh"] else _remembered(path, key)
    if findings is None:
        findings = _first_trial_that_runs(crew, instances, models, settings)
        if findings.trials and not findings.slow_twin:  # that one may be mended in ways that we cannot see
            remembered = {"format_version": FORMAT_VERSION, "fingerprint": key, **asdict(findings)}
            write_atomically(path, json.dumps(remembered), PRIVATE)
    for lane in crew.lanes:
        lane.options = _thread_option(findings.num_thread(lane.url))
    return findings


def _remembered(path: Path, key: str) -> Findings | None:
    with contextlib.suppress(InputError, KeyError, TypeError, AttributeError):
        stored = read_json(path, 1_000_000)
        if stored["fingerprint"] == key:
            return Findings(stored["model"], {url: Trial(**trial) for url, trial in stored["trials"].items()})
    return None


def _first_trial_that_runs(
    crew: Crew, instances: Sequence[Instance], models: Sequence[Mapping[str, Any]], settings: Mapping[str, Any]
) -> Findings:
    fitting = [model for model in models if all(lane.residency and lane.residency.fits(model) for lane in crew.lanes)]
    for model in sorted(fitting, key=lambda model: model["size_gb"])[:_MODELS_TO_TRY]:
        crew.job.say(f"Preflight: trying {model['name']} on each instance")
        try:
            return _Trials(crew, model, min(_TIMEOUT, request_timeout(model, settings))).run(instances)
        except ServerError:
            crew.halted.clear()  # the failure halted the crew; the next model gets its turn
        except Halted:
            break
    return Findings()


def _thread_option(num_thread: int | None) -> dict[str, Any]:
    return {"num_thread": num_thread} if num_thread else {}


class _Trials:
    def __init__(self, crew: Crew, model: Mapping[str, Any], timeout: float) -> None:
        self.crew = crew
        self.model = model
        self.timeout = timeout
        self.findings = Findings(model["name"])

    def run(self, instances: Sequence[Instance]) -> Findings:
        threads = {instance.url: instance.threads for instance in instances}
        for _ in range(2):  # a finding that costs an instance has to show twice
            for lane in self.crew.lanes:
                self._on([lane], lambda lane: self._alone(lane, threads[lane.url]))
            if not self.findings.slow_twin:
                break
        if len(instances) > 1 and not self.findings.slow_twin:
            for pause in _PAUSES_TOGETHER:
                time.sleep(pause)
                self._on(self.crew.lanes, lambda lane: self._load(lane, self.findings.num_thread(lane.url)))
                self._on(self.crew.lanes, self._together)
                if not self.findings.interfere:
                    break
        if not any(trial.alone > 1 / self.timeout for trial in self.findings.trials.values()):
            raise TimedOut("no instance gave a token")
        return self.findings

    def _on(self, lanes: Sequence[Lane], work: Callable[[Lane], object]) -> None:
        self.crew.run(work, lanes)
        if self.crew.halted.is_set():
            raise Halted("The run was stopped.")

    def _alone(self, lane: Lane, threads: int | None) -> None:
        tuned, patience = None, self.timeout
        if threads:
            tuned, seconds = self._best_speed(lane, threads, self.timeout)
            patience = min(self.timeout, max(_SAMPLE_SECONDS, 4 * seconds))
        plain, _ = self._best_speed(lane, None, patience)
        oversubscribed = tuned is not None and tuned >= OVERSUBSCRIBED * plain
        self.findings.trials[lane.url] = Trial(plain, tuned, num_thread=threads if oversubscribed else None)

    def _together(self, lane: Lane) -> None:
        trial = self.findings.trials[lane.url]
        patience = min(self.timeout, _SAMPLE_SECONDS + 8 * _TOKENS / trial.alone)
        trial.together = max(trial.together or 0, self._speed(lane, trial.num_thread, patience)[0])

    def _load(self, lane: Lane, num_thread: int | None) -> None:
        if lane.residency:
            lane.persist(partial(lane.residency.ensure_loaded, self.model, _thread_option(num_thread)))

    def _best_speed(self, lane: Lane, num_thread: int | None, timeout: float) -> tuple[float, float]:
        """A quick sample is easily disturbed and cheap, so it is taken twice."""
        first = self._speed(lane, num_thread, timeout)
        return first if first[1] > _SAMPLE_SECONDS / 2 else max(first, self._speed(lane, num_thread, timeout))

    def _speed(self, lane: Lane, num_thread: int | None, timeout: float) -> tuple[float, float]:
        return lane.persist(partial(self._sample, lane, num_thread, timeout))

    def _sample(self, lane: Lane, num_thread: int | None, timeout: float) -> tuple[float, float]:
        """Tokens a second, and the seconds spent. A crawling instance is cut short and timed by our own clock."""
        self._load(lane, num_thread)
        request = speed_request(self.model, _TOKENS, _thread_option(num_thread))
        arrivals: list[float] = []

        def seen_enough(_: str) -> bool:
            arrivals.append(time.monotonic())
            return len(arrivals) > 2 and arrivals[-1] - arrivals[0] > _SAMPLE_SECONDS

        started = time.monotonic()
        try:
            reply = lane.client.generate(request, timeout, seen_enough)
        except TimedOut:
            return max(len(arrivals), 1) / timeout, timeout  # an upper bound
        if reply.has_speed:
            return reply.tokens_per_sec, time.monotonic() - started
        if reply.end != SETTLED:
            raise ServerError("the reply had no timings")
        return (len(arrivals) - 1) / (arrivals[-1] - arrivals[0]), time.monotonic() - started
