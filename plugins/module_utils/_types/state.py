"""What the host keeps between runs, in benchmark_state_dir."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Optional

from .codec import Json
from .model import Measurement
from .records import Trial
from .reply import Reply
from .stored import Stored


@dataclass
class StoreLine(Stored):
    """A line of the reply store, without its checksum. `value` is one of the records below, or a Verdict."""

    key: str
    value: Json


@dataclass
class StoredReply:
    reply: Reply
    undisturbed: bool
    session: str


@dataclass
class StoredMemory:
    gb: float


@dataclass
class Learned:
    """What the models that an instance loaded have shown of it."""

    num_ctx: Optional[int] = None
    parallel: Optional[int] = None
    gpu: Optional[bool] = None
    gpu_was_full: bool = False
    vram_gb: float = 0  # the most that one model took


@dataclass
class StoredTrials(Stored):
    fingerprint: str  # of the host and the instances
    trials: dict[str, Trial]  # by URL
    learned: dict[str, Learned] = field(default_factory=dict)
    taken: float = 0  # in seconds since 1970


@dataclass
class StoredFigures(Stored):
    by_basis: dict[str, dict[str, Measurement]] = field(default_factory=dict)  # by fingerprint and digest


@dataclass
class StoredTiming:
    samples: list[Reply] = field(default_factory=list)
    latencies_ms: list[float] = field(default_factory=list)
    prompt_tok_per_sec: Optional[float] = None


@dataclass
class StoredWait:
    seconds: float
    tokens_per_sec: float  # the model's at the time
