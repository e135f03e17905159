"""A decision in words: why each slot went as it did."""

from __future__ import annotations

from dataclasses import replace
from urllib.parse import urlsplit

from .._libraries import library
from .._types.layout import EMPTY, NODES, SLOTS, instance_of
from .._types.selection import SlotDecision, Wait
from .candidates import NOBODY, SLOT_CATEGORY, Fixed
from .composite import MARGIN, NEAR_THRESHOLD
from .loss import deserves_slot
from .race import Race
from .vacancy import why_empty

with library("numpy"):
    import numpy as np

USUAL_PROMPT_TOKENS = 4000
_FEW_TASKS = 32
_SAME_SPEED = 0.05


def explain_slots(race: Race) -> list[SlotDecision]:
    """One entry for each slot, in the order of the slot table."""
    return [_Slot(race, position).explain() for position in range(len(SLOTS))]


class _Slot:
    def __init__(self, race: Race, position: int) -> None:
        self.race, self.position, self.candidates = race, position, race.candidates
        self.slot, self.kind, self.chosen = SLOTS[position], SLOT_CATEGORY[position], race.decision.holder[0, position]
        self.quality, self.composites = race.decision.quality[0, :, self.kind], race.decision.composite[0, :, self.kind]
        self.settings, self.names = race.candidates.settings, race.candidates.names

    def explain(self) -> SlotDecision:
        entry = self._entry()
        if fixed := self.candidates.fixed.get(self.position):
            return self._explain_fixed(entry, fixed)
        rivals, room_gb = self._rivals(), self._room_gb()
        fitting = [row for row in rivals if self.candidates.needs_gb[self.position, row] <= room_gb]
        own = -np.inf if self.chosen == NOBODY else self.composites[self.chosen]
        too_big = next((row for row in rivals if row not in fitting and self.composites[row] > own), None)
        crowded_out = "" if too_big is None else (
            f"{self.names[too_big]} would have had this slot, but needs "
            f"{self.candidates.needs_gb[self.position, too_big]:.1f} GB of memory where {room_gb:.1f} GB are left."
        )  # fmt: skip
        if self.chosen == NOBODY:
            reason = f"{crowded_out} {why_empty(self.race, self.position, room_gb, bool(crowded_out))}"
            return replace(entry, memory_decided=bool(crowded_out), reason=reason.strip())

        runner_up = fitting[0] if fitting else None
        sure = float(deserves_slot(self.race.decision, self.race.scenarios, self.position).mean())
        stand_in = bool(self.race.decision.category[0, self.chosen] != self.kind)
        near = bool(self.quality[self.chosen] < self.settings.benchmark_thresholds.min_quality_score + NEAR_THRESHOLD)
        rivalry = self._alone(bool(crowded_out)) if runner_up is None else self._against(runner_up)
        sentences = (
            f"A stand-in: no {self.slot.category} model is left." if stand_in else "",
            f"{self._figures(self.chosen)}{self._basis()}; {rivalry}.",
            "That is near min_quality_score." if near and self.settings.verified else "",
            self._against_quantizations(),
            crowded_out,
        )
        return replace(
            entry,
            confidence=None if self._unmeasured_rivals() else round(sure, 2),
            runner_up=None if runner_up is None else self.names[runner_up],
            stand_in=stand_in,
            too_close=runner_up is not None and bool(abs(own - self.composites[runner_up]) <= MARGIN or sure < 2 / 3),
            memory_decided=bool(crowded_out),
            near_threshold=near and self.settings.verified,
            reason=" ".join(filter(None, sentences)),
        )

    def _entry(self) -> SlotDecision:
        slot, instances = self.slot, self.candidates.conditions.instances
        url = urlsplit(instance_of(slot, instances).url)
        node = f"Node {NODES[slot.instance]}" if len(instances) > 1 else "One instance"
        socket = f"{node} (port {url.port})" if url.port else f"{node} ({url.hostname})"
        entry = SlotDecision(slot.number, slot.key, slot.category, slot.role, socket, EMPTY)
        if self.chosen == NOBODY:
            return entry
        composite, context = self.composites[self.chosen], self.settings.need(slot.category).served_context
        trained = self.candidates.measured[self.chosen].model.trained_context
        return replace(
            entry,
            model=self.names[self.chosen],
            composite=None if np.isnan(composite) else round(float(composite), 3),
            memory_gb=round(float(self.candidates.needs_gb[self.position, self.chosen]), 1),
            context=context and min(context, trained or context),
            wait=self._wait(),
        )

    def _wait(self) -> Wait | None:
        measured = self.candidates.measured[self.chosen]
        tokens = self.settings.need(self.slot.category).prompt_tokens or USUAL_PROMPT_TOKENS
        if seconds := measured.waits.get(str(tokens)):
            return Wait(tokens, seconds, measured=True)
        pace = measured.speed.prompt_tok_per_sec
        return Wait(tokens, round(tokens / pace, 1), measured=False) if pace else None

    def _explain_fixed(self, entry: SlotDecision, fixed: Fixed) -> SlotDecision:
        if not fixed.kept_because:
            verb = "Kept empty" if fixed.name == EMPTY else "Pinned"
            return replace(entry, model=fixed.name, pinned=True, reason=f"{verb} by slot{self.slot.number}_model.")
        if fixed.name == EMPTY:
            return replace(entry, reason=f"Left empty, since {fixed.kept_because}.")
        figures = "" if entry.composite is None else f" On its earlier figures: {self._figures(self.chosen)}."
        reason = f"Keeps its slot, since this run could not judge it: {fixed.kept_because}.{figures}"
        return replace(entry, kept_because=fixed.kept_because, reason=reason)

    def _rivals(self) -> list[int]:
        """The eligible models that hold no slot, best first. A stand-in is no rival of a model of the category."""
        decision, holders = self.race.decision, self.race.decision.holder[0]
        native = decision.category[0] == self.kind
        allowed = decision.contends[0, :, self.kind] & ~self.candidates.same_base[holders[holders != NOBODY]].any(
            axis=0
        )
        if self.chosen != NOBODY and native[self.chosen]:
            allowed &= native
        return sorted(map(int, np.flatnonzero(allowed)), key=lambda row: -self.composites[row])

    def _room_gb(self) -> float:
        """What was left of its instance's memory when its turn came. An empty slot's turn comes last."""
        budgets, holders = self.candidates.budgets, self.race.decision.holder[0]
        instance = budgets.instance[self.position]
        before = (
            at
            for at, slot in enumerate(SLOTS)
            if at in self.candidates.fixed or slot.priority < self.slot.priority or self.chosen == NOBODY
        )
        filled = (at for at in before if budgets.instance[at] == instance and holders[at] != NOBODY)
        return max(budgets.memory_gb[instance] - sum(self.candidates.needs_gb[at, holders[at]] for at in filled), 0)

    def _figures(self, row: int) -> str:
        return f"{self._quality(row)}{' right' * self.settings.verified} at {self.candidates.speed[row]:.1f} tok/s"

    def _basis(self) -> str:
        tally = self.candidates.measured[self.chosen].tally(self.slot.category)
        few = self.settings.verified and tally.asked < _FEW_TASKS
        return f", estimated from {tally.passed} of {tally.asked} tasks" if few else ""

    def _quality(self, row: int) -> str:
        return f"{self.quality[row]:.0%}" if self.settings.verified else f"{self.quality[row]:.2f} for form"

    def _alone(self, crowded_out: bool) -> str:
        if crowded_out:
            return "it is the best that fits"
        if unmeasured := self._unmeasured_rivals():
            return f"it was not compared with {', '.join(unmeasured[:3])}{' and others' * (len(unmeasured) > 3)}"
        return "it has no eligible rival without a slot"

    def _against(self, rival: int) -> str:
        name, lead = self.names[rival], self.composites[self.chosen] - self.composites[rival]
        if lead < 0:
            held = self.candidates.holds[self.position, self.chosen]
            return f"it keeps its slot, since {name} is only {-lead:.3f} ahead" if held else (
                f"{name} is {-lead:.3f} ahead, but would leave no room for another slot"
            )  # fmt: skip
        return f"the runner-up, {name}, {self._comparison(rival)}"

    def _comparison(self, other: int) -> str:
        speed, ratio = self.candidates.speed[other], self.candidates.speed[other] / self.candidates.speed[self.chosen]
        worse, gets = self.quality[other] < self.quality[self.chosen], f"gets {self._quality(other)}"
        if ratio < 1 - _SAME_SPEED:
            return f"{gets} {'and' if worse else 'but'} is slower, at {speed:.1f} tok/s"
        if worse:
            return f"is {'faster' if ratio > 1 + _SAME_SPEED else 'as fast'} but {gets}"
        return f"{gets} at {speed:.1f} tok/s, and starts to answer in {self.candidates.latency[other]:.0f} ms"

    def _against_quantizations(self) -> str:
        twins = [int(row) for row in np.flatnonzero(self.candidates.same_base[self.chosen]) if row != self.chosen]
        verdicts = "; ".join(f"{self.names[row]} {self._why_twin_lost(row)}" for row in twins)
        return verdicts and f"It has the one slot of its base model: {verdicts}."

    def _why_twin_lost(self, row: int) -> str:
        speed, tally = self.candidates.speed[row], self.candidates.measured[row].tally(self.slot.category)
        if lack := self.candidates.lacks[row, self.kind]:
            return lack
        if np.isnan(self.quality[row]):
            return f"runs at {speed:.1f} tok/s" if speed else "could not be measured"
        if self.quality[row] > self.quality[self.chosen] and tally.asked and speed < self.candidates.speed[self.chosen]:
            return f"is slower, at {speed:.1f} tok/s, and its {tally.passed} of {tally.asked} do not make up for that"
        return self._comparison(row)

    def _unmeasured_rivals(self) -> list[str]:
        rows = map(self.candidates.row_of, self.candidates.conditions.unmeasured)
        without_slot = (row for row in rows if row not in self.race.decision.holder[0])
        return [
            self.names[row]
            for row in without_slot
            if not (self.candidates.speed[row] or self.candidates.lacks[row, self.kind])
        ]
