"""A decision in words: why each slot went as it did, and why a model got none."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from urllib.parse import urlsplit

import numpy as np

from .._servers.names import answers_to
from .._types.codec import encode
from .._types.layout import EMPTY, NODES, SLOTS, instance_of
from .._types.selection import SlotDecision
from .._types.task import CATEGORIES
from .composite import MARGIN
from .loss import confidence
from .selector import NOBODY, SLOT_CATEGORY, Allocation, SlotSelector

_LEEWAY = 0.85  # under a missed figure, since the next run measures it a little differently


def explain_slots(selector: SlotSelector, decision: Allocation, scenarios: Allocation) -> list[SlotDecision]:
    """One entry for each slot, in the order of the slot table."""
    entries = []
    for position, slot in enumerate(SLOTS):
        url = urlsplit(instance_of(slot, selector.instances).url)
        node = f"Node {NODES[slot.instance]}" if len(selector.instances) > 1 else "One instance"
        socket = f"{node} (port {url.port})" if url.port else f"{node} ({url.hostname})"
        entry = SlotDecision(slot.number, slot.key, slot.category, slot.role, socket, EMPTY)
        entries.append(_explain(entry, selector, decision, scenarios, position))
    return entries


def _explain(
    entry: SlotDecision, selector: SlotSelector, decision: Allocation, scenarios: Allocation, position: int
) -> SlotDecision:
    kind, chosen = SLOT_CATEGORY[position], decision.holder[0, position]
    composites = decision.composite[0, :, kind]
    rivals = _rivals(decision, position)
    earlier = [at for at in _earlier(position) if decision.holder[0, at] != NOBODY]
    room_gb = selector.memory_gb[kind] - sum(selector.needs_gb[at, decision.holder[0, at]] for at in earlier)
    fitting = [rival for rival in rivals if selector.needs_gb[position, rival] <= room_gb]
    bar = -math.inf if chosen == NOBODY else composites[chosen]
    too_big = next((rival for rival in rivals if rival not in fitting and composites[rival] > bar), None)
    crowded_out = "" if too_big is None else (
        f"{selector.names[too_big]} would have had this slot, but needs "
        f"{selector.needs_gb[position, too_big]:.1f} GB of memory where {room_gb:.1f} GB are left."
    )  # fmt: skip
    if chosen == NOBODY:
        reason = crowded_out or f"No further model is eligible for {CATEGORIES[kind]}."
        return replace(entry, memory_decided=bool(crowded_out), reason=reason)

    stand_in = bool(decision.category[0, chosen] != kind)
    sure = confidence(decision, scenarios, position)
    lead = composites[chosen] - composites[fitting[0]] if fitting else math.inf
    too_close = bool(abs(lead) <= MARGIN or (fitting and sure < 2 / 3))
    if not fitting:
        reason = "The last eligible model." if earlier else "The only eligible model."
    elif lead >= 0:
        reason = f"{lead:.3f} ahead of {selector.names[fitting[0]]}."
    elif selector.holds[position, chosen] and lead >= -MARGIN:
        reason = f"Keeps its slot: {selector.names[fitting[0]]} is only {-lead:.3f} ahead."
    else:
        reason = f"Expected to end ahead of {selector.names[fitting[0]]}, whose lead of {-lead:.3f} rests on few tasks."
    standing = f"A stand-in: no {CATEGORIES[kind]} model is left." if stand_in else ""
    return replace(
        entry,
        model=selector.names[chosen],
        composite=round(float(composites[chosen]), 3),
        memory_gb=round(float(selector.needs_gb[position, chosen]), 1),
        confidence=round(sure, 2),
        runner_up=selector.names[fitting[0]] if fitting else None,
        stand_in=stand_in,
        too_close=too_close,
        memory_decided=bool(crowded_out),
        reason=" ".join(filter(None, (standing, reason, crowded_out))),
    )


def _earlier(position: int) -> list[int]:
    return [at for at in range(position) if SLOT_CATEGORY[at] == SLOT_CATEGORY[position]]


def _rivals(decision: Allocation, position: int) -> list[int]:
    """The models that could have had the slot instead, best first."""
    kind, holders = SLOT_CATEGORY[position], decision.holder[0]
    chosen, native = holders[position], decision.category[0] == kind
    if chosen != NOBODY and native[chosen]:
        allowed, taken = native, holders[[*_earlier(position), position]]
    else:
        later = [at for at in range(position + 1, len(SLOTS)) if SLOT_CATEGORY[at] == kind]
        allowed, taken = True, np.delete(holders, later)
    rivals = [int(row) for row in np.flatnonzero(decision.eligible[0, :, kind] & allowed) if row not in taken]
    return sorted(rivals, key=lambda row: -decision.composite[0, row, kind])


def slot_warnings(selector: SlotSelector, decisions: Sequence[SlotDecision]) -> list[str]:
    least = selector.settings.benchmark_thresholds.min_composite_score
    warnings = []
    for entry in decisions:
        if entry.composite is not None and entry.composite < least:
            warnings.append(
                f"{entry.model} holds slot {entry.slot} with a composite of {entry.composite:.3f}, "
                f"below min_composite_score ({least:g})."
            )
        if entry.memory_decided:
            warnings.append(f"Memory decided slot {entry.slot}. {entry.reason}")
    for name in selector.settings.model_category_overrides:
        if not any(answers_to(model, name) for model in selector.models):
            warnings.append(f"model_category_overrides names {name}, which is not among the measured models.")
    return warnings


def why_ineligible(selector: SlotSelector, decision: Allocation, row: int) -> str:
    thresholds, kind = selector.settings.benchmark_thresholds, decision.category[0, row]
    if not selector.fast_enough[row]:
        return f"{selector.speed[row]:g} tok/s is below min_tokens_per_sec ({thresholds.min_tokens_per_sec:g})"
    if math.isnan(decision.composite[0, row, kind]):
        return f"its {CATEGORIES[kind]} composite was not measured"
    quality = decision.quality[0, row, kind]
    return f"{CATEGORIES[kind]} quality {quality:.3f} is below min_quality_score ({thresholds.min_quality_score:g})"


def why_nobody_is_eligible(selector: SlotSelector, decision: Allocation, left_out: Mapping[str, str]) -> str:
    """Names the nearest miss, and the -e that would admit it."""
    if decision.eligible.any():
        return "No eligible model fits its node's memory. See ollama_instance_memory_gb and num_ctx in models_aliases."
    thresholds = encode(selector.settings.benchmark_thresholds)
    misses = []
    for row, name in enumerate(selector.names):
        reached = {
            "min_tokens_per_sec": selector.speed[row],
            "min_quality_score": np.fmax.reduce(decision.quality[0, row]),
        }
        if short := {key: value for key, value in reached.items() if value < thresholds[key]}:
            misses.append((sum(1 - value / thresholds[key] for key, value in short.items()), name, short))
    if not misses:
        causes = "".join(f" {name}: {reason}." for name, reason in list(left_out.items())[:3])
        return f"No model is eligible, because none was fully measured.{causes}"
    _, name, short = min(misses, key=lambda miss: miss[0])
    figures = " and ".join(f"{value:.3g} where {key} is {thresholds[key]:g}" for key, value in short.items())
    admitting = {**thresholds, **{key: math.floor(value * _LEEWAY * 100) / 100 for key, value in short.items()}}
    override = json.dumps({"benchmark_thresholds": admitting})
    return f"No model is eligible. The nearest miss is {name}, with {figures}. To admit it, add: -e '{override}'"
