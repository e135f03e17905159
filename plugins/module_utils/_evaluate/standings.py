"""From graded answers to the leaderboard's figures. What was not measured is counted apart, never as wrong."""

from __future__ import annotations

import statistics
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from .._engine.examiner import Answer
from .._grading.checks import case_count
from .._servers.reply import Reply, pooled_speed
from .._slots.composite import pass_interval
from .._types.task import CUT_OFF, NOT_MEASURED, PASSED, Task, Verdict
from .entrants import Entrant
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


def ranked(standings: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    return sorted(standings, key=lambda each: (-each["success_rate"], -(each["tokens_per_sec"] or 0), each["model"]))


def standing(entrant: Entrant, plan: Plan) -> dict[str, Any]:
    """An entrant's figures over the counted runs. Rates are percentages, and None where nothing was measured."""
    counted = list(plan.answered(entrant.answers, plan.counted_runs))
    by_task: dict[str, list[Answer]] = {task.id: [] for task in plan.tasks}
    for _, answer in counted:
        by_task[answer.task.id].append(answer)
    tests = [_test(task, by_task[task.id], len(plan.counted_runs)) for task in plan.tasks]
    replies = [answer.reply for _, answer in counted if answer.reply]
    overall = _tally(answer for _, answer in counted)
    total_s = sum(test["duration_s"] or 0 for test in tests)
    repeated = [test["consistent"] for test in tests if test["consistent"] is not None]
    return {
        "model": entrant.name,
        "digest": entrant.digest,
        **overall,
        "interval": _interval(overall["success_rate"], tests),
        "run_rates": [
            _tally(answer for at, answer in counted if at == run)["success_rate"] for run in plan.counted_runs
        ],
        "consistency": 100 * statistics.mean(repeated) if repeated else None,
        **{key: sum(test[key] for test in tests) for key in ("replies_passed", "invalid", "cut_off", "not_measured")},
        "tokens_per_sec": pooled_speed(replies) or None,
        "clock": _clock(replies),
        "average_duration_s": _mean_duration(replies),
        "total_duration_s": total_s,
        "excellent": is_excellent(overall["success_rate"] or 0, total_s),
        "memory_gb": entrant.memory_gb,
        "replies_by_endpoint": dict(Counter(reply.instance for reply in replies)),
        "problem": entrant.problem,
        "tests": tests,
    }


def _test(task: Task, answers: Sequence[Answer], runs: int) -> dict[str, Any]:
    verdicts = [verdict for _, verdict in _measured(answers)]
    reasons = (answer.verdict.reason for answer in answers if answer.verdict and answer.verdict.status == NOT_MEASURED)
    return {
        "task": task.id,
        **_tally(answers),
        "replies": len(verdicts),
        "replies_passed": sum(verdict.status == PASSED for verdict in verdicts),
        "invalid": sum(not verdict.valid for verdict in verdicts),
        "cut_off": sum(verdict.status == CUT_OFF for verdict in verdicts),
        "not_measured": runs - len(verdicts),
        "why_not_measured": next(reasons, "never asked" if len(verdicts) < runs else ""),
        "judged": task.check["type"] == "judge",
        "consistent": len(set(map(cases_passed, verdicts))) == 1 if len(verdicts) > 1 else None,
        "duration_s": _mean_duration([answer.reply for answer in answers if answer.reply]),
    }


def _measured(answers: Iterable[Answer]) -> list[tuple[Task, Verdict]]:
    return [(each.task, each.verdict) for each in answers if each.verdict and each.verdict.status != NOT_MEASURED]


def _tally(answers: Iterable[Answer]) -> dict[str, Any]:
    measured = _measured(answers)
    passed = sum(cases_passed(verdict) for _, verdict in measured)
    total = sum(case_count(task) for task, _ in measured)
    return {"passed": passed, "total": total, "success_rate": 100 * passed / total if total else None}


def _interval(success_rate: float | None, tests: Sequence[Mapping[str, Any]]) -> list[float] | None:
    """A task's cases and repeats rise and fall together, so the sample is the tasks, weighted by Kish's formula."""
    if success_rate is None:
        return None
    size = round(sum(test["total"] for test in tests) ** 2 / sum(test["total"] ** 2 for test in tests))
    return [100 * bound for bound in pass_interval(success_rate / 100 * size, size)]


def _mean_duration(replies: Sequence[Reply]) -> float | None:
    return statistics.mean(map(duration_s, replies)) if replies else None


def _clock(replies: Sequence[Reply]) -> str | None:
    """Whose clock timed the replies: server, client or mixed."""
    clocks = {"server" if reply.total_s else "client" for reply in replies}
    return "mixed" if len(clocks) > 1 else next(iter(clocks), None)
