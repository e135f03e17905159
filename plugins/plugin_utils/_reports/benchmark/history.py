"""What the earlier records in a results folder say about this run."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import filterfalse
from pathlib import Path
from typing import Any, NamedTuple

from ....module_utils._errors import InputError
from ....module_utils._servers.names import is_own_alias
from ....module_utils._types.layout import SLOTS
from ....module_utils._types.task import CATEGORIES
from ..records import find_records, read_head
from ..text import moment

RUNS_KEPT = 60
_NOISE = 0.1  # a smaller change of speed is never reported


class Figures(NamedTuple):
    """Of a model that a run measured itself."""

    weights: str
    speed: float
    slowest: float
    fastest: float
    quality: dict[str, float]  # by category, where it was measured


@dataclass(frozen=True)
class Run:
    """What history needs of a record. Building it proves that the record has all that."""

    started: datetime
    simulated: bool
    adopted: bool
    fingerprint: str
    version: str
    slots: dict[str, str]
    installed: frozenset[str]
    measured: dict[str, Figures]

    @classmethod
    def of(cls, record: Mapping[str, Any]) -> Run:
        selection = record["selection"]
        return cls(
            started=datetime.fromisoformat(record["started"]).astimezone(),
            simulated=record["simulated"],
            adopted=record["outcome"]["adopted"],
            fingerprint=record["basis"]["fingerprint"],
            version=" and ".join(sorted({instance["version"] for instance in record["instances"]})),
            slots={slot.key: selection[slot.key] for slot in SLOTS},
            installed=frozenset((*selection["all_metrics"], *filterfalse(is_own_alias, record["left_out"].keys()))),
            measured={
                name: _figures(metrics)
                for name, metrics in selection["all_metrics"].items()
                if metrics["source"] == "run"
            },
        )

    @property
    def when(self) -> str:
        return moment(self.started.isoformat())


class History:
    """The runs before a record's own, oldest first. Simulated and real runs never meet."""

    def __init__(self, record: Mapping[str, Any], folder: Path) -> None:
        self.now = Run.of(record)
        self.damaged: list[str] = []
        runs = []
        paths = [path for path in find_records(folder, ["benchmark"]) if path.stem < record["id"]]
        for path in paths[-RUNS_KEPT:]:
            try:
                runs.append(Run.of(read_head(path)))
            except (InputError, LookupError, TypeError, ValueError, AttributeError, OverflowError):
                self.damaged.append(path.name)
        self.earlier = [run for run in runs if run.simulated == self.now.simulated]
        # The selection that this run found may have come through git. In a mixed folder it may be of the other sort.
        found = record["holders"] if len(self.earlier) == len(runs) else {}
        self._holders = found or next((run.slots for run in reversed(self.earlier) if run.adopted), {})

    @property
    def heading(self) -> str:
        return "Changes since the last run" + (f" ({self.earlier[-1].when})" if self.earlier else "")

    def former_holder(self, key: str) -> str:
        """The model that had a slot, if that was another one."""
        former = self._holders.get(key, "")
        return former if former != self.now.slots[key] else ""

    def changes(self) -> list[str]:
        verb = "went" if self.now.adopted else "would go"
        changes = [
            f"Slot {slot.number} {verb} from {former} to {self.now.slots[slot.key]}."
            for slot in SLOTS
            if (former := self.former_holder(slot.key))
        ]
        if self.earlier:
            changes += [*self._setup_changes(self.earlier[-1]), *self._model_changes()]
        if not changes and (self.earlier or self._holders):
            return ["Nothing changed beyond noise." if self.earlier else "The slots are the same."]
        return changes

    def passed_over(self) -> list[str]:
        return [f"The record {name} is damaged or from another release, and was passed over." for name in self.damaged]

    def _setup_changes(self, last: Run) -> Iterator[str]:
        if new := self.now.installed - last.installed:
            yield f"New: {', '.join(sorted(new))}."
        if removed := last.installed - self.now.installed:
            yield f"Removed: {', '.join(sorted(removed))}."
        if last.version != self.now.version:
            yield f"Ollama went from {last.version} to {self.now.version}."
        if last.fingerprint != self.now.fingerprint:
            yield "The profile, tasks or token settings changed, so quality is not compared with that run's."

    def _model_changes(self) -> Iterator[str]:
        for name, now in self.now.measured.items():
            run = next((run for run in reversed(self.earlier) if name in run.measured), None)
            if run is None:
                continue
            then = run.measured[name]
            if then.weights != now.weights:
                yield f"{name} has other weights than on {run.when}."
            elif _is_beyond_noise(then, now):
                change = now.speed / then.speed - 1
                yield (
                    f"{name} is {abs(change):.0%} {'faster' if change > 0 else 'slower'}: {then.speed:.1f} tok/s on "
                    f"Ollama {run.version}, now {now.speed:.1f} on {self.now.version}."
                )


def _figures(metrics: Mapping[str, Any]) -> Figures:
    speed, slowest, fastest = map(float, (metrics["avg_tok_per_sec"], *metrics["tok_per_sec_range"]))
    qualities = {category: metrics[f"{category}_quality"] for category in CATEGORIES}
    quality = {category: float(value) for category, value in qualities.items() if value is not None}
    if not (0 < speed < 1e9 and all(0 <= value <= 1 for value in quality.values())):
        raise ValueError("a speed or a quality is out of range")
    return Figures(metrics["weights"], speed, slowest, fastest, quality)


def _is_beyond_noise(then: Figures, now: Figures) -> bool:
    within_spread = then.slowest <= now.speed <= then.fastest and now.slowest <= then.speed <= now.fastest
    return abs(now.speed / then.speed - 1) > _NOISE and not within_spread
