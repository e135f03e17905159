"""The questions still to be asked, and which lane takes which."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from .._engine.crew import Lane
from .._engine.examiner import Sheet
from .._types.task import Task
from .entrants import Entrant


@dataclass(eq=False)
class Question:
    task: Task
    run: int  # from 1
    failed_on: set[Lane] = field(default_factory=set)


@dataclass(eq=False)
class Pile:
    """One entrant's open questions. Each lane has its own sheet, so that one server's failures are not another's."""

    entrant: Entrant
    sheets: dict[Lane, Sheet]
    waiting: deque[Question] = field(default_factory=deque)
    workers: set[Lane] = field(default_factory=set)
    reply_seconds: float = 0  # of the latest reply

    def is_open_to(self, lane: Lane) -> bool:
        return lane in self.sheets and not self.sheets[lane].problem

    def next_for(self, lane: Lane) -> Question | None:
        if not self.is_open_to(lane):
            return None
        return next((question for question in self.waiting if lane not in question.failed_on), None)

    def wants_help(self) -> bool:
        """Whether the work would outlast loading the model once more."""
        loads = [lane.residency.load_seconds.get(self.sheets[lane].name, 0) for lane in self.workers if lane.residency]
        return not self.reply_seconds or len(self.waiting) * self.reply_seconds >= max(loads, default=0)


class Board:
    """A lane keeps to one model while that has work, then starts an untouched one, and only then helps another."""

    def __init__(self, piles: list[Pile]) -> None:
        self.piles = piles
        self._changed = threading.Condition()

    def questions(self, lane: Lane) -> Iterator[tuple[Pile, Question]]:
        """The lane's questions. It stays on call while another lane may still hand one back."""
        pile = None
        while not lane.halted.is_set():
            with self._changed:
                if not (pile and pile.next_for(lane)):
                    pile = self._move(lane, pile)
                question = pile and pile.next_for(lane)
                if not (pile and question):
                    if not any(other.workers and other.is_open_to(lane) for other in self.piles):
                        return
                    self._changed.wait(0.1)
                    continue
                pile.waiting.remove(question)
            yield pile, question

    def hand_back(self, pile: Pile, question: Question, lane: Lane) -> None:
        """Leave a question that failed on this lane to the others."""
        with self._changed:
            question.failed_on.add(lane)
            pile.waiting.appendleft(question)

    def _move(self, lane: Lane, old: Pile | None) -> Pile | None:
        if old:
            old.workers.discard(lane)
            self._changed.notify_all()
        open_piles = [pile for pile in self.piles if pile.next_for(lane) and pile.wants_help()]
        new = min(open_piles, key=_urgency, default=None)
        if new:
            new.workers.add(lane)
        return new


def _urgency(pile: Pile) -> tuple[float, ...]:
    """First what nobody works on, then what few can serve, then the longest: on a CPU, time goes by size."""
    return len(pile.workers), len(pile.sheets), -len(pile.waiting) * (pile.entrant.size_gb or 1)
