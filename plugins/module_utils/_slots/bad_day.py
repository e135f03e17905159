"""Whether what befell a run, rather than what a model showed, would cost a holder its slot."""

from __future__ import annotations

import statistics
from collections.abc import Mapping
from dataclasses import replace

from .._engine.findings import BUSY
from .._libraries import library
from .._types.layout import SLOTS
from .._types.model import Measurement
from .._types.records import BenchmarkRun
from .candidates import NOBODY, SLOT_CATEGORY
from .race import Race

with library("numpy"):
    import numpy as np

SLOWED = 0.85  # of a model's earlier speed


def slowdown(run: BenchmarkRun) -> float | None:
    """The share of their earlier speed at which the models ran, if half of them on the host or an instance slowed."""
    ratios = _ratios(run)
    slowed = {name for name, ratio in ratios.items() if ratio < SLOWED}
    on_instances = ({name for name in ratios if each.url in run.models[name].speed.timed_on} for each in run.instances)
    groups = [set(ratios), *(group for group in on_instances if len(group) > 1)]
    if slowed and (_busiest(run) > BUSY or any(len(group & slowed) >= len(group) / 2 for group in groups)):
        return statistics.median(ratios[name] for name in slowed)
    return None


def why_not_adopted(run: BenchmarkRun, race: Race, hopeful: Race) -> str:
    """The cause, or nothing if every slot that changes hands does so on merit."""
    displaced = displaced_holders(race)
    accept = "If that is to last, accept the result with -e benchmark_adopt=always."
    if displaced and (share := slowdown(run)) and (victims := _victims_of_slowdown(run, race, displaced, share)):
        busy = f", while other work took {_busiest(run):.0%} of an instance's cores" if _busiest(run) > BUSY else ""
        return (
            f"A general slowdown: models ran at {share:.0%} of their earlier speed{busy}. That would cost "
            f"{_list(race, victims)}. Run again when the host is quiet. {accept}"
        )
    if displaced and run.out_of_time and hopeful.questions:
        return (
            f"benchmark_time_budget ran out before the decision was sure, and it would cost {_list(race, displaced)}. "
            "Run again to go on from there, or accept the result with -e benchmark_adopt=always."
        )
    return ""


def _ratios(run: BenchmarkRun) -> dict[str, float]:
    return {
        name: run.models[name].speed.avg_tok_per_sec / usual
        for name, usual in run.usual_speeds.items()
        if name in run.models and run.models[name].source == "run" and usual
    }


def _busiest(run: BenchmarkRun) -> float:
    return max(instance.other_work or 0 for instance in run.instances)


def displaced_holders(race: Race) -> dict[int, int]:
    """By position, the holders that are still candidates and would lose their slot."""
    held = zip(*np.nonzero(race.candidates.holds))
    return {at: row for at, row in held if at not in race.candidates.fixed and race.decision.holder[0, at] != row}


def _victims_of_slowdown(run: BenchmarkRun, race: Race, displaced: Mapping[int, int], share: float) -> dict[int, int]:
    """Those that would stay at the earlier speeds, or that were too slow today to show anything."""
    ratios = _ratios(run)
    models = {
        name: _at_pace(each, ratios.get(name, share)) if each.source == "run" else each
        for name, each in run.models.items()
    }
    usual = Race(models, race.candidates.conditions, hopeful=True).decision
    unjudged = np.isnan(usual.composite[0]) & (race.candidates.lacks == "")
    return {
        at: row
        for at, row in displaced.items()
        if usual.holder[0, at] == row or unjudged[row, SLOT_CATEGORY[at]] or _loses_all(race, usual.holder[0], row)
    }


def _loses_all(race: Race, usual_holders: np.ndarray, row: int) -> bool:
    return row != NOBODY and row in usual_holders and row not in race.decision.holder[0]


def _at_pace(measured: Measurement, share: float) -> Measurement:
    speed = measured.speed
    usual = replace(
        speed, avg_tok_per_sec=speed.avg_tok_per_sec / share, latency_ms=speed.latency_ms and speed.latency_ms * share
    )
    return replace(measured, speed=usual, waits={category: wait * share for category, wait in measured.waits.items()})


def _list(race: Race, holders: Mapping[int, int]) -> str:
    return ", ".join(f"{race.candidates.names[row]} slot {SLOTS[at].number}" for at, row in holders.items())
