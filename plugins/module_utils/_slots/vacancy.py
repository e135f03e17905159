"""Why a slot is empty or a model holds none, and what would change that."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping
from dataclasses import asdict

from .._libraries import library
from .._servers.sizes import DEFAULT_CONTEXT, cache_gb
from .._types.layout import EMPTY, SLOTS
from .._types.task import CATEGORIES
from .candidates import NOBODY, SLOT_CATEGORY
from .composite import NEAR_THRESHOLD
from .race import Race

with library("numpy"):
    import numpy as np

_LEEWAY = 0.85  # under a missed figure, since the next run measures it a little differently
_GB_PER_BILLION = 0.6  # parameters, at 4 bits


def why_empty(race: Race, position: int, room_gb: float, has_rival: bool) -> str:
    candidates, budgets, category = race.candidates, race.candidates.budgets, SLOTS[position].category
    instance = budgets.instance[position]
    filled = {at for at, fixed in candidates.fixed.items() if fixed.name != EMPTY}
    filled |= set(np.flatnonzero(race.decision.holder[0] != NOBODY))
    if sum(budgets.instance[at] == instance for at in filled) >= budgets.places[instance]:
        wanted = budgets.max_loaded[instance] - budgets.places[instance] + budgets.instance.count(instance)
        known = candidates.conditions.instances[instance].max_loaded
        return (
            f"The instance keeps {budgets.max_loaded[instance]} models loaded{'' if known else ', for all we know'}. "
            f"To fill this slot, restart it with OLLAMA_MAX_LOADED_MODELS={wanted}"
            f"{'' if known else f' and set ollama_max_loaded_models={wanted}'}."
        )
    lacking = sum(map(bool, candidates.lacks[:, SLOT_CATEGORY[position]]))
    sentences = (
        "" if has_rival else f"No further model was found eligible for {category}.",
        f"benchmark_needs.{category} rules out {lacking} of the measured models." if lacking else "",
        _what_would_fit(race, room_gb - _context_gb(race, position)),
    )
    return " ".join(filter(None, sentences))


def _context_gb(race: Race, position: int) -> float:
    """What the context that the slot needs adds to a typical one of the models."""
    context = race.candidates.settings.need(SLOTS[position].category).served_context or DEFAULT_CONTEXT
    added = [cache_gb(each.model, context) - cache_gb(each.model, DEFAULT_CONTEXT) for each in race.candidates.measured]
    return max(float(np.median(added or [0])), 0)


def _what_would_fit(race: Race, room_gb: float) -> str:
    """Each token reads all the weights, so speed goes by size. The larger half of the models shows that best."""
    settings, least = race.candidates.settings, race.candidates.settings.benchmark_thresholds.min_tokens_per_sec
    timed = sorted(
        (m.model.size_gb, m.speed.avg_tok_per_sec) for m in race.candidates.measured if m.speed.avg_tok_per_sec
    )
    rates = [size * speed for size, speed in timed[len(timed) // 2 :] if size]
    quick_gb = float(np.median(rates)) / least if rates and least else math.inf
    too_slow_gb = (size * speed / least for size, speed in timed if speed < least and size)
    size_gb = min(quick_gb, *too_slow_gb, room_gb / settings.benchmark_size_overhead_factor)
    if not rates or math.isinf(size_gb):
        return ""
    if size_gb < 0.1:
        return "No memory is left for it."
    return (
        f"A model of up to about {_roughly(size_gb)} GB ({_roughly(size_gb / _GB_PER_BILLION)}B parameters at 4 bits) "
        f"would reach {least:g} tok/s here and fit."
    )


def _roughly(value: float) -> str:
    return f"{float(f'{value:.2g}'):g}"


def why_ineligible(race: Race, row: int) -> str:
    """In its own category."""
    candidates, kind = race.candidates, race.decision.category[0, row]
    thresholds, category = candidates.settings.benchmark_thresholds, CATEGORIES[kind]
    quality, least = race.decision.quality[0, row, kind], thresholds.min_quality_score
    if not candidates.fast_enough[row]:
        return f"{candidates.speed[row]:g} tok/s is below min_tokens_per_sec ({thresholds.min_tokens_per_sec:g})"
    if lack := candidates.lacks[row, kind]:
        return f"for {category}, it {lack}"
    if math.isnan(quality):
        needless = candidates.settings.verified and race.urgency[row, kind] <= 1
        if needless and category not in candidates.conditions.untested:
            return f"it was asked no {category} task, since its answers could hardly have changed the slots"
        return f"its {category} quality was not measured"
    if quality < least:
        near = ", though near it" if candidates.settings.verified and quality >= least - NEAR_THRESHOLD else ""
        return f"{category} quality {quality:.3f} is below min_quality_score ({least:g}){near}"
    if check := candidates.open_checks[row, kind]:
        return f"its {check} need was not checked, which is done only for a model that would hold a slot"
    return "its latency was not measured"


def why_nobody_is_eligible(race: Race, left_out: Mapping[str, str]) -> str:
    """Names the nearest miss, and the -e that would admit it."""
    candidates = race.candidates
    if any(
        eligible.any() and row not in race.decision.holder for row, eligible in enumerate(race.decision.eligible[0])
    ):
        return "No eligible model fits its instance. See ollama_instance_memory_gb, and any context that you ask for."
    thresholds = asdict(candidates.settings.benchmark_thresholds)
    misses = []
    for row, name in enumerate(candidates.names):
        qualities = race.decision.quality[0, row, candidates.lacks[row] == ""]
        quality = max((each for each in qualities if not math.isnan(each)), default=math.nan)
        reached = {"min_tokens_per_sec": candidates.speed[row], "min_quality_score": quality}
        short = {key: value for key, value in reached.items() if value < thresholds[key]}
        if short and candidates.speed[row] and not all(candidates.lacks[row]):
            distance = sum(1 - value / thresholds[key] for key, value in short.items())
            misses.append((math.isnan(quality), distance, name, short))
    if not misses:
        causes = {
            **left_out,
            **{candidates.names[row]: lack for (row, __), lack in np.ndenumerate(candidates.lacks) if lack},
        }
        return "No model is eligible." + "".join(f" {name}: {cause}." for name, cause in list(causes.items())[-3:])
    unasked, __, name, short = min(misses, key=lambda miss: miss[:2])
    figures = " and ".join(f"{value:.3g} where {key} is {thresholds[key]:g}" for key, value in short.items())
    lowered = {key: math.floor(value * _LEEWAY * 100) / 100 for key, value in short.items()}
    override = json.dumps({"benchmark_thresholds": {**thresholds, **lowered}})
    if unasked:
        return (
            f"No model is eligible. The fastest is {name}, with {figures}. To measure its quality, add: -e '{override}'"
        )
    return f"No model is eligible. The nearest miss is {name}, with {figures}. To admit it, add: -e '{override}'"
