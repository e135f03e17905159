"""Where the marks of the dashboard's charts go. charts.html.j2 draws them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ....module_utils._slots.composite import pass_interval
from ....module_utils._types.settings import Thresholds, Weights
from ..axes import Axis, axis
from ..names import short_names
from .models import RankedModel

_LABEL_LENGTH = 22
_LETTER_WIDTH, _WIDE_LETTER_WIDTH, _LINE_HEIGHT = 7, 11.5, 14.5  # generous, at the labels' font size
_MARK_RADIUS = 8
_FEW = 8  # points, among which a label's line to its point is easy to follow
_LABEL_RISES = (0, *(sign * 15 * step for step in range(1, 20) for sign in (-1, 1)))
_FORM_WEIGHT = 0.25  # of a verified quality that has a form score, as those of release 1.0.0 do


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
    model: RankedModel
    x: float
    y: float
    across: Sequence[float]  # the ends of the speed's range, if it has one
    upright: Sequence[float]  # the ends of the quality's interval, if it has one
    label: Label | None = None


class Scatter(NamedTuple):
    x: Axis
    y: Axis
    points: list[Point]  # the slots' holders first


def scatter(models: Sequence[RankedModel], category: str, thresholds: Thresholds) -> Scatter:
    """Quality against speed for one category's models. All categories get the same axes."""
    drawn = [model for model in models if model.score.quality is not None and model.speed]
    speeds = [speed for model in drawn for speed in (model.speed, *_speed_range(model))]
    x, y = axis(1.05 * max([*speeds, thresholds.min_tokens_per_sec]), 48, 406, steps=7), axis(1, 296, 14)
    points = [
        Point(
            model,
            x.at(model.speed),
            y.at(model.score.quality or 0),
            [x.at(speed) for speed in _speed_range(model)],
            [y.at(end) for end in _quality_interval(model)],
        )
        for model in sorted(drawn, key=lambda model: (not model.slot, model.slot and model.slot.slot))
        if model.category == category
    ]
    labels = short_names((model.name for model in models), _LABEL_LENGTH)
    _place_labels(points, labels, Box(x.start + 2, 0, x.end + 12, y.start - 2))
    return Scatter(x, y, points)


def composite_parts(model: RankedModel, weights: Weights) -> list[tuple[str, float, float]]:
    """Name, start and size of what quality, speed and latency each add to the composite."""
    sizes = {
        "quality": weights.quality * (model.score.quality or 0),
        "speed": weights.speed * (model.metrics.toks_norm or 0),
        "latency": weights.latency * (model.metrics.latency_score or 0),
    }
    return [(name, sum(list(sizes.values())[:index]), size) for index, (name, size) in enumerate(sizes.items())]


def _speed_range(model: RankedModel) -> Sequence[float]:
    return model.metrics.speed.tok_per_sec_range or ()


def _quality_interval(model: RankedModel) -> Sequence[float]:
    """That of the share passed, moved to the quality, which allows for the tasks that the model was not asked."""
    tally, quality = model.tally, model.score.quality
    if not tally.asked or quality is None:
        return ()
    weight, share = 1 if tally.form is None else 1 - _FORM_WEIGHT, tally.passed / tally.asked
    return [min(max(quality + weight * (end - share), 0), 1) for end in pass_interval(tally.passed, tally.asked)]


def _place_labels(points: Sequence[Point], labels: Mapping[str, str], frame: Box) -> None:
    """Give each point in turn the nearest free place. A slot's holder gets one however far off it is."""
    taken = [Box(p.x - _MARK_RADIUS, p.y - _MARK_RADIUS, p.x + _MARK_RADIUS, p.y + _MARK_RADIUS) for p in points]
    for point in points:
        rises = _LABEL_RISES if point.model.slot else _LABEL_RISES[: 5 if len(points) <= _FEW else 1]
        for label, box in _places(point, labels[point.model.name], rises, frame):
            inside = frame.left <= box.left and box.right <= frame.right and 0 <= box.top <= box.bottom <= frame.bottom
            if inside and not any(map(box.meets, taken)):
                point.label = label
                taken.append(box)
                break


def _places(point: Point, text: str, rises: Sequence[int], frame: Box) -> Iterator[tuple[Label, Box]]:
    width = sum(_LETTER_WIDTH if each.isascii() and each not in "MWmw@%" else _WIDE_LETTER_WIDTH for each in text)
    for rise in rises:
        gap, y = _MARK_RADIUS + 3 + min(abs(rise) / 4, 10), round(point.y + rise, 1)
        top, bottom = y - _LINE_HEIGHT / 2, y + _LINE_HEIGHT / 2
        before, after = point.x - gap, point.x + gap
        yield Label(text, round(after, 1), y, "start"), Box(after, top, after + width, bottom)
        yield Label(text, round(before, 1), y, "end"), Box(before - width, top, before, bottom)
        if rise and after + width > frame.right and before - width < frame.left:  # too wide for either side
            yield Label(text, point.x, y, "middle"), Box(point.x - width / 2, top, point.x + width / 2, bottom)
