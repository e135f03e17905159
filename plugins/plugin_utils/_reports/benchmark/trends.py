"""Each model's figures over the runs in history, and who held the slots."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ....module_utils._servers.names import normalize
from ....module_utils._types.layout import EMPTY
from ....module_utils._types.model import OPEN, PASS
from ..axes import Axis
from ..text import number, percent
from .history import History, PastRun
from .models import RankedModel

_WIDTH, _HEIGHT, _MARGIN = 240, 40, 4
_FEWEST_SHARED = 8  # tasks; a run that would leave fewer is not compared


class Figure(NamedTuple):
    value: float
    text: str
    note: str = ""


class Line(NamedTuple):
    figures: dict[PastRun, Figure]  # oldest first
    points: list[tuple[float, float]]


class Trend(NamedTuple):
    name: str
    note: str
    runs: list[PastRun]  # that measured its latest weights
    speed: Line
    quality: Line


def trends(models: Sequence[RankedModel], history: History) -> list[Trend]:
    """Of the ranked models, and then of the former holders that are not among them."""
    runs = [*history.earlier, history.now]
    found = [_trend(model.name, model.category, model.category, runs) for model in models]
    last_held = {name: run for run in runs for name in run.slots.values() if name != EMPTY and run.adopted}
    ranked = {model.name for model in models}
    for name, held in last_held.items():
        if name not in ranked:
            state = "not measured now" if normalize(name) in history.now.known else "no longer installed"
            category = next((run.measured[name].category for run in reversed(runs) if name in run.measured), "")
            found.append(_trend(name, category, f"{state}; held slot {held.slot_of(name)} on {held.when}", runs))
    return found


def selections(history: History) -> list[PastRun]:
    """The adopted runs that changed a slot, newest first."""
    adopted = [run for run in (*history.earlier, history.now) if run.adopted]
    return [run for at, run in enumerate(adopted) if not at or run.slots != adopted[at - 1].slots][::-1]


def _trend(name: str, category: str, note: str, runs: Sequence[PastRun]) -> Trend:
    own = [run for run in runs if name in run.measured]
    own = [run for run in own if run.measured[name].model.weights == own[-1].measured[name].model.weights]
    speeds = {run: run.measured[name].speed.avg_tok_per_sec for run in own}
    speed = _line(
        runs, {run: Figure(each, number(each)) for run, each in speeds.items()}, max(speeds.values(), default=1)
    )
    comparable = [run for run in own if run.asks_the_same(own[-1])]
    quality = _on_shared_tasks({run: run.measured[name].outcomes.get(category, "") for run in comparable}) or {
        run: Figure(form, number(form, 2), "form score")
        for run in comparable
        if (form := run.measured[name].tally(category).form) is not None
    }
    return Trend(name, note, own, speed, _line(runs, quality, 1))


def _on_shared_tasks(outcomes: Mapping[PastRun, str]) -> dict[PastRun, Figure]:
    """Shares of the tasks that all these runs asked, since a run that asks more tasks asks other ones."""
    shared: set[int] = set()
    compared: list[PastRun] = []
    for run in reversed(list(outcomes)):
        asked = {at for at, letter in enumerate(outcomes[run]) if letter != OPEN}
        common = asked & shared if compared else asked
        if common and len(common) >= min(_FEWEST_SHARED, len(shared)):
            shared = common
            compared.insert(0, run)
    passes = {run: sum(outcomes[run][at] == PASS for at in shared) for run in compared}
    return {
        run: Figure(passed / len(shared), percent(passed / len(shared)), f"{passed} of {len(shared)} shared tasks")
        for run, passed in passes.items()
    }


def _line(runs: Sequence[PastRun], figures: dict[PastRun, Figure], top: float) -> Line:
    first, last = min(run.started for run in runs), max(run.started for run in runs)
    x = Axis([0, (last - first).total_seconds() or 1], _MARGIN, _WIDTH - _MARGIN)
    y = Axis([0, top], _HEIGHT - _MARGIN, _MARGIN)
    return Line(figures, [(x.at((run.started - first).total_seconds()), y.at(f.value)) for run, f in figures.items()])
