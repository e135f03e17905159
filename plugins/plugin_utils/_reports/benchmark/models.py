"""The ranked models, as the tables and charts show them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from ....module_utils._servers.names import is_own_alias, normalize
from ....module_utils._types.layout import EMPTY
from ....module_utils._types.model import Tally
from ....module_utils._types.selection import Metrics, Score, Selection, SlotDecision
from ....module_utils._types.settings import Settings
from ..text import moment

THINKING = {"off": "thinking off", "on": "thinking on", "always": "always thinks"}
SAMPLE_SOURCES = {
    "probe": "A short request, only timed",
    "new": "This run's replies",
    "stored": "Stored by earlier runs",
}


@dataclass
class RankedModel:
    name: str
    anchor: str
    metrics: Metrics
    slot: SlotDecision | None
    rows: dict[str, str] = field(default_factory=dict)  # by kind of task, the id of its row among the replies

    @property
    def category(self) -> str:
        """Where it competes: a stand-in does so in its slot's category."""
        return (self.slot or self.metrics).category

    @property
    def score(self) -> Score:
        return self.metrics.score(self.category)

    @property
    def tally(self) -> Tally:
        return self.metrics.tally(self.category)

    @property
    def speed(self) -> float:
        return self.metrics.speed.avg_tok_per_sec

    @property
    def origin(self) -> str:
        """Where its figures are from, if not from this run."""
        when = moment(self.metrics.measured) if self.metrics.measured else "the previous selection"
        return "" if self.metrics.source == "run" else f"kept from {when}"

    @property
    def remarks(self) -> str:
        screened = "only its speed was measured" if self.metrics.screened_out else ""
        return "; ".join(filter(None, (THINKING.get(self.metrics.thinking), self.origin, screened)))

    @property
    def samples(self) -> str:
        """The link to what its speed rests on."""
        return f"#{self.anchor}-speed" if self.metrics.speed.speed_samples else ""

    def replies(self, kind: str = "") -> str:
        """The link to its row among the tasks, if its figures come from that row."""
        row = self.rows.get(kind or self.category)
        return f"#{row}" if row and not self.origin else ""


def ranked_models(selection: Selection) -> list[RankedModel]:
    """The eligible ones first, then by composite."""
    slots = {slot.model: slot for slot in reversed(selection.decisions) if slot.model != EMPTY}
    models = [
        RankedModel(name, f"m{index}", metrics, slots.get(name))
        for index, (name, metrics) in enumerate(selection.all_metrics.items())
    ]
    return sorted(models, key=lambda model: (not model.metrics.eligible, -(model.score.composite or 0)))


def without_aliases(reasons: Mapping[str, str], settings: Settings) -> dict[str, str]:
    """The names that 04_models.yml makes are no models of their own."""
    aliases = {normalize(alias.name) for alias in settings.models_aliases}
    return {name: why for name, why in reasons.items() if not (is_own_alias(name) or normalize(name) in aliases)}
