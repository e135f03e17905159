"""The timed part of an evaluation: every open question is put to its model, with a line of progress for each."""

from __future__ import annotations

import itertools
from collections.abc import Mapping

from .._engine.crew import Crew, InstanceGone, Lane
from .._engine.examiner import Answer, Examiner, Sheet
from .._engine.store import Shelf
from .._grading.checks import case_count
from .._text import excerpt
from .._types.task import NOT_MEASURED, PASSED
from .board import Board, Pile, Question
from .endpoints import Endpoint
from .entrants import Entrant
from .plan import Plan
from .standings import cases_passed, duration_s

_MEMORY = "memory"  # the shelf's entry for the resident size, for evaluations that need not load the model


class Sitting:
    def __init__(self, plan: Plan, crew: Crew, examiner: Examiner, lanes: Mapping[Endpoint, Lane]) -> None:
        self.plan = plan
        self.crew = crew
        self.examiner = examiner
        self.lanes = lanes
        self.board = Board([])
        self.lost: list[str] = []  # a message for each endpoint that went away
        self._to_ask = 0
        self._count = itertools.count(1)

    def enter(self, entrant: Entrant, shelf: Shelf) -> None:
        """Recall what is stored, and put the rest on the board."""
        sheets = {self.lanes[at]: Sheet(model, shelf, entrant.answers) for at, model in entrant.offers.items()}
        pile = Pile(entrant, sheets)
        for run in self.plan.runs:
            sampling = self.plan.sampling(run)
            for task in self.plan.tasks:
                if not any(self.examiner.recall(sheet, task, sampling) for sheet in sheets.values()):
                    pile.waiting.append(Question(task, run))
        entrant.memory_gb = (shelf.get(_MEMORY) or {}).get("gb")
        self._to_ask += len(pile.waiting)
        self.board.piles.append(pile)

    def hold(self) -> None:
        """Ask until nothing is left that a lane can take."""
        stored = sum(len(pile.entrant.answers) for pile in self.board.piles)
        self.crew.job.say(f"{self._to_ask} replies to ask for, {stored} stored")
        try:
            self.crew.run(self._work)
        finally:
            for pile in self.board.piles:
                self._close(pile)

    def _work(self, lane: Lane) -> None:
        for pile, question in self.board.questions(lane):
            sheet = pile.sheets[lane]
            try:
                answer = self.examiner.ask(lane, sheet, question.task, self.plan.sampling(question.run))
            except InstanceGone as error:
                self._retire(lane, error)
                self.board.hand_back(pile, question, lane)
                continue
            if answer.reply:
                pile.reply_seconds = answer.reply.wall_s
                self._announce_once_graded(pile, question, answer, sheet)
            else:
                self._say(pile, question, f"failed on {lane.url} ({sheet.last_failure})")
                self.board.hand_back(pile, question, lane)

    def _retire(self, lane: Lane, error: InstanceGone) -> None:
        self.lost.append(str(error))
        self.crew.job.say(f"{lane.url} went away; any other endpoint with its models takes over.")
        for pile in self.board.piles:
            if lane in pile.sheets:
                pile.sheets[lane].problem = f"{lane.url} went away"

    def _close(self, pile: Pile) -> None:
        entrant, plan = pile.entrant, self.plan
        if len(list(plan.answered(entrant.answers, plan.counted_runs))) < len(plan.tasks) * len(plan.counted_runs):
            problems = dict.fromkeys(sheet.problem for sheet in pile.sheets.values() if sheet.problem)
            entrant.problem = "; ".join(problems) or "the evaluation ended before it had answered every task"
        for lane, sheet in pile.sheets.items():
            if lane.residency and (size_gb := lane.residency.resident_gb.get(sheet.name)):
                entrant.memory_gb = round(size_gb, 2)
                sheet.shelf.put(_MEMORY, {"gb": entrant.memory_gb})

    def _announce_once_graded(self, pile: Pile, question: Question, answer: Answer, sheet: Sheet) -> None:
        def announce(*_: object) -> None:
            self._say(pile, question, f"{_outcome(answer)} [{next(self._count)}/{self._to_ask}]")

        if answer.verdict:
            announce()
        else:
            sheet.grading[-1].add_done_callback(announce)

    def _say(self, pile: Pile, question: Question, news: str) -> None:
        run = (
            f"run {question.run}/{len(self.plan.runs)}{'' if question.run in self.plan.counted_runs else ' (warm-up)'}"
        )
        self.crew.job.say(f"{excerpt(pile.entrant.name)} {run} {question.task.id}: {news}")


def _outcome(answer: Answer) -> str:
    verdict, reply = answer.verdict, answer.reply
    if not (verdict and reply):
        return "not graded"
    pace = f"{reply.tokens} tokens, {reply.tokens_per_sec:.1f} tok/s, {duration_s(reply):.2f}s"
    if verdict.status == NOT_MEASURED:
        return f"answered, {pace} ({verdict.reason})"
    tally = f"{cases_passed(verdict)}/{case_count(answer.task)} cases, {pace}"
    return f"✅ {tally}" if verdict.status == PASSED else f"❌ {tally} ({excerpt(verdict.reason, 80)})"
