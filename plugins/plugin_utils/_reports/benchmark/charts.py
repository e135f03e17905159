"""Where the marks of the dashboard's charts go. charts.html.j2 draws them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ....module_utils._slots.composite import WEIGHTS, verified_quality
from ....module_utils._text import excerpt, printable
from ..axes import Axis, axis
from .history import History, Run
from .models import Model

_LABEL_LENGTH = 24
_WORD = re.compile(".*/|[^-:]+[-:]*")  # registry and owner count as one
_LETTER_WIDTH, _WIDE_LETTER_WIDTH, _LINE_HEIGHT = 6.4, 10.5, 13  # generous, at the labels' font size
_MARK_RADIUS = 8
_FEW = 8  # points, among which a label's line to its point is easy to follow
_LABEL_RISES = (0, -14, 14, -28, 28, -42, 42)
_TREND_WIDTH, _TREND_HEIGHT, _TREND_MARGIN = 240, 40, 4


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def meets(self, other: Box) -> bool:
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )


class Label(NamedTuple):
    text: str
    x: float
    y: float
    anchor: str


@dataclass
class Point:
    model: Model
    x: float
    y: float
    across: Sequence[float]  # the ends of the speed's range, if it has one
    upright: Sequence[float]  # the ends of the quality's interval, if it has one
    label: Label | None = None


class Scatter(NamedTuple):
    x: Axis
    y: Axis
    points: list[Point]


class Trend(NamedTuple):
    points: list[tuple[float, float]]
    low: float
    high: float
    last: float


def scatter(models: Sequence[Model], category: str, thresholds: Mapping[str, float]) -> Scatter:
    """Quality against speed for one category's models. Both categories get the same axes."""
    drawn = [model for model in models if model.score("quality") is not None and model.figures["avg_tok_per_sec"]]
    speeds = [speed for model in drawn for speed in (model.figures["avg_tok_per_sec"], *_speed_range(model))]
    x, y = axis(1.05 * max([*speeds, thresholds["min_tokens_per_sec"]]), 48, 446, steps=7), axis(1, 296, 14)
    points = [
        Point(
            model,
            x.at(model.figures["avg_tok_per_sec"]),
            y.at(model.score("quality")),
            [x.at(speed) for speed in _speed_range(model)],
            [y.at(verified_quality(model.score("form"), share)) for share in model.score("interval") or ()],
        )
        for model in sorted(drawn, key=lambda model: not model.slot)
        if model.category == category
    ]
    _place_labels(points, Box(x.start + 2, 0, x.end + 12, y.start - 2))
    return Scatter(x, y, points)


def composite_parts(model: Model) -> list[tuple[str, float, float]]:
    """Name, start and size of what quality, speed and latency each add to the composite."""
    scores = (model.score("quality"), model.figures["toks_norm"], model.figures["latency_score"])
    sizes = {name: WEIGHTS[name] * score for name, score in zip(("quality", "speed", "latency"), scores, strict=True)}
    return [(name, sum(list(sizes.values())[:index]), size) for index, (name, size) in enumerate(sizes.items())]


def trends(model: Model, history: History) -> tuple[int, Trend | None, Trend | None]:
    """The number of runs that measured these weights, their speed, and their quality where it is comparable."""
    runs = [*history.earlier, history.now]
    own = [
        (run, figures)
        for run in runs
        if (figures := run.measured.get(model.name)) and figures.weights == model.figures.get("weights")
    ]
    qualities = [
        (run, figures.quality[model.category])
        for run, figures in own
        if run.fingerprint == history.now.fingerprint and model.category in figures.quality
    ]
    speeds = [(run, figures.speed) for run, figures in own]
    return len(own), _trend(runs, speeds, max((speed for _, speed in speeds), default=1)), _trend(runs, qualities, 1)


def _trend(runs: Sequence[Run], values: Sequence[tuple[Run, float]], top: float) -> Trend | None:
    if not values:
        return None
    first, last = min(run.started for run in runs), max(run.started for run in runs)
    x = Axis([0, (last - first).total_seconds() or 1], _TREND_MARGIN, _TREND_WIDTH - _TREND_MARGIN)
    y = Axis([0, top], _TREND_HEIGHT - _TREND_MARGIN, _TREND_MARGIN)
    points = [(x.at((run.started - first).total_seconds()), y.at(value)) for run, value in values]
    figures = [value for _, value in values]
    return Trend(points, min(figures), max(figures), figures[-1])


def _speed_range(model: Model) -> Sequence[float]:
    return model.figures.get("tok_per_sec_range") or ()


def _place_labels(points: Sequence[Point], frame: Box) -> None:
    """Give each point in turn the nearest free place. Only a slot's holder may have its label far off."""
    taken = [Box(p.x - _MARK_RADIUS, p.y - _MARK_RADIUS, p.x + _MARK_RADIUS, p.y + _MARK_RADIUS) for p in points]
    uses = Counter(word for point in points for word in _WORD.findall(printable(point.model.name)))
    for point in points:
        text = _shorten(printable(point.model.name), uses)
        for label, box in _places(
            point, text, _LABEL_RISES if point.model.slot else _LABEL_RISES[: 5 if len(points) <= _FEW else 1]
        ):
            inside = frame.left <= box.left and box.right <= frame.right and 0 <= box.top <= box.bottom <= frame.bottom
            if inside and not any(map(box.meets, taken)):
                point.label = label
                taken.append(box)
                break


def _places(point: Point, text: str, rises: Sequence[int]) -> Iterator[tuple[Label, Box]]:
    width = sum(_LETTER_WIDTH if each.isascii() and each not in "MWmw@%" else _WIDE_LETTER_WIDTH for each in text)
    for rise in rises:
        gap, y = _MARK_RADIUS + 3 + abs(rise) / 4, round(point.y + rise, 1)
        top, bottom, before, after = y - _LINE_HEIGHT / 2, y + _LINE_HEIGHT / 2, point.x - gap, point.x + gap
        yield Label(text, round(after, 1), y, "start"), Box(after, top, after + width, bottom)
        yield Label(text, round(before, 1), y, "end"), Box(before - width, top, before, bottom)


def _shorten(name: str, uses: Mapping[str, int]) -> str:
    """A long name keeps the words that the fewest others have, and its registry and owner least of all."""
    words = _WORD.findall(name)

    def spell(kept: set[int]) -> str:
        return re.sub("[-/:]?…+", "…", "".join(word if at in kept else "…" for at, word in enumerate(words)))

    kept: set[int] = set()
    for at in sorted(range(len(words)), key=lambda at: (words[at].endswith("/"), uses[words[at]])):
        if len(name) <= _LABEL_LENGTH or len(spell(kept | {at})) <= _LABEL_LENGTH:
            kept.add(at)
    return spell(kept) if kept else excerpt(name, _LABEL_LENGTH)
