"""From graded answers to the leaderboard's figures. What was not measured is counted apart, never as wrong."""

from __future__ import annotations

import statistics
from collections import Counter
from collections.abc import Iterable, Sequence

from .._engine.model_run import Answer, ModelRun
from .._grading.checks import case_count
from .._slots.composite import pass_interval
from .._types.evaluation import Cases, Standing, TaskStanding
from .._types.reply import Reply, pooled_speed
from .._types.task import CUT_OFF, NOT_MEASURED, PASSED, Task, Verdict
from .plan import Plan

GOOD_RATE = 90  # percent
RATE_PER_SECOND = 5


def is_excellent(success_rate: float, total_duration_s: float) -> bool:
    return success_rate > GOOD_RATE and success_rate > RATE_PER_SECOND * total_duration_s


def cases_passed(verdict: Verdict) -> int:
    return sum(case["passed"] for case in verdict.cases) if verdict.cases else int(verdict.status == PASSED)


def duration_s(reply: Reply) -> float:
    """From request to last token, by the server's clock where it has one."""
    return reply.total_s or reply.wall_s


def ranked(standings: Iterable[Standing]) -> list[Standing]:
    return sorted(standings, key=lambda s: (-(s.cases.success_rate or 0), -(s.tokens_per_sec or 0), s.model))


def standing(run: ModelRun, plan: Plan, memory_gb: float | None) -> Standing:
    counted = list(plan.answered(run, plan.counted))
    by_task: dict[str, list[Answer]] = {task.id: [] for task in plan.tasks}
    for __, answer in counted:
        by_task[answer.task.id].append(answer)
    tests = [_test(task, by_task[task.id], len(plan.counted)) for task in plan.tasks]
    replies = [answer.reply for __, answer in counted if answer.reply]
    overall = _tally(answer for __, answer in counted)
    incomplete = any(test.missing for test in tests)
    is_all_timed = not incomplete and len(replies) == len(counted)
    total_s = sum(test.duration_s or 0 for test in tests) if is_all_timed else None
    repeated = [test.consistent for test in tests if test.consistent is not None]
    unasked = len(counted) < len(plan.tasks) * len(plan.counted)
    return Standing(
        model=run.name,
        digest=run.digest,
        cases=overall,
        interval=_interval(overall.success_rate, tests),
        run_rates=[_tally(answer for at, answer in counted if at is each).success_rate for each in plan.counted],
        consistency=100 * statistics.mean(repeated) if repeated else None,
        replies_passed=sum(test.replies_passed for test in tests),
        invalid=sum(test.invalid for test in tests),
        cut_off=sum(test.cut_off for test in tests),
        not_measured=sum(test.not_measured for test in tests),
        tokens_per_sec=pooled_speed(replies) or None,
        clock=_clock([reply for reply in replies if reply.has_speed] or replies),
        average_duration_s=_mean_duration(replies),
        total_duration_s=total_s,
        excellent=total_s is not None and is_excellent(overall.success_rate or 0, total_s),
        memory_gb=memory_gb,
        ran_on=run.ran_on,
        replies_by_endpoint=dict(Counter(reply.instance for reply in replies)),
        problem=(run.problem or "the evaluation ended before it had answered every task") if unasked else run.changed,
        tests=tests,
        incomplete=incomplete,
    )


def _test(task: Task, answers: Sequence[Answer], runs: int) -> TaskStanding:
    verdicts = [verdict for __, verdict in _measured(answers)]
    reasons = (answer.verdict.reason for answer in answers if answer.verdict and answer.verdict.status == NOT_MEASURED)
    return TaskStanding(
        task=task.id,
        cases=_tally(answers),
        replies=len(verdicts),
        replies_passed=sum(verdict.status == PASSED for verdict in verdicts),
        invalid=sum(not verdict.valid for verdict in verdicts),
        cut_off=sum(verdict.status == CUT_OFF for verdict in verdicts),
        not_measured=runs - len(verdicts),
        why_not_measured=next(reasons, "never asked" if len(verdicts) < runs else ""),
        judged=task.check["type"] == "judge",
        consistent=len(set(map(cases_passed, verdicts))) == 1 if len(verdicts) > 1 else None,
        duration_s=_mean_duration([answer.reply for answer in answers if answer.reply]),
    )


def _measured(answers: Iterable[Answer]) -> list[tuple[Task, Verdict]]:
    return [(each.task, each.verdict) for each in answers if each.verdict and each.verdict.status != NOT_MEASURED]


def _tally(answers: Iterable[Answer]) -> Cases:
    measured = _measured(answers)
    passed = sum(cases_passed(verdict) for __, verdict in measured)
    total = sum(case_count(task) for task, __ in measured)
    return Cases(passed, total, 100 * passed / total if total else None)


def _interval(success_rate: float | None, tests: Sequence[TaskStanding]) -> list[float] | None:
    """A task's cases and repeats rise and fall together, so the sample is the tasks, weighted by Kish's formula."""
    if success_rate is None:
        return None
    size = round(sum(test.cases.total for test in tests) ** 2 / sum(test.cases.total**2 for test in tests))
    return [100 * bound for bound in pass_interval(success_rate / 100 * size, size)]


def _mean_duration(replies: Sequence[Reply]) -> float | None:
    return statistics.mean(map(duration_s, replies)) if replies else None


def _clock(replies: Sequence[Reply]) -> str | None:
    """Whose clock timed the replies: server, client or mixed."""
    clocks = {"server" if reply.total_s else "client" for reply in replies}
    return "mixed" if len(clocks) > 1 else next(iter(clocks), None)
