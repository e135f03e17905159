"""model_selection.json."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Optional

from .codec import Json, inline
from .model import Measurement
from .stored import Stored
from .task import CATEGORIES


@dataclass
class Basis:
    """Figures can be ranked together only if their `fingerprint` is equal."""

    profile: str = "classic"
    suites: list[str] = field(default_factory=list)
    fingerprint: str = ""  # empty for the predecessor's figures
    questions: str = ""  # the same without the server's version: equal where right answers can be compared


@dataclass
class Score:
    """What the rules make of a model's results in one category."""

    quality: Optional[float] = None
    composite: Optional[float] = None
    interval: Optional[list[float]] = None


@dataclass
class Metrics(Measurement):
    category: str = ""
    eligible: bool = False
    ineligible_because: str = ""
    toks_norm: Optional[float] = None
    latency_score: Optional[float] = None
    coding_score: Score = inline("coding_", default_factory=Score)
    general_score: Score = inline("general_", default_factory=Score)

    def score(self, category: str) -> Score:
        return getattr(self, f"{category}_score")


@dataclass
class Rank:
    name: str
    composite: float
    metrics: Metrics


@dataclass
class Wait:
    """The time to the first token after a long prompt."""

    prompt_tokens: int
    seconds: float
    measured: bool  # or else estimated from the speed at which short prompts were read


@dataclass
class SlotDecision:
    slot: int
    key: str
    category: str
    role: str
    socket: str
    model: str
    reason: str = ""
    composite: Optional[float] = None
    memory_gb: Optional[float] = None
    confidence: Optional[float] = None
    runner_up: Optional[str] = None
    stand_in: bool = False
    too_close: bool = False
    memory_decided: bool = False
    pinned: bool = False  # by slotN_model; all_metrics may then lack the model
    kept_because: str = ""  # why a holder stays although this run could not judge it; all_metrics may lack it too
    near_threshold: bool = False  # its quality is so near min_quality_score that it might lie on either side
    context: Optional[int] = None  # to serve it with, where benchmark_needs has one
    wait: Optional[Wait] = None


@dataclass
class Alternative:
    """Who would hold the slots under other weights."""

    title: str
    option: str  # the -e that has that effect
    holders: dict[str, str]  # by slot key


@dataclass
class InstanceSummary:
    role: str = ""
    url: str = ""
    version: str = ""
    num_thread: Optional[int] = None  # set when plain calls are too slow to serve
    memory_gb: Optional[float] = None
    max_loaded: Optional[int] = None  # this and the next three are None where they are not known
    num_ctx: Optional[int] = None  # of a request that names none
    parallel: Optional[int] = None
    gpu: Optional[bool] = None
    prompt_cache_gb: float = 0  # the most that each runner keeps of old prompts
    prompt_cache_bounded: bool = False  # by LLAMA_ARG_CACHE_RAM


@dataclass
class Selection(Stored):
    slot1_general: str
    slot2_general: str
    slot5_general_rotate: str
    slot3_coding: str
    slot4_coding: str
    slot6_coding_rotate: str
    generated: str = ""
    simulated: bool = False
    basis: Basis = field(default_factory=Basis)
    instances: list[InstanceSummary] = field(default_factory=list)
    decisions: list[SlotDecision] = field(default_factory=list)
    alternatives: list[Alternative] = field(default_factory=list)
    coding_ranking: list[Rank] = field(default_factory=list)
    general_ranking: list[Rank] = field(default_factory=list)
    all_metrics: dict[str, Metrics] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    usual_speeds: dict[str, float] = field(default_factory=dict)  # where all_metrics has those of a slow day

    def holder(self, key: str) -> str:
        return getattr(self, key).strip()

    def ranking(self, category: str) -> list[Rank]:
        return getattr(self, f"{category}_ranking")

    @classmethod
    def migrate(cls, data: Json, version: int) -> Json:
        """From the predecessor's file, whose quality is the form score."""
        all_metrics = data.get("all_metrics")
        for metrics in all_metrics.values() if isinstance(all_metrics, dict) else ():
            for category in CATEGORIES if isinstance(metrics, dict) else ():
                metrics.setdefault(f"{category}_form", metrics.get(f"{category}_quality"))
        return data


@dataclass
class Scored:
    """The result of ollama_score."""

    selection: Selection
    notes: list[str]
    failure: str
    needs_full_run: str
    awaits_approval: bool = False  # nothing is wrong, but benchmark_adopt is never
