"""From a run's measurements to model_selection.json."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from .._files import FORMAT_VERSION
from .._types.task import CATEGORIES
from .composite import latency_score, pass_interval, speed_score
from .doubt import doubts
from .field import Field, Outcome
from .forecast import forecast_shares
from .reasons import explain_slots, slot_warnings, why_ineligible, why_nobody_is_eligible

# What a measurement holds only for the engine. The selection is committed, so it stays small.
_INTERNAL = {"name", "named", "runner_names", "outcomes", "family", "can_think"}
_INTERNAL |= {"num_ctx", "trained_context", "kv_bytes_per_token"}


def node_memory(instances: list[dict[str, Any]]) -> dict[str, float | None]:
    """Memory by category. A host's only instance serves both."""
    return {"general": instances[0]["memory_gb"], "coding": instances[-1]["memory_gb"]}


def score(run: Mapping[str, Any], settings: Mapping[str, Any]) -> dict[str, Any]:
    """The `selection` and its `notes`. With a `failure` or `needs_full_run`, it must not replace the previous one."""
    field = Field(run["models"], settings, node_memory(run["instances"]), run["holders"])
    measured = field.decide()
    scenarios = field.decide(forecast_shares(field, run["task_counts"]))
    # Where the race did not end, a lucky few answers must not outrank many good ones.
    unsettled = bool(field.names) and bool((doubts(field, measured, scenarios) > 1).any())
    decision = field.decide(ranked_by=scenarios.composite.mean(axis=0, keepdims=True)) if unsettled else measured

    metrics = {name: _metrics(field, decision, row) for row, name in enumerate(field.names)}
    decisions = explain_slots(field, decision, scenarios, run["instances"])
    selection = {
        "format_version": FORMAT_VERSION,
        "generated": run["started"],
        "simulated": run["simulated"],
        "basis": run["basis"],
        "instances": [
            {key: instance[key] for key in ("role", "url", "version", "num_thread", "memory_gb")}
            for instance in run["instances"]
        ],
        **{entry["key"]: entry["model"] for entry in decisions},
        "decisions": decisions,
        **{f"{category}_ranking": _ranking(metrics, category) for category in CATEGORIES},
        "all_metrics": metrics,
        "left_out": run["left_out"],
    }
    warnings = [*run["warnings"], *slot_warnings(field, decisions)]
    if unsettled:
        warnings.append(
            "Some slots are still in doubt, so models were ranked by the composite to expect once all tasks are "
            "answered. Run again to settle them: no stored reply is asked for twice."
        )
    nobody = "" if (decision.holder >= 0).any() else why_nobody_is_eligible(field, decision, run["left_out"])
    needs_full_run = (
        f"A full run is needed: the previous figures of {', '.join(run['incomparable'])} come from another profile, "
        "suite or token limit and cannot be ranked with these. Run without benchmark_models."
    )
    return {
        "selection": selection,
        "notes": warnings,
        "failure": run["failure"] or ("" if run["incomparable"] else nobody),
        "needs_full_run": needs_full_run if run["incomparable"] else "",
    }


def _metrics(field: Field, decision: Outcome, row: int) -> dict[str, Any]:
    kind = decision.category[0, row]
    eligible = bool(decision.eligible[0, row, kind] or row in decision.holder[0])
    metrics = {key: value for key, value in field.models[row].items() if key not in _INTERNAL}
    metrics.update(
        category=CATEGORIES[kind],
        eligible=eligible,
        ineligible_because="" if eligible else why_ineligible(field, decision, row),
        toks_norm=_figure(speed_score(field.speed[row], field.settings["benchmark_toks_norm_ceiling"])),
        latency_score=_figure(latency_score(field.latency[row])),
    )
    for kind, category in enumerate(CATEGORIES):
        passed, asked = int(field.passed[row, kind]), int(field.asked[row, kind])
        metrics[f"{category}_quality"] = _figure(decision.quality[0, row, kind])
        metrics[f"{category}_composite"] = _figure(decision.composite[0, row, kind])
        metrics[f"{category}_passed"], metrics[f"{category}_asked"] = passed, asked
        metrics[f"{category}_interval"] = [round(end, 3) for end in pass_interval(passed, asked)] if asked else None
    return metrics


def _ranking(metrics: Mapping[str, dict[str, Any]], category: str) -> list[dict[str, Any]]:
    key = f"{category}_composite"
    ranked = [
        {"name": name, "composite": figures[key], "metrics": figures}
        for name, figures in metrics.items()
        if figures["category"] == category and figures[key] is not None
    ]
    return sorted(ranked, key=lambda entry: -entry["composite"])


def _figure(value: np.floating) -> float | None:
    return None if math.isnan(value) else round(float(value), 3)
