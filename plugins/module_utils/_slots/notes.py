"""What the operator should know about the slots that were chosen."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from .._servers.sizes import old_prompts_warning
from .._types.layout import EMPTY, SLOTS
from .._types.records import BenchmarkRun
from .._types.selection import SlotDecision
from .bad_day import slowdown
from .candidates import NO_SANDBOX, NOBODY, SLOT_CATEGORY
from .race import Race


def notes_on(run: BenchmarkRun, race: Race, decisions: Sequence[SlotDecision]) -> Iterator[str]:
    candidates = race.candidates
    for position, entry in enumerate(decisions):
        yield from _on_slot(race, position, entry)
    for at, instance in enumerate(run.instances):
        own = [entry for entry, of in zip(decisions, candidates.budgets.instance) if of == at and entry.model != EMPTY]
        needs_gb = [entry.memory_gb or 0 for entry in own]
        overfull = sum(needs_gb) > candidates.budgets.memory_gb[at] + 0.5 or len(own) > candidates.budgets.places[at]
        if own and overfull:
            yield f"The pinned and kept models of {instance.url} do not fit it together, so some will stay cold."
        if warning := old_prompts_warning(instance, needs_gb):
            yield warning
    for name in candidates.settings.model_category_overrides:
        if candidates.row_of(name) == NOBODY:
            yield f"model_category_overrides names {name}, which is not among the measured models."
    if share := slowdown(run):
        yield f"Models ran at {share:.0%} of their usual speed."
    if run.out_of_time and (race.urgency > 1).any():
        yield "Some slots are still in doubt. Run again to settle them: no stored reply is asked for twice."


def _on_slot(race: Race, position: int, entry: SlotDecision) -> Iterator[str]:
    least, row = race.candidates.settings.benchmark_thresholds.min_composite_score, race.decision.holder[0, position]
    if entry.composite is not None and entry.composite < least:
        yield (
            f"{entry.model} holds slot {entry.slot} with a composite of {entry.composite:.3f}, "
            f"below min_composite_score ({least:g})."
        )
    if entry.memory_decided:
        yield f"Memory decided slot {entry.slot}. {entry.reason}"
    if entry.kept_because and entry.kept_because != NO_SANDBOX:
        yield (
            f"{entry.model} keeps slot {entry.slot}, although this run could not judge it: {entry.kept_because}. "
            "If that lasts, benchmark_exclude frees the slot."
        )
    if entry.pinned and entry.model != EMPTY:
        pin = f"slot{entry.slot}_model pins {entry.model}"
        if row == NOBODY:
            yield f"{pin}, which is not installed. 04_models.yml will pull it. Its size is unknown, so it may not fit."
        elif lack := race.candidates.lacks[row, SLOT_CATEGORY[position]]:
            yield f"{pin} to a {SLOTS[position].category} slot, although it {lack}."
