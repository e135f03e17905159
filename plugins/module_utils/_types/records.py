"""What the records of all runs share, and the slot benchmark's own."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Optional

from .._errors import InputError
from .codec import INLINE, Json, inline, stored_as
from .host import Host
from .model import Measurement, ModelInfo, Unmeasured
from .reply import Reply
from .selection import Basis, InstanceSummary, Selection
from .settings import Settings
from .stored import Stored, load
from .task import Task, Verdict


@dataclass
class RunRecord(Stored):
    kind: str = field(default="", init=False)
    started: str  # an ISO timestamp
    simulated: bool
    warnings: list[str]
    failure: str  # why the run ended early


@dataclass
class Trial:
    """One instance's speeds in the preflight, in tok/s."""

    model: str = ""
    plain: Optional[float] = None
    tuned: Optional[float] = None  # with the thread count that fits
    together: Optional[float] = None  # as served, while its twin generates


@dataclass
class InstanceRecord(InstanceSummary):
    threads: Optional[int] = None  # the count that fits
    cpus: tuple[int, ...] = ()
    nodes: tuple[int, ...] = ()
    pinned: Optional[bool] = None
    used: bool = True
    other_work: Optional[float] = None  # the share of its cores' time that went to other work during the run
    trial: Trial = field(default_factory=Trial)


@dataclass
class ServerUse:
    """Where one server's time went."""

    url: str
    loading_s: float = 0
    generating_s: float = 0
    tokens: int = 0

    def rounded(self) -> ServerUse:
        return ServerUse(self.url, round(self.loading_s, 2), round(self.generating_s, 2), self.tokens)


@dataclass
class TimeSpent:
    total_s: float
    replies_new: int
    replies_reused: int
    preflight_s: Optional[float] = None
    measuring_s: Optional[float] = None
    servers: list[ServerUse] = stored_as("lanes", default_factory=list)
    worker_memory_mb: Optional[int] = None


@dataclass
class ReplyRecord:
    model: str
    task: str
    reused: bool = False
    reply: Optional[Reply] = inline(default=None)  # None when the request failed
    verdict: Optional[Verdict] = inline(default=None)
    run: int = 1
    counted: bool = True  # false in an evaluation's warm-up
    judge_opinion: str = ""


@dataclass
class Evidence:
    tasks: list[Task] = field(default_factory=list)
    replies: list[ReplyRecord] = field(default_factory=list)


@dataclass
class BenchmarkRun(RunRecord):
    """What ollama_bench measured: all that scoring needs."""

    kind: str = field(default="benchmark", init=False)
    settings: Settings
    host: Host
    basis: Basis
    instances: list[InstanceRecord]
    task_counts: dict[str, int]
    holders: dict[str, str]  # slot key to its model before the run
    models: dict[str, Measurement]
    left_out: dict[str, str]
    incomparable: list[str]
    no_sandbox: str
    time: TimeSpent
    difficulties: dict[str, list[float]] = field(default_factory=dict)  # by category, where the tasks have them
    unmeasured: dict[str, Unmeasured] = field(default_factory=dict)
    untested: list[str] = field(default_factory=list)  # categories whose code could not be run
    also_warm: dict[str, ModelInfo] = field(default_factory=dict)  # those of models_also_warm that are installed
    usual_speeds: dict[str, float] = field(default_factory=dict)  # of the same weights, by the previous selection
    out_of_time: bool = False


@dataclass
class Outcome:
    adopted: bool
    failure: str
    needs_full_run: str
    awaits_approval: bool = False
    withheld: str = ""  # why a sound run left the selection alone, although benchmark_adopt would take it
    adopted_later: str = ""  # when, by report_adopt
    replaced: dict[str, str] = field(default_factory=dict)  # the holders that its adoption found, by slot key
    kept_beside: str = ""  # what became of a selection that was not to be lost


@dataclass
class BenchmarkRecord(Stored):
    """benchmark_<timestamp>.json."""

    run: BenchmarkRun = field(metadata=INLINE)
    outcome: Outcome
    notes: list[str]
    selection: Selection
    id: str = ""  # the file's name without its suffix
    evidence: Evidence = inline(default_factory=Evidence)


def read_run(data: Json) -> BenchmarkRun:
    """From the `run` option of a module."""
    if data.get("kind") != BenchmarkRun.kind:
        raise InputError("run must be the `run` that ollama_bench returned, or a benchmark's JSON record.")
    return load(BenchmarkRun, data, "run")
