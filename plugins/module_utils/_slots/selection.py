"""From a run's measurements to model_selection.json."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

from .._errors import InputError
from .._libraries import library
from .._types.codec import decode, encode
from .._types.layout import EMPTY
from .._types.records import BenchmarkRun
from .._types.selection import Alternative, InstanceSummary, Metrics, Rank, Score, Scored, Selection, SlotDecision
from .._types.settings import Settings, Weights
from .._types.task import CATEGORIES
from .bad_day import displaced_holders, slowdown, why_not_adopted
from .candidates import NO_SANDBOX, Conditions
from .composite import latency_score, pass_interval, speed_score
from .notes import notes_on
from .race import Race
from .reasons import explain_slots
from .vacancy import why_ineligible, why_nobody_is_eligible

with library("numpy"):
    import numpy as np

_OTHER_WEIGHTS = {"Quality first": Weights(0.8, 0.1, 0.1), "Speed first": Weights(0.2, 0.5, 0.3)}


def score(run: BenchmarkRun, settings: Settings) -> Scored:
    if settings.benchmark_profile != run.basis.profile:
        raise InputError(f"This run was measured for {run.basis.profile}, and cannot be scored otherwise.")
    race = Race(run.models, Conditions.of(run, settings), hopeful=False)
    metrics = {name: _metrics(race, race.candidates.row_of(name)) for name in sorted(run.models)}
    decisions = explain_slots(race)
    selection = replace(
        decode(Selection, {entry.key: entry.model for entry in decisions}),
        generated=run.started,
        simulated=run.simulated,
        basis=run.basis,
        instances=[decode(InstanceSummary, encode(instance)) for instance in run.instances],
        decisions=decisions,
        alternatives=[_alternative(run, settings, *each) for each in _OTHER_WEIGHTS.items()],
        coding_ranking=_ranking(metrics, "coding"),
        general_ranking=_ranking(metrics, "general"),
        all_metrics=metrics,
        left_out=run.left_out,
        usual_speeds=run.usual_speeds if slowdown(run) and settings.benchmark_adopt != "always" else {},
    )
    hopeful = Race(run.models, race.candidates.conditions, hopeful=True)
    needs_full_run = _why_a_full_run(run, hopeful)
    failure = run.failure or ("" if needs_full_run else _why_unusable(run, race, hopeful, decisions))
    awaits_approval = settings.benchmark_adopt == "never" and not (failure or needs_full_run)
    return Scored(selection, [*run.warnings, *notes_on(run, race, decisions)], failure, needs_full_run, awaits_approval)


def _why_a_full_run(run: BenchmarkRun, hopeful: Race) -> str:
    if run.incomparable:
        return (
            f"A full run is needed: the previous figures of {', '.join(run.incomparable)} come from another profile, "
            "suite, token limit, grader or Ollama version, and cannot be ranked with these. Run without "
            "benchmark_models."
        )
    unchecked = dict.fromkeys(each.name for each in hopeful.questions if each.check)
    if unchecked and not (run.out_of_time or run.failure):
        return (
            f"A full run is needed: {', '.join(unchecked)} would hold a slot, but benchmark_needs was not checked "
            "there. Run with those needs, and without benchmark_models."
        )
    return ""


def _why_unusable(run: BenchmarkRun, race: Race, hopeful: Race, decisions: Sequence[SlotDecision]) -> str:
    if race.candidates.settings.benchmark_adopt != "always" and (cause := why_not_adopted(run, race, hopeful)):
        return cause
    filled = [entry for entry in decisions if entry.model != EMPTY]
    if any(not entry.pinned and entry.kept_because in ("", NO_SANDBOX) for entry in filled):
        return ""
    by_pins = any(entry.pinned for entry in filled) or all(entry.pinned for entry in decisions)
    if by_pins and not displaced_holders(race):
        return ""
    if run.out_of_time:
        return "benchmark_time_budget ran out before any model could be judged. Run again to go on from there."
    return why_nobody_is_eligible(
        race, {**run.left_out, **{name: each.reason for name, each in run.unmeasured.items()}}
    )


def _alternative(run: BenchmarkRun, settings: Settings, title: str, weights: Weights) -> Alternative:
    race = Race(run.models, Conditions.of(run, replace(settings, benchmark_weights=weights)), hopeful=True)
    holders = {entry.key: entry.model for entry in explain_slots(race)}
    option = f"-e '{json.dumps({'benchmark_weights': asdict(weights)})}'"
    return Alternative(title + ", on the tasks asked so far" * bool(race.questions), option, holders)


def _metrics(race: Race, row: int) -> Metrics:
    candidates, decision = race.candidates, race.decision
    measured, kind = candidates.measured[row], decision.category[0, row]
    eligible = bool(decision.eligible[0, row, kind] or row in decision.holder[0])

    def score_in(category: str) -> Score:
        tally, cell = measured.tally(category), (0, row, CATEGORIES.index(category))
        interval = [round(end, 3) for end in pass_interval(tally.passed, tally.asked)] if tally.asked else None
        return Score(_figure(decision.quality[cell]), _figure(decision.composite[cell]), interval)

    return Metrics(
        **vars(measured),
        category=CATEGORIES[kind],
        eligible=eligible,
        ineligible_because="" if eligible else why_ineligible(race, row),
        toks_norm=_figure(speed_score(candidates.speed[row], candidates.settings.benchmark_toks_norm_ceiling)),
        latency_score=_figure(latency_score(candidates.latency[row])),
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
