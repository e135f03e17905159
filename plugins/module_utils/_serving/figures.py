"""What the selection says about how to serve: thread counts, memory and thinking."""

from __future__ import annotations

from dataclasses import replace

from .._engine.instances import Instance
from .._errors import InputError
from .._servers.discovery import describe
from .._servers.messages import Installed, Shown
from .._servers.names import normalize
from .._servers.sizes import memory_needed_gb
from .._types.selection import InstanceSummary, Metrics, Selection
from .._types.settings import Settings
from .models import InstalledModel


class Figures:
    def __init__(self, selection: Selection, settings: Settings) -> None:
        self._selection, self._settings = selection, settings
        self._measured = {entry.role: entry for entry in selection.instances}

    def threads(self, instance: Instance) -> int | None:
        """The count that aliases carry, where the benchmark found plain calls oversubscribed or did not look."""
        if instance.role not in self._measured:
            return self._settings.ollama_num_thread
        count = self._measured[instance.role].num_thread
        if count is not None and count < 1:
            raise InputError(f"The selection's num_thread for the {instance.role} instance is not a count.")
        return count and (self._settings.ollama_num_thread or count)

    def summary(self, instance: Instance) -> InstanceSummary:
        """As it is now, with what the benchmark learned where its environment cannot be read."""
        now, then = instance.describe(), self._measured.get(instance.role, InstanceSummary())
        return replace(now, num_ctx=now.num_ctx or then.num_ctx, parallel=now.parallel or then.parallel)

    def metrics(self, name: str, model: InstalledModel) -> Metrics:
        """Of the model's weights, under this name or another. Empty ones where nothing was measured."""
        measured = self._selection.all_metrics.items()
        named = (each for key, each in measured if normalize(key) == normalize(name))
        twins = (each for _key, each in measured if each.model.weights == model.weights)
        return next(twins, None) or next(named, Metrics())

    def has_other_weights(self, name: str, model: InstalledModel) -> bool:
        return bool(model.shown) and self.metrics(name, model).model.weights not in ("", model.weights)

    def memory_gb(self, name: str, model: InstalledModel, instance: Instance, num_ctx: int | None) -> float:
        """By the rule with which 03_benchmark.yml chose a set that fits."""
        shown = model.shown or Shown()
        entry = Installed(model.name, model.digest, round(model.size_gb * 1e9), details=shown.details)
        seen = None if self.has_other_weights(name, model) else self.metrics(name, model).footprint
        return memory_needed_gb(describe(entry, shown, self._settings), self.summary(instance), num_ctx, seen)
