"""Which lane takes which step next, so that both stay busy and models are seldom reloaded."""

from __future__ import annotations

import threading
from collections.abc import Mapping, Sequence
from typing import Any

from .._engine.crew import Lane
from .._types.task import Task
from .contender import Contender, Step
from .race import Race, batch_size

_VERDICT_PATIENCE = 0.25  # seconds that a lane waits for its model's last verdict before it turns to another model
_LONGEST_STAY = 4  # batches in a row for one model while others are in doubt too


class Schedule:
    """`rivals` are the measurements of models that compete without being asked."""

    def __init__(
        self, contenders: Sequence[Contender], race: Race | None, rivals: Mapping[str, Any], quickest_first: bool
    ) -> None:
        self.contenders = contenders
        self.race = race
        self.rivals = rivals
        self.quickest_first = quickest_first  # under a time budget, to know as many models as possible
        self._changed = threading.Condition()
        self._current: dict[Lane, Contender] = {}
        self._stay: dict[Lane, int] = {}
        self._measurements: dict[str, tuple[int, dict[str, Any]]] = {}
        self._doubts: tuple[object, list[tuple[str, str]]] = (None, [])

    def take(self, lane: Lane) -> tuple[Contender, Step] | None:
        """The lane's next step, once there is one; None when all is done."""
        current = self._current.get(lane)
        if current and not current.steps and self.race:
            current.sheet.await_verdicts(_VERDICT_PATIENCE)
        with self._changed:
            while not lane.halted.is_set():
                # Before choosing, or a verdict that came in between would be left out of the last decision.
                at_rest = all(c.is_at_rest or (c.is_out and not c.working) for c in self.contenders)
                if contender := self._choose(lane):
                    if contender is not current:
                        self._current[lane], self._stay[lane] = contender, 0
                    contender.working.add(lane)
                    self._changed.notify_all()
                    return contender, contender.steps.popleft()
                if at_rest:
                    self._changed.notify_all()
                    break
                self._changed.wait(0.1)
        return None

    def done(self, lane: Lane, contender: Contender) -> None:
        with self._changed:
            contender.working.discard(lane)
            self._changed.notify_all()

    def pardon(self, contender: Contender) -> None:
        with self._changed:
            contender.start_over()

    def seconds_left(self) -> float:
        """Of the steps planned so far, on one lane."""
        with self._changed:
            return sum(contender.seconds_left() for contender in self.contenders)

    def _choose(self, lane: Lane) -> Contender | None:
        mine = [c for c in self.contenders if lane in c.lanes and not c.is_out]
        current = self._current.get(lane)
        if current in mine and current and current.steps and (len(current.working) == 0 or self._can_share(current)):
            return current
        claimed = [other for at, other in self._current.items() if at is not lane]
        if waiting := [c for c in mine if c.steps and c not in claimed]:
            return (min if self.quickest_first else max)(waiting, key=Contender.seconds_left)
        if raced := self._race(lane, [c for c in mine if c.is_at_rest], claimed):
            return raced
        worth_joining = [c for c in mine if c.steps and self._can_share(c) and self._is_worth_a_load(c)]
        return max(worth_joining, key=Contender.seconds_left, default=None)

    def _can_share(self, contender: Contender) -> bool:
        return contender.timed and isinstance(contender.steps[0], Task)

    def _is_worth_a_load(self, contender: Contender) -> bool:
        """Whether a second lane would have the model loaded while there is still work to share."""
        loads = [lane.residency.load_seconds.get(contender.name, 0) for lane in contender.lanes if lane.residency]
        return contender.seconds_left() > max(loads, default=0)

    def _race(self, lane: Lane, idle: Sequence[Contender], claimed: Sequence[Contender]) -> Contender | None:
        """Plan a batch for a model in doubt: the one that is loaded if it may stay, or else the most doubtful."""
        current = self._current.get(lane)
        ready = {c.name: c for c in idle}
        batches = [
            (ready[name], category)
            for name, category in (self._in_doubt() if ready else ())
            if name in ready and ready[name].unplanned(category)
        ]
        if not batches:
            return None
        may_stay = self._stay.get(lane, 0) < _LONGEST_STAY
        contender, category = min(batches, key=lambda batch: (batch[0] in claimed, (batch[0] is current) != may_stay))
        self._stay[lane] = self._stay.get(lane, 0) + 1
        contender.plan(contender.unplanned(category)[: batch_size(contender.planned_count(category))])
        return contender

    def _in_doubt(self) -> list[tuple[str, str]]:
        """Worked out anew only when a model has come to rest with more answers."""
        if self.race is None:
            return []
        for c in self.contenders:
            count = len(c.sheet.answers) + len(c.timing.samples)
            if c.is_out:
                self._measurements.pop(c.name, None)
            elif c.is_at_rest and self._measurements.get(c.name, (-1,))[0] != count and c.timing.speed():
                self._measurements[c.name] = (count, c.measurement())
        state = {name: count for name, (count, _) in self._measurements.items()}
        if state != self._doubts[0]:
            measured = {name: measurement for name, (_, measurement) in self._measurements.items()}
            self._doubts = (state, self.race.in_doubt({**self.rivals, **measured}))
        return self._doubts[1]
