"""An installed model, and what the slot benchmark measured of it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Optional

from .codec import inline


@dataclass(frozen=True)
class ModelInfo:
    """One set of weights. The defaults describe a model of which only the name is known."""

    name: str = ""
    digest: Optional[str] = None  # of its manifest; None where the server vouches for none
    weights: str = ""
    other_names: list[str] = field(default_factory=list)
    runner_names: list[str] = field(default_factory=list)  # all names, normalized, that may load these weights
    named: bool = False  # in benchmark_models
    size_gb: float = 0
    ram_gb: float = 0
    tier: str = "large"
    family: str = ""
    parameter_size: str = ""
    quantization: str = ""
    base: str = ""  # equal for the quantizations of one model; empty where that cannot be told
    capabilities: list[str] = field(default_factory=list)
    can_think: bool = False
    num_ctx: Optional[int] = None
    trained_context: Optional[int] = None
    kv_bytes_per_token: int = 0  # in the layers that see the whole context
    window_bytes_per_token: int = 0  # in those that see only the last `window` tokens
    window: int = 0


@dataclass
class Listing:
    models: list[ModelInfo]  # to be measured
    others: list[ModelInfo]  # which benchmark_models left out
    set_aside: dict[str, str]  # name to reason
    also_warm: dict[str, ModelInfo] = field(default_factory=dict)  # by `model` of models_also_warm, if installed


@dataclass(frozen=True)
class Footprint:
    """The memory that /api/ps showed for a model, and the conditions under which it did."""

    resident_gb: Optional[float] = None
    vram_gb: Optional[float] = None  # the part of it that was on a GPU
    resident_context: Optional[int] = None
    resident_parallel: Optional[int] = None

    @property
    def ran_on(self) -> str:
        if not self.resident_gb or self.vram_gb is None:
            return ""
        if 0 < self.vram_gb < self.resident_gb:
            return f"{min(max(self.vram_gb / self.resident_gb, 0.01), 0.99):.0%} GPU"
        return "GPU" if self.vram_gb else "CPU"


@dataclass
class SpeedSample:
    """Timed text. A model's speed is the tokens of all its samples over their seconds."""

    source: str  # probe; or, pooled, this run's replies to tasks (new) or earlier runs' timings (stored)
    replies: int
    tokens: int
    seconds: float


@dataclass
class Speed:
    avg_tok_per_sec: float = 0
    tok_per_sec_range: Optional[list[float]] = None
    latency_ms: Optional[float] = None
    latency_range_ms: Optional[list[float]] = None
    prompt_tok_per_sec: Optional[float] = None
    timed_on: list[str] = field(default_factory=list)
    speed_samples: list[SpeedSample] = field(default_factory=list)


@dataclass
class Tally:
    """A model's results in one category."""

    form: Optional[float] = None
    passed: int = 0
    asked: int = 0
    cut_off: int = 0
    unmeasured: int = 0


@dataclass
class Measurement:
    model: ModelInfo = inline(default_factory=ModelInfo)
    speed: Speed = inline(default_factory=Speed)
    coding: Tally = inline("coding_", default_factory=Tally)
    general: Tally = inline("general_", default_factory=Tally)
    tools: Tally = inline("tools_", default_factory=Tally)
    waits: dict[str, float] = field(default_factory=dict)  # seconds to the first token, by tokens of prompt
    outcomes: dict[str, str] = field(default_factory=dict)  # by category: PASS, FAIL or OPEN for each task
    screened_out: bool = False
    load_s: Optional[float] = None
    footprint: Footprint = inline(default_factory=Footprint)
    ran_on: str = ""  # "CPU", "GPU", or a split such as "60% GPU"; empty where it is not known
    thinking: str = ""  # on, off, always, or empty for a model that does not think
    measured: str = ""  # when
    source: str = ""  # run, or where earlier figures were kept: host or selection

    def tally(self, category: str) -> Tally:
        return getattr(self, category)


@dataclass
class Unmeasured:
    """An installed model that a run could not judge, through no fault that it showed."""

    model: ModelInfo
    reason: str


PASS, FAIL, OPEN = "1", "0", "-"
