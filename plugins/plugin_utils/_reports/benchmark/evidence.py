"""Tasks by models: the grids of a run's replies."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ....module_utils._types.layout import SLOTS
from ....module_utils._types.records import Evidence
from ..replies import Panel
from .models import RankedModel


class Grid(NamedTuple):
    kind: str  # a category, or tools
    rows: dict[str, str]  # the id of each model's row
    panels: list[Panel]


def link_grids(panels: Sequence[Panel], models: Sequence[RankedModel]) -> list[Grid]:
    """One for each kind of task that has replies; each model is told its rows. Those that were left out come last."""
    by_kind: dict[str, list[Panel]] = {slot.category: [] for slot in SLOTS}
    for panel in panels:
        by_kind.setdefault(panel.task.category, []).append(panel)
    grids: list[Grid] = []
    for kind, own in by_kind.items():
        asked = dict.fromkeys(name for panel in own for name in panel.cells)
        names = dict.fromkeys([*(model.name for model in models if model.name in asked), *asked])
        rows = {name: f"g{len(grids)}-{index}" for index, name in enumerate(names)}
        for model in models:
            if model.name in rows:
                model.rows[kind] = rows[model.name]
        if own:
            grids.append(Grid(kind, rows, own))
    return grids


def seconds_by_model(evidence: Evidence) -> list[tuple[str, float]]:
    """The time that this run waited for each model's replies, longest first."""
    seconds: dict[str, float] = defaultdict(float)
    for each in evidence.replies:
        if each.reply and not each.reused:
            seconds[each.model] += each.reply.wall_s
    return sorted(seconds.items(), key=lambda entry: -entry[1])
