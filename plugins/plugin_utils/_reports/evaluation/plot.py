"""The three-axis plot: speed as bars, success rate and total duration as markers."""

from __future__ import annotations

import io
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ....module_utils._evaluate.standings import GOOD_RATE
from ....module_utils._text import excerpt
from .leaderboard import EXCELLENCE

_BLUE, _DARK_BLUE, _RED, _GREEN = "#a9c9f5", "#5b97e8", "#c62828", "#146c3c"
_MAX_INCHES = 60


def draw(models: Sequence[Mapping[str, Any]], title: str) -> Figure:
    figure = Figure(figsize=(min(max(11, 4 + 0.6 * len(models)), _MAX_INCHES), 5.6), dpi=120, layout="constrained")
    speed = figure.subplots()
    success, duration = speed.twinx(), speed.twinx()
    duration.spines["right"].set_position(("outward", 52))
    places = range(len(models))
    speeds = [model["tokens_per_sec"] or 0 for model in models]
    rates, seconds = ([model[key] for model in models] for key in ("success_rate", "total_duration_s"))

    bars = speed.bar(places, speeds, 0.6, color=[_DARK_BLUE if model["excellent"] else _BLUE for model in models])
    success.vlines(places, *zip(*(model["interval"] for model in models), strict=True), color=_RED, alpha=0.35, lw=1)
    (crosses,) = success.plot(places, rates, "+", color=_RED, markersize=14, markeredgewidth=2.5)
    (dashes,) = duration.plot(places, seconds, "_", color=_GREEN, markersize=26, markeredgewidth=3)
    bar_line = success.axhline(GOOD_RATE, color=_RED, linestyle=":", linewidth=1)
    _scale(speed, "Tokens per second", "#1f63c6", max(speeds) * 1.15)
    _scale(success, "Success rate (%)", _RED, 105)
    _scale(duration, "Total duration (s)", _GREEN, max(seconds) * 1.3)

    names = [("★ " if model["excellent"] else "") + excerpt(model["model"], 40) for model in models]
    speed.set_xticks(places, names, rotation=25, ha="right", rotation_mode="anchor", parse_math=False)
    speed.set_xlim(-0.8, len(models) - 0.2)
    for label, rate in zip(speed.get_xticklabels(), rates, strict=True):
        label.set_color(_GREEN if rate > GOOD_RATE else "black")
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
