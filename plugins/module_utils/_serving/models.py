"""Installed models and loaded runners, as far as serving needs to know them."""

from __future__ import annotations

import contextlib
import json
from dataclasses import dataclass, field
from typing import Any

from .._servers.discovery import describe
from .._servers.messages import Installed, Shown
from .._servers.sizes import memory_needed_gb
from .._types.model import Footprint
from .._types.selection import InstanceSummary
from .._types.settings import Settings

_LOAD_OPTIONS = ("num_ctx", "num_batch", "num_thread", "num_gpu", "main_gpu", "use_mmap")


@dataclass(frozen=True)
class InstalledModel:
    name: str  # as it is installed, since Ollama does not always ignore case
    weights: str
    size_gb: float = 0
    parameters: dict[str, list[Any]] = field(default_factory=dict)  # a name such as `stop` may have several values
    system: str = ""
    shown: Shown | None = None  # None for one that check mode would pull

    @classmethod
    def from_api(cls, entry: Installed, shown: Shown) -> InstalledModel:
        """From its entry in /api/tags and its /api/show."""
        parameters: dict[str, list[Any]] = {}
        for line in sorted(shown.parameters.splitlines()):
            key, _, value = line.partition(" ")
            with contextlib.suppress(ValueError):
                value = json.loads(value)
            parameters.setdefault(key, []).append(value)
        weights = shown.weights or entry.digest
        return cls(entry.name, weights, entry.size / 1e9, parameters, shown.system, shown)

    @property
    def num_ctx(self) -> int | None:
        context = self.parameters.get("num_ctx", [None])[0]
        return int(context) if isinstance(context, (int, float)) else None

    @property
    def load_options(self) -> list[Any]:
        """Two names of one set of weights share a runner if these are equal, and otherwise replace each other."""
        return [self.parameters.get(key) for key in _LOAD_OPTIONS]

    @property
    def behaviour(self) -> tuple[Any, ...]:
        return self.weights, self.parameters, self.system, self.shown and self.shown.template

    def memory_gb(self, settings: Settings, instance: InstanceSummary, num_ctx: int | None, seen: Footprint) -> float:
        """What it needs at `num_ctx`, given what the benchmark saw it take at its own context size."""
        shown = self.shown or Shown()
        info = describe(Installed(self.name, "", round(self.size_gb * 1e9), details=shown.details), shown, settings)
        return memory_needed_gb(info, instance, num_ctx, seen)


@dataclass(frozen=True)
class Runner:
    name: str  # the one that loaded it
    digest: str
    model: InstalledModel | None  # None once what it was loaded from has been removed or replaced
    size_gb: float
    context: int | None
    pinned: bool  # it has no expiry

    @property
    def weights(self) -> str | None:
        return self.model.weights if self.model else None

    def serves(self, model: InstalledModel) -> bool:
        """Whether a plain call to `model` would use it as it is, as far as /api/ps tells."""
        context = model.num_ctx and min(model.num_ctx, (model.shown or Shown()).trained_context or model.num_ctx)
        return (
            self.model is not None
            and (self.weights, self.model.load_options) == (model.weights, model.load_options)
            and (not (context and self.context) or context == self.context)
        )
