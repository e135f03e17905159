"""The rules that give models their categories and slots.

The rules work on many scenarios at once, so the same code makes the decision (one scenario: what was measured) and
says how sure it is (hundreds: what the remaining tasks might show). Axes are scenario, model, category.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from .._libraries import library
from .._types.layout import BY_PRIORITY, EMPTY, SLOTS
from .._types.task import CATEGORIES
from .candidates import EPSILON, NOBODY, SLOT_CATEGORY, Candidates
from .composite import MARGIN, NEAR_THRESHOLD, composite

with library("numpy"):
    import numpy as np

CODING, GENERAL = CATEGORIES.index("coding"), CATEGORIES.index("general")
BROKEN = 0.2  # a quantization that is this much less often right than another is no near tie

_FIRST_SLOTS = [SLOTS.index(next(s for s in BY_PRIORITY if s.category == category)) for category in CATEGORIES]


class Allocation(NamedTuple):
    quality: np.ndarray  # NaN where it was not measured
    composite: np.ndarray
    good_enough: np.ndarray  # its quality counts as meeting the threshold
    eligible: np.ndarray
    contends: np.ndarray  # it is eligible, and yields to no other quantization
    category: np.ndarray  # scenario, model
    holder: np.ndarray  # scenario, slot in the order of SLOTS: a model's index or NOBODY


class SlotSelector:
    """With `hopeful`, a check of a need that is still open counts as passed."""

    def __init__(self, candidates: Candidates, hopeful: bool) -> None:
        self.candidates, self.settings = candidates, candidates.settings
        self._least = self.settings.benchmark_thresholds.min_quality_score
        timed = candidates.fast_enough & ~np.isnan(candidates.latency)
        self.able = timed[:, None] & (candidates.lacks == "") & (hopeful | (candidates.open_checks == ""))
        self._twins = candidates.same_base & ~np.eye(len(candidates.names), dtype=bool)

    def decide(self, quality: np.ndarray, error: np.ndarray) -> Allocation:
        """`error` is that of `quality`. A quantization yields to a faster one unless it is clearly better."""
        candidates = self.candidates
        pace = composite(0, candidates.speed, candidates.latency, self.settings) + MARGIN * candidates.holds.any(axis=0)
        size_gb, holds = candidates.needs_gb[0], candidates.holds.any(axis=0)
        faster = (pace > pace[:, None]) & ((size_gb <= size_gb[:, None]) | holds)  # and sure to fit in its place
        slack = np.maximum(2 * np.hypot(error[:, None], error[None]), NEAR_THRESHOLD)
        return self._allocate(quality[None], quality[None] >= self._least - EPSILON, faster, slack)

    def review(self, decision: Allocation, qualities: np.ndarray) -> Allocation:
        """The outcome of each scenario, in which every near tie goes as it did in the decision."""
        near = np.abs(qualities - self._least) <= NEAR_THRESHOLD + EPSILON
        good_enough = np.where(near, decision.good_enough, qualities >= self._least)
        same_base = self.candidates.same_base
        chosen = same_base & np.isin(np.arange(len(same_base)), decision.holder)
        return self._allocate(qualities, good_enough, chosen, np.full(chosen.shape, BROKEN))

    def _allocate(
        self, quality: np.ndarray, good_enough: np.ndarray, preferred: np.ndarray, slack: np.ndarray
    ) -> Allocation:
        """A model yields to a quantization of itself that is `preferred`, unless it leads by more than `slack`."""
        candidates = self.candidates
        composites = composite(quality, candidates.speed[:, None], candidates.latency[:, None], self.settings)
        eligible = good_enough & self.able
        lead = composites[..., CODING] - composites[..., GENERAL]
        codes = (lead >= self.settings.benchmark_coding_threshold - EPSILON) | candidates.named_coder
        category = np.where(candidates.override == NOBODY, np.where(codes, CODING, GENERAL), candidates.override)

        contends = eligible.copy()
        for row, twin in np.argwhere(self._twins & preferred):
            contends[:, row] &= ~(eligible[:, twin] & (quality[:, row] - quality[:, twin] <= slack[row, twin]))
        holder = _Filling(candidates, composites, contends, category).fill()
        return Allocation(quality, composites, good_enough, eligible, contends, category, holder)


class _Filling:
    """Each category's models take its slots, best first; then any eligible model may stand in."""

    def __init__(
        self, candidates: Candidates, composites: np.ndarray, eligible: np.ndarray, category: np.ndarray
    ) -> None:
        self.candidates, self.composites, self.eligible, self.category = candidates, composites, eligible, category
        self.instance, count = candidates.budgets.instance, len(composites)
        self.holder = np.full((count, len(SLOTS)), NOBODY)
        # On a shared instance, or with a need to meet, each category gets one slot before any gets a second.
        is_tight = len(set(self.instance)) < len(CATEGORIES) or candidates.settings.benchmark_needs
        self.first_slots = _FIRST_SLOTS if is_tight else []
        self.free = np.ones(category.shape, bool)
        self.room_gb = np.tile(candidates.budgets.memory_gb, (count, 1))
        self.places = np.tile(candidates.budgets.places, (count, 1))

    def fill(self) -> np.ndarray:
        everywhere = np.arange(len(self.holder))
        for position, fixed in self.candidates.fixed.items():
            if fixed.row != NOBODY:
                self._assign(position, everywhere, np.full(len(everywhere), fixed.row))
            elif fixed.name != EMPTY:
                self.places[:, self.instance[position]] -= 1
        for position, stand_ins in self._turns() if self.candidates.names else ():
            kind = SLOT_CATEGORY[position]
            allowed = self._allowed(position, stand_ins)
            if position in self.first_slots:
                allowed = self._leaving_room(position, allowed)
            merit = self.composites[..., kind] + (MARGIN + EPSILON) * self.candidates.holds[position]
            filled = everywhere[allowed.any(axis=1)]
            self._assign(position, filled, np.where(allowed[filled], merit[filled], -np.inf).argmax(axis=1))
        return self.holder

    def _turns(self) -> Iterator[tuple[int, bool]]:
        positions = [at for at in map(SLOTS.index, BY_PRIORITY) if at not in self.candidates.fixed]
        first = [at for at in positions if at in self.first_slots]
        for group in (first, [at for at in positions if at not in first]):
            yield from ((at, stand_ins) for stand_ins in (False, True) for at in group)

    def _allowed(self, position: int, stand_ins: bool) -> np.ndarray:
        kind, at = SLOT_CATEGORY[position], self.instance[position]
        is_open = (self.holder[:, position] == NOBODY) & (self.places[:, at] > 0)
        allowed = self.free & self.eligible[..., kind] & is_open[:, None]
        allowed &= self.candidates.needs_gb[position] <= self.room_gb[:, at, None] + EPSILON
        return allowed if stand_ins else allowed & (self.category == kind)

    def _leaving_room(self, position: int, allowed: np.ndarray) -> np.ndarray:
        """Of those allowed, the ones beside which another category's first slot can still be filled, if any."""
        at, needs_gb = self.instance[position], self.candidates.needs_gb
        for other in self.first_slots:
            if other != position and other not in self.candidates.fixed:
                natives, anyone = self._allowed(other, False), self._allowed(other, True)
                partners = np.where(natives.any(axis=1, keepdims=True), natives, anyone)
                partners = partners[:, None] & ~self.candidates.same_base  # scenario, model, partner
                least_gb = np.where(partners, needs_gb[other] * (self.instance[other] == at), np.inf).min(axis=2)
                modest = allowed & partners.any(axis=2)
                modest &= needs_gb[position] + least_gb <= self.room_gb[:, at, None] + EPSILON
                allowed = np.where(modest.any(axis=1, keepdims=True), modest, allowed)
        return allowed

    def _assign(self, position: int, scenarios: np.ndarray, rows: np.ndarray) -> None:
        self.holder[scenarios, position] = rows
        self.free[scenarios] &= ~self.candidates.same_base[rows]
        self.room_gb[scenarios, self.instance[position]] -= self.candidates.needs_gb[position, rows]
        self.places[scenarios, self.instance[position]] -= 1
