"""Installed models and loaded runners, as far as serving needs to know them."""

from __future__ import annotations

import contextlib
import json
from dataclasses import dataclass, field, replace
from typing import Any

from .._servers.messages import Installed, Shown

_LOAD_OPTIONS = ("num_batch", "num_thread", "num_gpu", "main_gpu", "use_mmap")  # besides num_ctx


@dataclass(frozen=True)
class InstalledModel:
    name: str  # as it is installed, since Ollama does not always ignore case
    weights: str
    size_gb: float = 0
    parameters: dict[str, list[Any]] = field(default_factory=dict)  # a name such as `stop` may have several values
    system: str = ""
    shown: Shown | None = None  # None for one that check mode would pull
    digest: str = ""

    @classmethod
    def from_api(cls, entry: Installed, shown: Shown) -> InstalledModel:
        """From its entry in /api/tags and its /api/show."""
        parameters: dict[str, list[Any]] = {}
        for line in sorted(shown.parameters.splitlines()):
            key, _space, value = line.partition(" ")
            with contextlib.suppress(ValueError):
                value = json.loads(value)
            parameters.setdefault(key, []).append(value)
        weights = shown.weights or entry.digest
        return cls(entry.name, weights, entry.size / 1e9, parameters, shown.system, shown, entry.digest)

    @property
    def num_ctx(self) -> int | None:
        context = self.parameters.get("num_ctx", [None])[0]
        return int(context) if isinstance(context, (int, float)) else None

    @property
    def trained_context(self) -> int | None:
        return self.shown.trained_context if self.shown else None

    @property
    def context(self) -> int | None:
        """What a plain call gets, unless that is the server's default."""
        return self.num_ctx and self.clamp(self.num_ctx)

    @property
    def capabilities(self) -> list[str]:
        return self.shown.capabilities if self.shown else []

    @property
    def load_options(self) -> list[Any]:
        return [self.parameters.get(key) for key in _LOAD_OPTIONS]

    @property
    def behaviour(self) -> tuple[Any, ...]:
        return self.weights, self.parameters, self.system, self.shown and self.shown.template

    def named(self, name: str) -> InstalledModel:
        return replace(self, name=name)

    def clamp(self, context: int) -> int:
        """Ollama silently gives no more than a model was trained for."""
        return min(context, self.trained_context or context)

    def loads_like(self, other: InstalledModel) -> bool:
        """Whether the two share a runner. Other names of one set of weights replace each other's."""
        return (self.weights, self.num_ctx, self.load_options) == (other.weights, other.num_ctx, other.load_options)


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

    def serves(self, model: InstalledModel, default_context: int | None = None) -> bool:
        """Whether a plain call to `model` would use it as it is, as far as /api/ps tells."""
        if self.model is None or (self.weights, self.model.load_options) != (model.weights, model.load_options):
            return False
        context = model.context or default_context
        return model.clamp(self.context) == context if context and self.context else self.model.num_ctx == model.num_ctx
