"""What the earlier records in a results folder say about this run."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from pathlib import Path

from ....module_utils._errors import InputError
from ....module_utils._servers.names import normalize
from ....module_utils._types.layout import SLOTS
from ....module_utils._types.model import Speed
from ....module_utils._types.records import BenchmarkRecord
from ....module_utils._types.selection import Basis, Metrics
from ..records import find_records, read_head
from ..text import moment, plural
from .adoption import holders_of
from .models import without_aliases

RUNS_KEPT = 60
_NOISE = 0.1  # a smaller change of speed is never reported
_DRIFT_RUNS = 10  # over so many, small changes are added up


@dataclass(frozen=True, eq=False)
class PastRun:
    """What history needs of a record."""

    started: datetime
    simulated: bool
    adopted: bool
    basis: Basis
    version: str
    slots: dict[str, str]
    installed: frozenset[str]  # one name for each model
    known: frozenset[str]  # every name of those, normalized
    measured: dict[str, Metrics]  # by the run itself

    @classmethod
    def of(cls, record: BenchmarkRecord) -> PastRun:
        run, metrics = record.run, record.selection.all_metrics
        skipped = set(map(normalize, run.settings.benchmark_skip_aliases))
        others = without_aliases({**run.left_out, **record.selection.left_out}, run.settings)
        other_names = (name for each in metrics.values() for name in each.model.other_names)
        return cls(
            started=datetime.fromisoformat(run.started).astimezone(),
            simulated=run.simulated,
            adopted=record.outcome.adopted,
            basis=run.basis,
            version=" and ".join(sorted({instance.version for instance in run.instances})),
            slots=holders_of(record.selection),
            installed=frozenset((*metrics, *(name for name in others if normalize(name) not in skipped))),
            known=frozenset(map(normalize, (*metrics, *run.left_out, *others, *other_names))),
            measured={n: m for n, m in metrics.items() if m.source == "run" and m.speed.avg_tok_per_sec > 0},
        )

    @property
    def when(self) -> str:
        return moment(self.started.isoformat())

    def slot_of(self, name: str) -> int | None:
        return next((slot.number for slot in SLOTS if self.adopted and self.slots[slot.key] == name), None)

    def asks_the_same(self, other: PastRun) -> bool:
        """Whether right answers can be compared. Release 1.0.0 stored only the stricter `fingerprint`."""
        ours, theirs = self.basis, other.basis
        if ours.questions and theirs.questions:
            return ours.questions == theirs.questions
        return ours.fingerprint == theirs.fingerprint


class History:
    """The runs before the record at `path`, oldest first. Simulated and real runs never meet."""

    def __init__(self, record: BenchmarkRecord, path: Path | None = None) -> None:
        self.now = PastRun.of(record)
        self.damaged: list[str] = []
        runs = []
        paths = [each for each in find_records(path.parent, ["benchmark"]) if each.stem < record.id] if path else []
        for each in paths[-RUNS_KEPT:]:
            try:
                runs.append(PastRun.of(read_head(each)))
            except (InputError, ValueError, OverflowError):
                self.damaged.append(each.name)
        self.earlier = [run for run in runs if run.simulated == self.now.simulated]
        last_adopted = next((run.slots for run in reversed(self.earlier) if run.adopted), {})
        self._holders = record.outcome.replaced or record.run.holders or last_adopted

    @property
    def heading(self) -> str:
        return "Changes since the last run" + (f" ({self.earlier[-1].when})" if self.earlier else "")

    def former_holder(self, key: str) -> str:
        """The model that had a slot, if that was another one."""
        former = self._holders.get(key, "")
        return former if normalize(former) != normalize(self.now.slots[key]) else ""

    def slot_changes(self) -> list[str]:
        verb = "went" if self.now.adopted else "would go"
        moves = [
            f"Slot {slot.number} {verb} from {former} to {self.now.slots[slot.key]}."
            for slot in SLOTS
            if (former := self.former_holder(slot.key))
        ]
        if not self.now.adopted:
            return ["No slot changed.", *moves]
        return moves or ["No slot changed." if self._holders else "This is the first selection."]

    def changes(self) -> list[str]:
        if not self.earlier:
            return self.slot_changes()
        return [*self.slot_changes(), *self._setup_changes(self.earlier[-1]), *self._model_changes()]

    def passed_over(self) -> list[str]:
        return [f"The record {name} is damaged or from a later release, and was passed over." for name in self.damaged]

    def _setup_changes(self, last: PastRun) -> Iterator[str]:
        if new := [name for name in sorted(self.now.installed) if normalize(name) not in last.known]:
            yield f"New: {', '.join(new)}."
        if removed := [name for name in sorted(last.installed) if normalize(name) not in self.now.known]:
            yield f"Removed: {', '.join(removed)}."
        if last.version != self.now.version:
            yield f"Ollama went from {last.version} to {self.now.version}."
        if not last.asks_the_same(self.now):
            yield "The profile, tasks, grader or token settings changed, so quality is not compared with that run's."

    def _model_changes(self) -> Iterator[str]:
        for name, now in self.now.measured.items():
            runs = [run for run in self.earlier if name in run.measured]
            if runs and runs[-1].measured[name].model.weights != now.model.weights:
                yield f"{name} has other weights than on {runs[-1].when}."
                continue
            runs = [run for run in runs if run.measured[name].model.weights == now.model.weights]
            if back := _runs_since_change([run.measured[name].speed for run in (*runs[-_DRIFT_RUNS:], self.now)]):
                yield self._speed_change(name, runs[-back], back)

    def _speed_change(self, name: str, since: PastRun, back: int) -> str:
        def described(run: PastRun) -> str:
            figures = run.measured[name]
            place = f" ({figures.ran_on})" if figures.ran_on else ""
            return f"{figures.speed.avg_tok_per_sec:.1f} tok/s{place} with Ollama {run.version}"

        change = _change(since.measured[name].speed, self.now.measured[name].speed)
        span = f", {plural(back, 'run')} ago" if back > 1 else ""
        return (
            f"{name} is {abs(change):.0%} {'faster' if change > 0 else 'slower'} than on {since.when}{span}: "
            f"{described(since)}, now {described(self.now)}."
        )


def _runs_since_change(speeds: Sequence[Speed]) -> int:
    """How far back the speed was another than the last, be it by one jump or by small steps; else 0."""
    steady = [speeds[-1]]
    for earlier in reversed(speeds[:-1]):
        if _is_beyond_noise(earlier, steady[0]):
            if len(steady) == 1:
                return 1
            break  # a jump that its own run reported
        steady.insert(0, earlier)
    for start, then in enumerate(steady[:-2]):
        one_way = len({_change(*pair) > 0 for pair in pairwise(steady[start:])}) == 1
        if (one_way and abs(_change(then, steady[-1])) > _NOISE) or (not start and _is_beyond_noise(then, steady[-1])):
            return len(steady) - 1 - start
    return 0


def _change(then: Speed, now: Speed) -> float:
    return now.avg_tok_per_sec / then.avg_tok_per_sec - 1


def _is_beyond_noise(then: Speed, now: Speed) -> bool:
    def covers(one: Speed, other: Speed) -> bool:
        ends = one.tok_per_sec_range or [one.avg_tok_per_sec]
        return min(ends) <= other.avg_tok_per_sec <= max(ends)

    return abs(_change(then, now)) > _NOISE and not (covers(then, now) and covers(now, then))
