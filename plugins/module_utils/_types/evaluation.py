"""The record of an evaluation."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Optional

from .codec import inline
from .host import Host
from .records import Evidence, InstanceRecord, RunRecord, ServerUse, TimeSpent
from .settings import EvaluateSettings
from .stored import Stored


@dataclass
class Cases:
    passed: int
    total: int
    success_rate: Optional[float]  # percent; None where nothing was measured


@dataclass
class TaskStanding:
    """One model on one task, over the counted runs."""

    task: str
    replies: int
    replies_passed: int
    invalid: int
    cut_off: int
    not_measured: int
    why_not_measured: str
    judged: bool
    consistent: Optional[bool]
    duration_s: Optional[float]
    cases: Cases = inline()

    @property
    def missing(self) -> int:
        """The counted replies that its figures lack. Those that merely had no judge are not among them."""
        return 0 if self.judged and self.duration_s is not None else self.not_measured


@dataclass
class Standing:
    """One model, over the counted runs."""

    model: str
    digest: Optional[str]
    interval: Optional[list[float]]
    run_rates: list[Optional[float]]
    consistency: Optional[float]
    replies_passed: int
    invalid: int
    cut_off: int
    not_measured: int
    tokens_per_sec: Optional[float]
    clock: Optional[str]  # server, client or mixed
    average_duration_s: Optional[float]
    total_duration_s: Optional[float]  # of one pass; None unless every reply came
    excellent: bool
    memory_gb: Optional[float]
    replies_by_endpoint: dict[str, int]
    problem: str  # why some tasks were never put to it
    tests: list[TaskStanding]
    cases: Cases = inline()
    ran_on: str = ""  # as in Measurement
    incomplete: bool = False  # some of its replies were not measured

    @property
    def missing(self) -> int:
        return sum(test.missing for test in self.tests) if self.not_measured else 0


@dataclass
class EndpointRecord:
    api: str
    instance: InstanceRecord = inline()
    use: ServerUse = inline()


@dataclass
class Sampling:
    """Of one pass through the tasks."""

    run: int
    counted: bool
    temperature: float
    seed: int
    top_p: Optional[float] = None
    top_k: Optional[int] = None
    repeat_penalty: Optional[float] = None


@dataclass
class JudgeRecord:
    url: str
    model: str


@dataclass
class EvaluationRun(RunRecord):
    kind: str = field(default="evaluation", init=False)
    settings: EvaluateSettings
    host: Host
    endpoints: list[EndpointRecord]
    suites: list[str]
    runs: list[Sampling]
    judge: Optional[JudgeRecord]
    leaderboard: list[Standing]
    unranked: list[Standing]
    left_out: dict[str, str]
    no_sandbox: str
    time: TimeSpent


@dataclass
class EvaluationRecord(Stored):
    """model_benchmark_<timestamp>.json."""

    run: EvaluationRun = inline()
    id: str = ""
    evidence: Evidence = inline(default_factory=Evidence)
