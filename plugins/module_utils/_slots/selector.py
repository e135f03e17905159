"""The rules that give measured models their categories and slots.

The rules work on many scenarios at once, so the same code makes the decision (one scenario: what was measured) and
says how sure it is (hundreds: what the remaining tasks might show). Axes are scenario, model, category.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from .._servers.names import answers_to
from .._servers.sizes import memory_needed_gb
from .._types.layout import BY_PRIORITY, SLOTS, Slot, instance_of
from .._types.model import Measurement, ModelInfo, Tally
from .._types.selection import InstanceSummary
from .._types.settings import Settings
from .._types.task import CATEGORIES
from .composite import MARGIN, composite, verified_quality

NOBODY = -1
CODING = CATEGORIES.index("coding")
GENERAL = CATEGORIES.index("general")
SLOT_CATEGORY = np.array([CATEGORIES.index(slot.category) for slot in SLOTS])

_EPSILON = 1e-9  # a figure that is exactly at a threshold meets it


class Allocation(NamedTuple):
    quality: np.ndarray  # NaN where it was not measured
    composite: np.ndarray
    eligible: np.ndarray
    category: np.ndarray  # scenario, model
    holder: np.ndarray  # scenario, slot in the order of SLOTS: a model's index or NOBODY


class SlotSelector:
    """`holders` is slot key to the present holder."""

    def __init__(
        self,
        models: Mapping[str, Measurement],
        settings: Settings,
        instances: Sequence[InstanceSummary],
        holders: Mapping[str, str],
    ) -> None:
        self.names = sorted(models)
        self.measured = [models[name] for name in self.names]
        self.models = [each.model for each in self.measured]
        self.settings, self.instances, self.verified = settings, instances, settings.verified
        memory_gb = {slot.category: instance_of(slot, instances).memory_gb for slot in SLOTS}
        self.memory_gb = np.array([memory_gb[category] or np.inf for category in CATEGORIES], float)
        self.speed = np.array([each.speed.avg_tok_per_sec for each in self.measured], float)
        self.latency = np.array([each.speed.latency_ms for each in self.measured], float)
        self.form = self._by_category(lambda tally: tally.form)
        self.passed = self._by_category(lambda tally: tally.passed)
        self.asked = self._by_category(lambda tally: tally.asked)
        self.share = self.passed / np.where(self.asked, self.asked, np.nan)
        self.fast_enough = self.speed >= settings.benchmark_thresholds.min_tokens_per_sec - _EPSILON
        self.needs_gb = np.array([[self._need(each, slot) for each in self.measured] for slot in SLOTS])
        self.holds = np.array([[answers_to(m, holders.get(s.key, "")) for m in self.models] for s in SLOTS], bool)
        self._override = np.array([self._overridden(model) for model in self.models], int)
        patterns = [pattern.lower() for pattern in settings.benchmark_coding_patterns]
        self._named_coder = np.array([any(part in name.lower() for part in patterns) for name in self.names], bool)

    def decide(self, shares: np.ndarray | None = None, ranked_by: np.ndarray | None = None) -> Allocation:
        """The outcome of each scenario of pass `shares`; by default of the measured ones, ranked by composite."""
        shares = self.share[None] if shares is None else shares
        quality = verified_quality(self.form, shares) if self.verified else np.broadcast_to(self.form, shares.shape)
        ceiling = self.settings.benchmark_toks_norm_ceiling
        composites = composite(quality, self.speed[:, None], self.latency[:, None], ceiling)
        good_enough = quality >= self.settings.benchmark_thresholds.min_quality_score - _EPSILON
        eligible = good_enough & self.fast_enough[:, None] & ~np.isnan(composites)

        lead = composites[..., CODING] - composites[..., GENERAL]
        codes = (lead >= self.settings.benchmark_coding_threshold - _EPSILON) | self._named_coder
        category = np.where(self._override == NOBODY, np.where(codes, CODING, GENERAL), self._override)
        holder = self._fill(composites if ranked_by is None else ranked_by, eligible, category)
        return Allocation(quality, composites, eligible, category, holder)

    def _fill(self, composites: np.ndarray, eligible: np.ndarray, category: np.ndarray) -> np.ndarray:
        """Each category's models take its slots, best first; then any eligible model may stand in."""
        scenarios = np.arange(len(composites))
        holder = np.full((len(scenarios), len(SLOTS)), NOBODY)
        free = np.ones(category.shape, bool)
        room_gb = np.tile(self.memory_gb, (len(scenarios), 1))
        for stand_ins in (False, True) if self.names else ():
            for position in map(SLOTS.index, BY_PRIORITY):
                kind, needs_gb = SLOT_CATEGORY[position], self.needs_gb[position]
                allowed = free & eligible[..., kind] & (needs_gb <= room_gb[:, kind, None] + _EPSILON)
                allowed &= (holder[:, position, None] == NOBODY) & (stand_ins | (category == kind))
                merit = composites[..., kind] + (MARGIN + _EPSILON) * self.holds[position]
                filled = scenarios[allowed.any(axis=1)]
                best = np.where(allowed, merit, -np.inf).argmax(axis=1)[filled]
                holder[filled, position] = best
                free[filled, best] = False
                room_gb[filled, kind] -= needs_gb[best]
        return holder

    def _by_category(self, figure: Callable[[Tally], float | None]) -> np.ndarray:
        rows = [[figure(each.tally(category)) for category in CATEGORIES] for each in self.measured]
        return np.array(rows, float).reshape(-1, len(CATEGORIES))

    def _overridden(self, model: ModelInfo) -> int:
        overrides = self.settings.model_category_overrides.items()
        return next((CATEGORIES.index(category) for name, category in overrides if answers_to(model, name)), NOBODY)

    def _need(self, measured: Measurement, slot: Slot) -> float:
        """Memory in this slot, at the largest context that an alias would serve it with."""
        contexts = [
            alias.num_ctx or 0
            for alias in self.settings.models_aliases
            if alias.slot == slot.number or (alias.model and answers_to(measured.model, alias.model))
        ]
        instance = instance_of(slot, self.instances)
        return memory_needed_gb(measured.model, instance, max(contexts, default=None), measured.footprint)
