"""What an action plugin reads on the controller and hands to its module, and what a worker hands back."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import Optional, TypeVar

from .codec import decode, encode, inline
from .evaluation import EvaluationRun
from .model import Listing
from .records import BenchmarkRun
from .selection import Selection
from .settings import EndpointEntry
from .task import Task

T = TypeVar("T")


def pack(record: object) -> str:
    """Bulk crosses Ansible as JSON text, since Ansible walks every value of an argument or a result several times."""
    return json.dumps(encode(record))


def unpack(kind: type[T], text: str) -> T:
    return decode(kind, json.loads(text))


@dataclass
class BenchmarkPayload:
    started: float
    listing: Listing
    tasks: list[Task]
    warnings: list[str] = field(default_factory=list)
    previous: Optional[Selection] = None


@dataclass
class BenchmarkResult:
    run: BenchmarkRun = inline()
    evidence: str = ""  # packed Evidence


@dataclass
class EvaluationPayload:
    started: float
    tasks: list[Task]
    endpoints: list[EndpointEntry] = field(default_factory=list)
    judge: Optional[EndpointEntry] = None
    disposable: list[str] = field(default_factory=list)  # if given, they are discarded and nothing is evaluated


@dataclass
class EvaluationResult:
    run: EvaluationRun = inline()
    evidence: str = ""
    disposable: list[str] = field(default_factory=list)  # files of the reply store, to go once the record is safe


@dataclass
class ServingPayload:
    selection: Selection
    has_become_password: bool
