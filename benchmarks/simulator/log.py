"""The record of what the simulator did, which tests hold a client's claims against."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Event:
    """One piece of work. It is logged when it starts and filled in as it goes; times are `time.monotonic()`."""

    instance: int
    kind: str  # generate, load, unload, pull, create, copy, delete, or cloud for a request that would leave the host
    model: str
    prompt: str = ""
    options: dict[str, Any] = field(default_factory=dict)
    tokens: int = 0  # really sent, thinking included
    start: float = field(default_factory=time.monotonic)
    end: float | None = None
    right: bool | None = None  # None when the prompt was no known task, or the reply broke off
    task: str = ""
    fault: str = ""
    outcome: str = ""  # stop, length, done, failed or disconnected; for an unload, its cause
    system: str = ""
    tools: list[str] = field(default_factory=list)  # the names of those that were offered

    def finish(self, outcome: str) -> None:
        """Close the event, unless it is closed already."""
        if self.end is None:
            self.outcome, self.end = outcome, time.monotonic()


def answer_counts(log: Iterable[Event]) -> dict[str, Any]:
    """Right and wrong answers, in all and by model."""
    total = {"right": 0, "wrong": 0}
    models: dict[str, dict[str, int]] = {}
    for event in log:
        if event.right is not None:
            for counts in (total, models.setdefault(event.model, {"right": 0, "wrong": 0})):
                counts["right" if event.right else "wrong"] += 1
    return {**total, "models": models}
