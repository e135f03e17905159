"""Putting tasks to models: recall or ask, store, grade."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial

from .._errors import InputError, SlotbenchError
from .._grading.checks import GRADER_VERSION, grade, has_reasoning, is_settled, needs_sandbox, unrunnable
from .._grading.reasoning import may_be_reasoning
from .._grading.sandbox import sandbox_problem
from .._servers.http import ServerError
from .._servers.refusals import NoTools, Refused, TooLong
from .._servers.server import IsSettled
from .._types.model import ModelInfo
from .._types.reply import BAD_CALL, LENGTH, LOOP, SETTLED, STOP, Options, Reply, Request
from .._types.settings import Settings
from .._types.state import StoredReply
from .._types.task import NOT_MEASURED, WRONG, Task, Verdict
from .model_run import Answer, ModelRun
from .store import fingerprint
from .thinking import THINKING_TOKENS, lacked_room, may_reason, think_option, thinking_tokens
from .time_limits import time_limit
from .workers import ServerWorker

UNCHECKED = "unchecked"  # the check type of a task that is only timed
_NO_TOOLS = "the model does not support tools"
_GRADERS = 2  # so that one hanging reply holds up no other


def runnable(tasks: Sequence[Task]) -> tuple[list[Task], str]:
    """The tasks that can be checked on this host, and a warning if that is not all of them.

    A task whose own test cannot run is refused.
    """
    safe = [task for task in tasks if not needs_sandbox(task)]
    if len(safe) < len(tasks) and (problem := sandbox_problem()):
        left_out = len(tasks) - len(safe)
        return safe, f"No sandbox, so no model code was run and {left_out} tasks were left out: {problem}"
    if fault := unrunnable(tasks):
        raise InputError(fault)
    return list(tasks), ""


class TaskRunner:
    """`sampling` always has a `seed` and never num_predict.

    A `session` outlives a restart of the worker. With benchmark_fresh, only its own stored replies are recalled.
    """

    def __init__(self, settings: Settings, session: str) -> None:
        self.settings, self.session = settings, session
        self.stop_early = False  # hang up once a reply's verdict is settled
        self._is_plain: dict[ModelRun, bool] = {}  # whether its whole replies have had no reasoning in their text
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
                if reply.end == SETTLED and task.check["type"] != "form" and not has_reasoning(reply.text):
                    self._is_plain.setdefault(run, True)  # or it would not have been ended
                return self._enter(run, Answer(task, reply, reused=True, undisturbed=stored.undisturbed), sampling)
        return None

    def ask(self, worker: ServerWorker, run: ModelRun, task: Task, sampling: Options, timed: bool = True) -> Answer:
        """Ask, store the reply at once, and grade it; model code is graded while the worker goes on."""
        model = run.offers[worker]
        while True:
            extra = thinking_tokens(run, self.settings)
            request = self._request(model, task, sampling, extra)
            try:
                reply = self._send(worker, run, request, self._watch(run, task))
            except Refused as refusal:
                return self._enter(run, Answer(task, None, _refusal(refusal, worker), refused=True), sampling)
            except ServerError as error:
                return self._enter(run, Answer(task, None, Verdict(NOT_MEASURED, str(error))), sampling)
            if not lacked_room(reply, extra):
                run.store.put(_key(request), StoredReply(reply, timed, self.session))
                return self._enter(run, Answer(task, reply, undisturbed=timed), sampling)

    def send(
        self, worker: ServerWorker, run: ModelRun, request: Request, settled: IsSettled | None = None
    ) -> Reply | None:
        """The reply, or None. A failure counts against the model on this worker, and a refusal does not."""
        try:
            return self._send(worker, run, request, settled)
        except ServerError as error:
            run.last_failure = str(error)
            return None

    def finish(self, abandon: bool) -> None:
        """Wait for the verdicts; with `abandon`, only for those under way."""
        self._graders.shutdown(cancel_futures=abandon)
        for future in self._grading:
            if not future.cancelled():
                future.result()

    def _send(self, worker: ServerWorker, run: ModelRun, request: Request, settled: IsSettled | None) -> Reply:
        model, failures = run.offers[worker], worker.failures
        if request.tools and model.capabilities and "tools" not in model.capabilities:
            raise NoTools(_NO_TOOLS)  # as the server would say, but without a load
        request = replace(request, options={**run.options, **request.options})
        try:
            reply = worker.ask(model, request, time_limit(model, request, self.settings), settled)
        except Refused:
            worker.failures = failures
            raise
        except ServerError as error:
            run.note_outcome(worker, str(error))
            raise
        run.note_outcome(worker)
        run.reasons_anyway |= reply.reasoned
        return reply

    def _watch(self, run: ModelRun, task: Task) -> IsSettled | None:
        """What tells that a reply may be ended.

        Reasoning whose block the template opened looks like an answer until it closes. So unless the model is known to
        answer plainly, a reply is ended only after its reasoning. A call may follow any text.
        """
        if not self.stop_early or task.tools:
            return None
        if self._is_plain.get(run) or task.check["type"] == "form":  # whose score counts reasoning too
            return partial(is_settled, task)
        return lambda text: is_settled(task, text) and has_reasoning(text)

    def _note_style(self, run: ModelRun, reply: Reply) -> None:
        if has_reasoning(reply.text):
            self._is_plain[run] = False
        elif reply.text.strip() and (reply.end == STOP or (reply.end == LENGTH and not may_be_reasoning(reply.text))):
            self._is_plain.setdefault(run, True)

    def _request(self, model: ModelInfo, task: Task, sampling: Options, thinking_tokens: int) -> Request:
        limit = min(self.settings.benchmark_num_predict, task.max_tokens or self.settings.benchmark_num_predict)
        options: Options = {**sampling, "num_predict": limit + thinking_tokens}
        think = think_option(model, self.settings)
        return Request(
            model.name, task.prompt, options, task.system, think, task.tools, task.tool_results, may_reason(model)
        )

    def _enter(self, run: ModelRun, answer: Answer, sampling: Options) -> Answer:
        run.answers[answer.task.id, sampling["seed"]] = answer
        task, reply = answer.task, answer.reply
        if reply is None or task.check["type"] == UNCHECKED:
            return answer
        run.reasons_anyway |= reply.reasoned
        self._note_style(run, reply)
        if not needs_sandbox(task):
            answer.verdict = _grade(task, reply)
            return answer
        key = fingerprint(GRADER_VERSION, task.check, reply.text, reply.end, reply.tool_calls)
        answer.verdict = None if self.settings.benchmark_fresh else run.store.get(Verdict, key)
        if answer.verdict is None:
            answer.grading = future = self._graders.submit(_grade_and_store, run, answer, reply, key)
            run.grading = [*(other for other in run.grading if not other.done()), future]
            self._grading.append(future)
        return answer


def _key(request: Request) -> str:
    rare = filter(None, [request.system, request.tools, request.tool_results])
    return fingerprint(request.prompt, request.options, request.think, *rare)


def _refusal(refusal: Refused, worker: ServerWorker) -> Verdict:
    if isinstance(refusal, NoTools):
        return Verdict(WRONG, _NO_TOOLS)
    if not isinstance(refusal, TooLong):
        return Verdict(NOT_MEASURED, str(refusal))
    cure = "Start the server with a larger context"
    if worker.instance:
        cure = "Give the model a larger num_ctx, or the server a larger OLLAMA_CONTEXT_LENGTH"
    return Verdict(NOT_MEASURED, f"the prompt does not fit the model's context. {cure}, or shorten the task")


def _grade(task: Task, reply: Reply) -> Verdict:
    # Ollama drops a call that it cannot read without a word, and leaves only the count of its tokens.
    is_blank = not (reply.text.strip() or reply.tool_calls or reply.reasoned)
    if reply.end == BAD_CALL or (task.tools and is_blank and reply.end == STOP and (reply.tokens or 0) > 1):
        return Verdict(WRONG, "the reply has a malformed tool call")
    return grade(task, reply.text, truncated=reply.end == LENGTH, looped=reply.end == LOOP, calls=reply.tool_calls)


def _grade_and_store(run: ModelRun, answer: Answer, reply: Reply, key: str) -> None:
    answer.verdict = _grade(answer.task, reply)
    if answer.verdict.status != NOT_MEASURED:
        with contextlib.suppress(SlotbenchError):  # a verdict can be worked out again
            run.store.put(key, answer.verdict)
