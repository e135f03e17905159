"""One loaded model, and the queue before it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from .client import Client
from .model import Model
from .prompt_cache import PromptCache

POLL = 0.002  # real seconds


class Turns:
    """A resource that serves one request at a time.

    A wait is measured in the simulated work done meanwhile: dividing real time by a small
    time scale would turn a thread switch into seconds of contention.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self.worked = 0.0

    @contextmanager
    def take(self, client: Client) -> Iterator[float]:
        """Wait for a turn, and give the simulated seconds that this took."""
        before = self.worked
        queued = not self._lock.acquire(blocking=False)
        while queued and not self._lock.acquire(timeout=POLL):
            client.pause()
        try:
            if queued:
                client.pause()
            yield self.worked - before
        finally:
            self._lock.release()


@dataclass
class Runner:
    """Loaded weights. Keep-alive runs on the wall clock, since clients read and restore `expires_at`."""

    model: Model  # the name that loaded it
    blob: str
    digest: str
    options: dict[str, Any]
    keep_alive: float
    size: int  # as /api/ps gives it
    size_vram: int = 0
    expires: float = 0
    users: int = 1
    ready: bool = False
    dead: bool = False
    cache: PromptCache = field(default_factory=PromptCache)
    turns: Turns = field(default_factory=Turns)

    @property
    def context_length(self) -> int:
        return min(self.options["num_ctx"], self.model.context_length)

    @property
    def ram_bytes(self) -> int:
        return 0 if self.dead else self.size - self.size_vram + self.cache.hidden_bytes
