"""Putting tasks to models: recall or ask, store, grade."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import Any

from .._errors import SlotbenchError
from .._grading.checks import GRADER_VERSION, grade, is_settled, needs_sandbox
from .._grading.sandbox import sandbox_problem
from .._servers.http import ServerError
from .._servers.reply import LENGTH, LOOP, SETTLED, IsSettled, Reply, Request
from .._servers.sizes import request_timeout
from .._types.task import NOT_MEASURED, Task, Verdict
from .crew import Lane
from .store import Shelf, fingerprint

UNCHECKED = "unchecked"  # the check type of a task that is only timed
THINKING_TOKENS = 2048
FAILURES_IN_A_ROW = 3
_GRADERS = 2  # so that one hanging reply holds up no other


def think_option(model: Mapping[str, Any], wanted: bool) -> bool | str:
    """What to send as `think`. gpt-oss takes only levels, and cannot be turned off."""
    if model.get("family") == "gptoss":
        return "medium" if wanted else "low"
    return wanted and bool(model.get("can_think"))


def runnable(tasks: Sequence[Task]) -> tuple[list[Task], str]:
    """The tasks that can be checked on this host, and a warning if that is not all of them."""
    safe = [task for task in tasks if not needs_sandbox(task)]
    if len(safe) == len(tasks) or not (problem := sandbox_problem()):
        return list(tasks), ""
    return safe, f"No sandbox, so no model code was run and {len(tasks) - len(safe)} tasks were left out: {problem}"


@dataclass
class Answer:
    task: Task
    reply: Reply | None  # None when the request failed
    verdict: Verdict | None = None  # None until it is graded
    reused: bool = False
    undisturbed: bool = True  # false when our own other work may have slowed it

    def evidence(self) -> dict[str, Any]:
        """Its entry in a run's record."""
        reply = vars(self.reply) if self.reply else {}
        verdict = vars(self.verdict) if self.verdict else {}
        rounded = {key: round(value, 4) if isinstance(value, float) else value for key, value in reply.items()}
        return {"task": self.task.id, "reused": self.reused, **rounded, **verdict}


@dataclass(eq=False)
class Sheet:
    """One model's answers, by task id and seed."""

    model: dict[str, Any]
    shelf: Shelf
    answers: dict[tuple[str, int], Answer] = field(default_factory=dict)
    problem: str = ""  # why it is asked no more
    reasons_anyway: bool = False
    last_failure: str = ""
    failures: int = 0
    grading: list[Future[None]] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.model["name"]

    def await_verdicts(self, timeout: float | None = None) -> bool:
        """Whether all verdicts are in."""
        return not wait(list(self.grading), timeout).not_done


