"""Putting tasks to models: recall or ask, store, grade."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

from .._errors import SlotbenchError
from .._grading.checks import GRADER_VERSION, grade, is_settled, needs_sandbox
from .._grading.sandbox import sandbox_problem
from .._servers.http import ServerError
from .._servers.server import IsSettled
from .._servers.sizes import request_timeout
from .._types.model import ModelInfo
from .._types.reply import LENGTH, LOOP, SETTLED, Options, Reply, Request
from .._types.settings import Settings
from .._types.state import StoredReply
from .._types.task import NOT_MEASURED, Task, Verdict
from .model_run import Answer, ModelRun
from .store import fingerprint
from .thinking import THINKING_TOKENS, lacked_room, think_option, thinking_tokens
from .workers import ServerWorker

UNCHECKED = "unchecked"  # the check type of a task that is only timed
_GRADERS = 2  # so that one hanging reply holds up no other


def runnable(tasks: Sequence[Task]) -> tuple[list[Task], str]:
    """The tasks that can be checked on this host, and a warning if that is not all of them."""
    safe = [task for task in tasks if not needs_sandbox(task)]
    if len(safe) == len(tasks) or not (problem := sandbox_problem()):
        return list(tasks), ""
    return safe, f"No sandbox, so no model code was run and {len(tasks) - len(safe)} tasks were left out: {problem}"


class TaskRunner:
    """`sampling` always has a `seed`, and never num_predict.

    A `session` outlives a restart of the worker. With benchmark_fresh, only its own stored replies are recalled.
    """

    def __init__(self, settings: Settings, session: str) -> None:
        self.settings, self.session = settings, session
        self.stop_early = False  # hang up once a reply's verdict is settled
        self._graders = ThreadPoolExecutor(_GRADERS)
        self._grading: list[Future[None]] = []

    def recall(self, run: ModelRun, task: Task, sampling: Options) -> Answer | None:
        """Give the model its stored answer, if there is one that will do."""
        for extra in (THINKING_TOKENS, 0):
            stored = run.store.get(StoredReply, _key(self._request(run.model, task, sampling, extra)))
            if stored is None or (self.settings.benchmark_fresh and stored.session != self.session):
                continue
            reply = stored.reply
            cut_too_soon = reply.end == SETTLED and not (self.stop_early and is_settled(task, reply.text))
            if not (cut_too_soon or lacked_room(reply, extra)):
                return self._enter(run, Answer(task, reply, reused=True, undisturbed=stored.undisturbed), sampling)
        return None

    def ask(self, worker: ServerWorker, run: ModelRun, task: Task, sampling: Options, timed: bool = True) -> Answer:
        """Ask, store the reply at once, and grade it; model code is graded while the worker goes on."""
        while True:
            extra = thinking_tokens(run, self.settings)
            request = self._request(run.offers[worker], task, sampling, extra)
            reply = self.send(worker, run, request, partial(is_settled, task) if self.stop_early else None)
            if reply is None:
                return self._enter(run, Answer(task, None, Verdict(NOT_MEASURED, run.last_failure)), sampling)
            if not lacked_room(reply, extra):
                run.store.put(_key(request), StoredReply(reply, timed, self.session))
                return self._enter(run, Answer(task, reply, undisturbed=timed), sampling)

    def send(
        self, worker: ServerWorker, run: ModelRun, request: Request, settled: IsSettled | None = None
    ) -> Reply | None:
        """The reply, or None after a failure, which counts against the model on this worker."""
        model = run.offers[worker]
        try:
            reply = worker.ask(model, request, request_timeout(model, self.settings), settled)
        except ServerError as error:
            run.note_outcome(worker, str(error))
            return None
        run.note_outcome(worker)
        run.reasons_anyway |= reply.reasoned
        return reply

    def finish(self, abandon: bool) -> None:
        """Wait for the verdicts; with `abandon`, only for those under way."""
        self._graders.shutdown(cancel_futures=abandon)
        for future in self._grading:
            if not future.cancelled():
                future.result()

    def _request(self, model: ModelInfo, task: Task, sampling: Options, thinking_tokens: int) -> Request:
        limit = min(self.settings.benchmark_num_predict, task.max_tokens or self.settings.benchmark_num_predict)
        options: Options = {**sampling, "num_predict": limit + thinking_tokens}
        return Request(model.name, task.prompt, options, task.system, think_option(model, self.settings))

    def _enter(self, run: ModelRun, answer: Answer, sampling: Options) -> Answer:
        run.answers[answer.task.id, sampling["seed"]] = answer
        task, reply = answer.task, answer.reply
        if reply is None or task.check["type"] == UNCHECKED:
            return answer
        run.reasons_anyway |= reply.reasoned
        if not needs_sandbox(task):
            answer.verdict = _grade(task, reply)
            return answer
        key = fingerprint(GRADER_VERSION, task.check, reply.text, reply.end)
        answer.verdict = None if self.settings.benchmark_fresh else run.store.get(Verdict, key)
        if answer.verdict is None:
            answer.grading = future = self._graders.submit(_grade_and_store, run, answer, reply, key)
            run.grading = [*(other for other in run.grading if not other.done()), future]
            self._grading.append(future)
        return answer


def _key(request: Request) -> str:
    return fingerprint(request.prompt, request.options, request.think, *filter(None, [request.system]))


def _grade(task: Task, reply: Reply) -> Verdict:
    return grade(task, reply.text, truncated=reply.end == LENGTH, looped=reply.end == LOOP)


def _grade_and_store(run: ModelRun, answer: Answer, reply: Reply, key: str) -> None:
    answer.verdict = _grade(answer.task, reply)
    if answer.verdict.status != NOT_MEASURED:
        with contextlib.suppress(SlotbenchError):  # a verdict can be worked out again
            run.store.put(key, answer.verdict)
