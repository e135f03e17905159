"""The three-axis plot: speed as bars, success rate and total duration as markers."""

from __future__ import annotations

import io
import math
import warnings
from collections.abc import Sequence

from ....module_utils._evaluate.standings import GOOD_RATE
from ....module_utils._libraries import library
from ....module_utils._types.evaluation import Standing
from ..names import short_names
from .leaderboard import EXCELLENCE, has_star, total_duration

with library("matplotlib"):
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_BLUE, _DARK_BLUE, _RED, _GREEN = "#a9c9f5", "#5b97e8", "#c62828", "#146c3c"
_MAX_INCHES = 60


def draw(models: Sequence[Standing], title: str) -> Figure:
    figure = Figure(figsize=(min(max(11, 4 + 0.6 * len(models)), _MAX_INCHES), 5.6), dpi=120, layout="constrained")
    speed = figure.subplots()
    success, duration = speed.twinx(), speed.twinx()
    duration.spines["right"].set_position(("outward", 52))
    places = range(len(models))
    speeds = [model.tokens_per_sec or 0 for model in models]
    rates = [model.cases.success_rate or 0 for model in models]
    seconds = [total_duration(model) for model in models]

    bars = speed.bar(places, speeds, 0.6, color=[_DARK_BLUE if has_star(model) else _BLUE for model in models])
    success.vlines(
        places, *zip(*(model.interval or (0, 100) for model in models), strict=True), color=_RED, alpha=0.35, lw=1
    )
    (crosses,) = success.plot(places, rates, "+", color=_RED, markersize=14, markeredgewidth=2.5)
    (dashes,) = duration.plot(
        places,
        [math.nan if each is None else each for each in seconds],
        "_",
        color=_GREEN,
        markersize=26,
        markeredgewidth=3,
    )
    bar_line = success.axhline(GOOD_RATE, color=_RED, linestyle=":", linewidth=1)
    _scale(speed, "Tokens per second", "#1f63c6", max(speeds) * 1.15)
    _scale(success, "Success rate (%)", _RED, 105)
    _scale(duration, "Total duration (s)", _GREEN, max(each or 0 for each in seconds) * 1.3)

    short = short_names((model.model for model in models), 40)
    names = ["★ " * has_star(model) + short[model.model] + " (incomplete)" * bool(model.missing) for model in models]
    speed.set_xticks(places, names, rotation=25, ha="right", rotation_mode="anchor", parse_math=False)
    speed.set_xlim(-0.8, len(models) - 0.2)
    for label, rate, model in zip(speed.get_xticklabels(), rates, models, strict=True):
        label.set_color(_GREEN if rate > GOOD_RATE and not model.missing else "black")
    figure.suptitle(title, parse_math=False, fontweight="bold")
    speed.set_title(f"★ Excellent: {EXCELLENCE}", fontsize=9)
    labels = (
        "Tokens per second",
        "Success rate, with 95% interval",
        "Total duration",
        f"{GOOD_RATE}%: green name above",
    )
    figure.legend((bars[-1], crosses, dashes, bar_line), labels, loc="outside lower center", ncols=4, frameon=False)
    return figure


def png(figure: Figure) -> bytes:
    with io.BytesIO() as file, warnings.catch_warnings(action="ignore"):  # of glyphs that the font lacks
        figure.savefig(file, format="png")
        return file.getvalue()


def _scale(axes: Axes, label: str, color: str, top: float) -> None:
    axes.set_ylabel(label, color=color)
    axes.set_ylim(0, top or 1)
    axes.tick_params(axis="y", colors=color)
