"""From a run's measurements to model_selection.json."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from .._errors import InputError
from .._types.codec import decode, encode
from .._types.records import BenchmarkRun
from .._types.selection import InstanceSummary, Metrics, Rank, Score, Scored, Selection
from .._types.settings import Settings
from .._types.task import CATEGORIES
from .composite import latency_score, pass_interval, speed_score
from .forecast import forecast_shares
from .loss import expected_loss
from .reasons import explain_slots, slot_warnings, why_ineligible, why_nobody_is_eligible
from .selector import Allocation, SlotSelector


def score(run: BenchmarkRun, settings: Settings) -> Scored:
    """With a `failure` or `needs_full_run`, the selection must not replace the previous one."""
    if settings.benchmark_profile != run.basis.profile:
        raise InputError(f"This run was measured for {run.basis.profile}, and cannot be scored otherwise.")
    selector = SlotSelector(run.models, settings, run.instances, run.holders)
    measured = selector.decide()
    scenarios = selector.decide(forecast_shares(selector, run.task_counts))
    # Where the race did not end, a lucky few answers must not outrank many good ones.
    unsettled = bool(selector.names) and bool((expected_loss(selector, measured, scenarios) > 1).any())
    decision = selector.decide(ranked_by=scenarios.composite.mean(axis=0, keepdims=True)) if unsettled else measured

    metrics = {name: _metrics(selector, decision, row) for row, name in enumerate(selector.names)}
    decisions = explain_slots(selector, decision, scenarios)
    selection = replace(
        decode(Selection, {entry.key: entry.model for entry in decisions}),
        generated=run.started,
        simulated=run.simulated,
        basis=run.basis,
        instances=[decode(InstanceSummary, encode(instance)) for instance in run.instances],
        decisions=decisions,
        coding_ranking=_ranking(metrics, "coding"),
        general_ranking=_ranking(metrics, "general"),
        all_metrics=metrics,
        left_out=run.left_out,
    )
    warnings = [*run.warnings, *slot_warnings(selector, decisions)]
    if unsettled:
        warnings.append(
            "Some slots are still in doubt, so models were ranked by the composite to expect once all tasks are "
            "answered. Run again to settle them: no stored reply is asked for twice."
        )
    nobody = "" if (decision.holder >= 0).any() else why_nobody_is_eligible(selector, decision, run.left_out)
    needs_full_run = (
        f"A full run is needed: the previous figures of {', '.join(run.incomparable)} come from another profile, "
        "suite, token limit, grader or Ollama version, and cannot be ranked with these. Run without benchmark_models."
    )
    failure = run.failure or ("" if run.incomparable else nobody)
    return Scored(selection, warnings, failure, needs_full_run if run.incomparable else "")


def _metrics(selector: SlotSelector, decision: Allocation, row: int) -> Metrics:
    measured, kind = selector.measured[row], decision.category[0, row]
    eligible = bool(decision.eligible[0, row, kind] or row in decision.holder[0])

    def score_in(category: str) -> Score:
        tally, cell = measured.tally(category), (0, row, CATEGORIES.index(category))
        interval = [round(end, 3) for end in pass_interval(tally.passed, tally.asked)] if tally.asked else None
        return Score(_figure(decision.quality[cell]), _figure(decision.composite[cell]), interval)

    return Metrics(
        **vars(measured),
        category=CATEGORIES[kind],
        eligible=eligible,
        ineligible_because="" if eligible else why_ineligible(selector, decision, row),
        toks_norm=_figure(speed_score(selector.speed[row], selector.settings.benchmark_toks_norm_ceiling)),
        latency_score=_figure(latency_score(selector.latency[row])),
        coding_score=score_in("coding"),
        general_score=score_in("general"),
    )


def _ranking(metrics: Mapping[str, Metrics], category: str) -> list[Rank]:
    ranked = [
        Rank(name, composite, figures)
        for name, figures in metrics.items()
        if figures.category == category and (composite := figures.score(category).composite) is not None
    ]
    return sorted(ranked, key=lambda entry: -entry.composite)


def _figure(value: np.floating) -> float | None:
    return None if math.isnan(value) else round(float(value), 3)
