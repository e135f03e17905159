"""The six slots as every report words them, and what must be read before them."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ....module_utils._text import duration
from ....module_utils._types.layout import EMPTY, SLOTS, instance_of
from ....module_utils._types.records import BenchmarkRecord, InstanceRecord, Outcome
from ....module_utils._types.selection import Metrics, SlotDecision
from ..text import moment, number, percent, plural
from .adoption import adopt_command, why_never
from .models import THINKING, without_aliases

SLOT_COLUMNS = ("Slot", "Socket", "Role", "Model", "Composite")

_ROUNDING_GB = 0.05  # of each slot's memory


class Banner(NamedTuple):
    title: str
    text: str
    tone: str
    command: str = ""  # which the text leads up to


class Remark(NamedTuple):
    text: str
    tone: str = ""


@dataclass(frozen=True)
class SlotView:
    decided: SlotDecision
    metrics: Metrics | None  # a pinned or kept holder may have none
    verified: bool

    @property
    def is_empty(self) -> bool:
        return self.decided.model == EMPTY

    @property
    def reason(self) -> str:
        reason, kept = self.decided.reason, self.decided.kept_because.rstrip(".")
        return reason if kept.lower() in reason.lower() else f"{reason} It keeps the slot: {kept}.".strip()

    @property
    def remarks(self) -> list[Remark]:
        """How far the choice can be trusted. Nothing is claimed that the decision does not state."""
        slot = self.decided
        if slot.pinned:
            return [Remark("pinned")]
        if self.is_empty:
            return []
        if slot.kept_because:
            return [Remark("kept on earlier figures", "warn")]
        remarks = [Remark("quality near the threshold", "warn")] * slot.near_threshold
        if slot.too_close:
            remarks.append(Remark("too close to call", "warn"))
        elif slot.confidence is not None and self.verified:
            tone = "good" if slot.confidence >= 0.8 else "warn"
            remarks.append(Remark(f"{percent(min(slot.confidence, 0.99))} sure", tone))
        return remarks

    @property
    def conditions(self) -> list[str]:
        """How the holder runs."""
        context, metrics = self.decided.context, self.metrics
        conditions = (
            f"ran on {metrics.ran_on}" if metrics and metrics.ran_on else "",
            f"context {context:,}" if context else "",
            THINKING.get(metrics.thinking) if metrics else "",
        )
        return list(filter(None, conditions))

    @property
    def wait(self) -> str:
        if not (wait := self.decided.wait):
            return ""
        span = f"{wait.seconds:.1f} s" if wait.seconds < 10 else duration(wait.seconds)
        how = "measured" if wait.measured else "estimated"
        return f"A prompt of {wait.prompt_tokens:,} tokens waits {span} for the first token ({how})."


class SlotGroup(NamedTuple):
    """The slots of one category, and the memory of the instance that serves them."""

    category: str
    slots: list[SlotView]
    used_gb: float  # by every slot on that instance
    memory_gb: float | None
    is_shared: bool


def why_not_adopted(outcome: Outcome) -> str:
    waiting = "benchmark_adopt is never, so this result awaits your approval." if outcome.awaits_approval else ""
    return outcome.failure or outcome.needs_full_run or outcome.withheld or waiting


class Decision:
    def __init__(self, record: BenchmarkRecord, path: Path | None = None) -> None:
        self.record, self._path = record, path
        selection, verified = record.selection, record.run.basis.profile == "verified"
        self.slots = [SlotView(each, selection.all_metrics.get(each.model), verified) for each in selection.decisions]
        self.groups = [self._group(category) for category in dict.fromkeys(slot.category for slot in SLOTS)]
        self.left_out = without_aliases({**record.run.left_out, **selection.left_out}, record.run.settings)
        self.ineligible = {
            name: metrics.ineligible_because for name, metrics in selection.all_metrics.items() if not metrics.eligible
        }

    def banners(self) -> list[Banner]:
        run, outcome = self.record.run, self.record.outcome
        simulated = "These figures come from the simulator, and say nothing about real models."
        banners = [
            Banner("Code was not tested", run.no_sandbox, "bad"),
            self._adoption(),
            Banner("Previous selection", outcome.kept_beside, "warn"),
            Banner("Simulated", simulated if run.simulated else "", "warn"),
        ]
        return [banner for banner in banners if banner.text]

    def warnings(self) -> list[str]:
        shortfalls = (
            f"The slots need {group.used_gb:.1f} GB together and the one instance has {group.memory_gb:.1f} GB, so "
            "04_models.yml will leave some of them cold."
            for group in self.groups
            if group.is_shared and group.memory_gb and group.used_gb > group.memory_gb + _ROUNDING_GB * len(SLOTS)
        )
        return [*self.record.notes, *dict.fromkeys(shortfalls)]

    def rows(self) -> list[list[str]]:
        """Of the slot table, under SLOT_COLUMNS."""
        return [
            [
                str(slot.slot),
                slot.socket,
                slot.role + ", stand-in" * slot.stand_in,
                slot.model,
                number(slot.composite, 3),
            ]
            for slot in self.record.selection.decisions
        ]

    def out_of_the_running(self) -> str:
        counts = {"left out": len(self.left_out), "not eligible": len(self.ineligible)}
        return ", ".join(f"{plural(count, 'model')} {what}" for what, count in counts.items() if count)

    def _adoption(self) -> Banner:
        outcome = self.record.outcome
        cause = why_not_adopted(outcome)
        if outcome.adopted:
            doubt = f" The run itself had not been adopted: {outcome.failure}" if outcome.failure else ""
            text = outcome.adopted_later and f"{moment(outcome.adopted_later)}, by report_adopt.{doubt}"
            return Banner("Adopted", text, "warn" if doubt else "good")
        text = f"model_selection.json was left as it was, and the slots below are only proposed. {cause}".strip()
        command = adopt_command(self._path) if self._path and not why_never(self.record) else ""
        return Banner("Not adopted", text, "bad" if outcome.failure or outcome.needs_full_run else "warn", command)

    def _group(self, category: str) -> SlotGroup:
        instances = self.record.run.instances or [InstanceRecord()]
        served_by = {slot.key: instance_of(slot, instances) for slot in SLOTS}
        instance = next(served_by[slot.key] for slot in SLOTS if slot.category == category)
        there = [view.decided for view in self.slots if served_by[view.decided.key] is instance]
        used_gb = sum({slot.model: slot.memory_gb or 0 for slot in there}.values())
        own = [view for view in self.slots if view.decided.category == category]
        return SlotGroup(category, own, used_gb, instance.memory_gb, len(there) > len(own))
