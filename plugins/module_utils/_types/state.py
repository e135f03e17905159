"""What the host keeps between runs, in benchmark_state_dir."""

from __future__ import annotations

from dataclasses import dataclass, field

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
class StoredTrials(Stored):
    fingerprint: str  # of the host and the instances
    trials: dict[str, Trial]  # by URL


@dataclass
class StoredFigures(Stored):
    by_basis: dict[str, dict[str, Measurement]] = field(default_factory=dict)  # by fingerprint and digest
