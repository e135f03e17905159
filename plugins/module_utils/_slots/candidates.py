"""What is settled about the models and the slots before any is chosen, as arrays. Axes are slot, model, category."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from .._libraries import library
from .._servers.names import answers_to, normalize
from .._types.layout import EMPTY, SLOTS, Slot
from .._types.model import Measurement, ModelInfo, Tally, Unmeasured
from .._types.records import BenchmarkRun
from .._types.selection import InstanceSummary
from .._types.settings import Settings
from .._types.task import CATEGORIES, TOOLS
from .budgets import Budgets, slot_memory_gb
from .needs import known_lack, open_check, shown_lack

with library("numpy"):
    import numpy as np

NOBODY = -1
SLOT_CATEGORY = [CATEGORIES.index(slot.category) for slot in SLOTS]
EPSILON = 1e-9  # a figure that is exactly at a threshold meets it

NO_SANDBOX = "model code could not be run"


@dataclass(frozen=True)
class Conditions:
    """All that a decision rests on but the measurements. BenchmarkRun says what the fields hold."""

    settings: Settings
    instances: Sequence[InstanceSummary]
    task_counts: Mapping[str, int]
    difficulties: Mapping[str, Sequence[float]] = field(default_factory=dict)
    holders: Mapping[str, str] = field(default_factory=dict)
    unmeasured: Mapping[str, Unmeasured] = field(default_factory=dict)
    untested: Sequence[str] = ()
    also_warm: Mapping[str, ModelInfo] = field(default_factory=dict)

    @classmethod
    def of(cls, run: BenchmarkRun, settings: Settings) -> Conditions:
        shared = (run.instances, run.task_counts, run.difficulties, run.holders, run.unmeasured, run.untested)
        return cls(settings, *shared, run.also_warm)


class Fixed(NamedTuple):
    """A slot that is not open to choice."""

    name: str  # or EMPTY
    row: int  # NOBODY for an empty slot, and for a model that is not installed
    kept_because: str = ""  # empty for a pin


class Candidates:
    def __init__(self, models: Mapping[str, Measurement], conditions: Conditions) -> None:
        self.conditions, self.settings = conditions, conditions.settings
        everyone = {**{name: Measurement(each.model) for name, each in conditions.unmeasured.items()}, **models}
        self.names = sorted(everyone)
        self.measured = [everyone[name] for name in self.names]
        self.speed = np.array([each.speed.avg_tok_per_sec for each in self.measured], float)
        self.latency = np.array([each.speed.latency_ms for each in self.measured], float)
        self.fast_enough = self.speed >= self.settings.benchmark_thresholds.min_tokens_per_sec - EPSILON
        self.form = self.by_category(lambda tally: tally.form)
        self.asked = self.by_category(lambda tally: tally.asked)
        self.lacks = self._needs(shown_lack)  # why it cannot serve the category
        self.open_checks = self._needs(open_check)
        bases = [each.model.base or name for name, each in zip(self.names, self.measured)]
        self.same_base = np.array(bases, object)[:, None] == np.array(bases, object)

        self._rows = {
            normalize(name): row
            for row, each in enumerate(self.measured)
            for name in (self.names[row], *each.model.other_names)
        }
        holder_rows = [self.row_of(conditions.holders.get(slot.key, "")) for slot in SLOTS]
        self.holds = np.array(holder_rows)[:, None] == np.arange(len(self.names))
        self.fixed = {at: fixed for at, slot in enumerate(SLOTS) if (fixed := self._fixed(slot, holder_rows[at]))}
        self.budgets = Budgets(conditions.instances, self.settings, conditions.also_warm)
        self.needs_gb = np.array(
            [
                [slot_memory_gb(each, slot, conditions.instances, self.settings) for each in self.measured]
                for slot in SLOTS
            ]
        )

        patterns = [pattern.lower() for pattern in self.settings.benchmark_coding_patterns]
        self.named_coder = np.array([any(part in name.lower() for part in patterns) for name in self.names], bool)
        self.override = np.array([self._overridden(each.model) for each in self.measured], int)

    def row_of(self, name: str) -> int:
        return self._rows.get(normalize(name), NOBODY)

    def by_category(self, figure: Callable[[Tally], float | None]) -> np.ndarray:
        rows = [[figure(each.tally(category)) for category in CATEGORIES] for each in self.measured]
        return np.array(rows, float).reshape(-1, len(CATEGORIES))

    def _needs(self, judge: Callable[[Measurement, str, Settings, int], str]) -> np.ndarray:
        count = self.conditions.task_counts.get(TOOLS, 0)
        rows = [[judge(each, category, self.settings, count) for category in CATEGORIES] for each in self.measured]
        return np.array(rows, object).reshape(-1, len(CATEGORIES))

    def _fixed(self, slot: Slot, holder: int) -> Fixed | None:
        """A pin comes first. Then a slot changes hands only for what its holder showed."""
        if pin := self.settings.pin(slot.number):
            row = NOBODY if pin == EMPTY else self.row_of(pin)
            return Fixed(pin if row == NOBODY else self.names[row], row)
        pinned = [self.row_of(name) for other in SLOTS if (name := self.settings.pin(other.number))]
        is_free = holder != NOBODY and not any(row != NOBODY and self.same_base[holder, row] for row in pinned)
        unmeasured = self.conditions.unmeasured.get(self.names[holder]) if is_free else None
        why = NO_SANDBOX if slot.category in self.conditions.untested else unmeasured.reason if unmeasured else ""
        if why and is_free:
            model = self.measured[holder].model
            if not (model.capabilities and known_lack(model, self.settings.need(slot.category))):
                return Fixed(self.names[holder], holder, why)
        return Fixed(EMPTY, NOBODY, NO_SANDBOX) if why == NO_SANDBOX else None

    def _overridden(self, model: ModelInfo) -> int:
        overrides = self.settings.model_category_overrides.items()
        return next((CATEGORIES.index(category) for name, category in overrides if answers_to(model, name)), NOBODY)