class Examiner:
    """`sampling` is Ollama's options, with a `seed` and without num_predict.

    A `session` outlives a restart of the worker. With `fresh`, only its own stored replies are recalled.
    """

    def __init__(self, settings: Mapping[str, Any], session: str, fresh: bool, stop_early: bool = False) -> None:
        self.settings = settings
        self.session = session
        self.fresh = fresh
        self.stop_early = stop_early
        self._graders = ThreadPoolExecutor(_GRADERS)
        self._grading: list[Future[None]] = []

    def recall(self, sheet: Sheet, task: Task, sampling: Mapping[str, Any]) -> Answer | None:
        """Put the stored answer on the sheet, if there is one that will do."""
        for request in reversed(list(self._requests(sheet, task, sampling))):
            stored = sheet.shelf.get(_key(request))
            if stored is None or (self.fresh and stored["session"] != self.session):
                continue
            answer = Answer(task, reply := Reply(**stored["reply"]), reused=True, undisturbed=stored["undisturbed"])
            cut_too_soon = reply.end == SETTLED and not (self.stop_early and is_settled(task, reply.text))
            if not cut_too_soon and not self._lacked_room(request, reply):
                self._enter(sheet, answer, sampling)
                return answer
        return None

    def ask(
        self, lane: Lane, sheet: Sheet, task: Task, sampling: Mapping[str, Any], undisturbed: bool = True
    ) -> Answer:
        """Ask, store the reply at once, and grade it; model code is graded while the lane goes on."""
        requests = list(self._requests(sheet, task, sampling))
        settled = (lambda text: is_settled(task, text)) if self.stop_early else None
        for request in requests[-1:] if sheet.reasons_anyway else requests:
            reply = self.send(lane, sheet, request, settled)
            if reply is None or not self._lacked_room(request, reply):
                break
        if reply is None:
            answer = Answer(task, None, Verdict(NOT_MEASURED, sheet.last_failure))
        else:
            answer = Answer(task, reply, undisturbed=undisturbed)
            sheet.shelf.put(_key(request), {"reply": vars(reply), "undisturbed": undisturbed, "session": self.session})
        self._enter(sheet, answer, sampling)
        return answer

    def send(self, lane: Lane, sheet: Sheet, request: Request, settled: IsSettled | None = None) -> Reply | None:
        """The reply, or None after a failure, which counts against the model."""
        try:
            reply = lane.ask(sheet.model, request, request_timeout(sheet.model, self.settings), settled)
        except ServerError as error:
            sheet.last_failure = str(error)
            sheet.failures += 1
            if sheet.failures >= FAILURES_IN_A_ROW:
                sheet.problem = f"{FAILURES_IN_A_ROW} requests in a row failed ({error})"
            return None
        sheet.failures = 0
        sheet.reasons_anyway |= reply.reasoned
        return reply

    def finish(self, abandon: bool = False) -> None:
        """Wait for the verdicts; with `abandon`, only for those under way."""
        self._graders.shutdown(cancel_futures=abandon)
        for future in self._grading:
            if not future.cancelled():
                future.result()

    def thinking(self, sheet: Sheet) -> str:
        """How the model's thinking was treated: on, off, always (it cannot be turned off), or nothing."""
        if think_option(sheet.model, self.settings["benchmark_think"]) in (True, "medium"):
            return "on"
        return "always" if sheet.reasons_anyway else "off" if sheet.model.get("can_think") else ""

    def _requests(self, sheet: Sheet, task: Task, sampling: Mapping[str, Any]) -> Iterator[Request]:
        """The plain request, unless the model is asked to think; then the one with room for thinking."""
        think = think_option(sheet.model, self.settings["benchmark_think"])
        for extra in (THINKING_TOKENS,) if think else (0, THINKING_TOKENS):
            options = {**sampling, "num_predict": self.settings["benchmark_num_predict"] + extra}
            yield Request(sheet.name, task.prompt, options, think=think)

    def _lacked_room(self, request: Request, reply: Reply) -> bool:
        plain = request.options["num_predict"] == self.settings["benchmark_num_predict"]
        return plain and reply.reasoned and reply.end == LENGTH

    def _enter(self, sheet: Sheet, answer: Answer, sampling: Mapping[str, Any]) -> None:
        sheet.answers[answer.task.id, sampling["seed"]] = answer
        if answer.reply is None or answer.task.check["type"] == UNCHECKED:
            return
        sheet.reasons_anyway |= answer.reply.reasoned
        if not needs_sandbox(answer.task):
            answer.verdict = _grade(answer.task, answer.reply)
            return
        key = fingerprint(GRADER_VERSION, answer.task.check, answer.reply.text, answer.reply.end)
        if not self.fresh and (stored := sheet.shelf.get(key)):
            answer.verdict = Verdict(**stored)
        else:
            future = self._graders.submit(_grade_and_store, answer, answer.reply, sheet.shelf, key)
            sheet.grading = [*(other for other in sheet.grading if not other.done()), future]
            self._grading.append(future)


def _key(request: Request) -> str:
    return fingerprint(request.prompt, request.options, request.think)


def _grade(task: Task, reply: Reply) -> Verdict:
    return grade(task, reply.text, truncated=reply.end == LENGTH, looped=reply.end == LOOP)


def _grade_and_store(answer: Answer, reply: Reply, shelf: Shelf, key: str) -> None:
    answer.verdict = _grade(answer.task, reply)
    if answer.verdict.status != NOT_MEASURED:
        with contextlib.suppress(SlotbenchError):  # a verdict can be worked out again
            shelf.put(key, vars(answer.verdict))
