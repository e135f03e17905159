"""The exhaustive policy of an evaluation: every task in every pass, with a line of progress for each."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from functools import partial

from .._engine.job import Job
from .._engine.model_run import Answer, ModelRun, Step
from .._engine.queue import Policy
from .._engine.runner import TaskRunner
from .._engine.workers import ServerWorker
from .._grading.checks import case_count
from .._servers.retry import ServerGone
from .._text import excerpt
from .._types.evaluation import Sampling
from .._types.task import NOT_MEASURED, PASSED, Task
from .plan import Plan, options
from .questions import needs_grade
from .standings import cases_passed, duration_s

_USUAL_TOKENS = 100


class ExhaustivePolicy(Policy):
    def __init__(self, plan: Plan, runs: Sequence[ModelRun], runner: TaskRunner, job: Job) -> None:
        self.plan, self.runner, self.job = plan, runner, job
        for run, each in itertools.product(runs, plan.passes):
            missing = (task for task in plan.tasks if not runner.recall(run, task, options(each)))
            run.steps += (Step(partial(self._ask, run, task, each), _USUAL_TOKENS, task) for task in missing)
        self._to_ask = sum(len(run.steps) for run in runs)
        self._count = itertools.count(1)
        job.say(f"{self._to_ask} replies to ask for, {sum(len(run.answers) for run in runs)} stored")

    def on_loss(self, worker: ServerWorker, error: ServerGone) -> None:
        self.job.say(f"{worker.url} went away; any other endpoint with its models takes over.")

    def _ask(self, run: ModelRun, task: Task, sampling: Sampling, worker: ServerWorker) -> bool:
        warm_up = "" if sampling.counted else " (warm-up)"
        label = f"{excerpt(run.name)} run {sampling.run}/{len(self.plan.passes)}{warm_up} {task.id}"
        answer = self.runner.ask(worker, run, task, options(sampling))

        def announce(*__: object) -> None:
            self.job.say(f"{label}: {_outcome(answer)} [{next(self._count)}/{self._to_ask}]")

        if not answer.is_final:
            self.job.say(f"{label}: failed on {worker.url} ({run.last_failure})")
            return False
        if answer.reply:
            run.tokens_per_sec = _USUAL_TOKENS / answer.reply.wall_s
        if answer.grading:
            answer.grading.add_done_callback(announce)
        else:
            announce()
        return True


def _outcome(answer: Answer) -> str:
    verdict, reply = answer.verdict, answer.reply
    if not verdict:
        return "not graded"
    if not reply:
        return f"{'not measured' if verdict.status == NOT_MEASURED else '❌'} ({verdict.reason})"
    figures = reply.tokens and f"{reply.tokens} tokens", reply.has_speed and f"{reply.tokens_per_sec:.1f} tok/s"
    pace = ", ".join([*(str(figure) for figure in figures if figure), f"{duration_s(reply):.2f}s"])
    if needs_grade(answer):
        return f"answered, {pace} (left to a judge)"
    if verdict.status == NOT_MEASURED:
        return f"answered, {pace} ({verdict.reason})"
    tally = f"{cases_passed(verdict)}/{case_count(answer.task)} cases, {pace}"
    return f"✅ {tally}" if verdict.status == PASSED else f"❌ {tally} ({excerpt(verdict.reason, 80)})"
