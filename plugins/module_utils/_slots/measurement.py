"""A model's answers and timings, summed up."""

from __future__ import annotations

import statistics
from collections.abc import Mapping, Sequence

from .._engine.model_run import ModelRun
from .._engine.probes import SAMPLING
from .._engine.thinking import thinking_label
from .._grading.form import FORM_TASKS
from .._types.model import FAIL, OPEN, PASS, Measurement, Tally
from .._types.settings import Settings
from .._types.task import CATEGORIES, CUT_OFF, NOT_MEASURED, PASSED, TOOLS, Task, Verdict
from .timing import Timing

Checked = Mapping[str, Sequence[Task]]  # by category, and TOOLS


def measure(timing: Timing, checked: Checked, settings: Settings, when: str = "") -> Measurement:
    run = timing.run
    outcomes = {name: "".join(_letter(_verdict(run, task)) for task in checked[name]) for name in CATEGORIES}
    speed = timing.figures()
    return Measurement(
        model=run.model,
        speed=speed,
        coding=_tally(run, "coding", checked),
        general=_tally(run, "general", checked),
        tools=_tally(run, TOOLS, checked),
        waits=dict(timing.waits),
        outcomes=outcomes,
        screened_out=0 < speed.avg_tok_per_sec < settings.benchmark_thresholds.min_tokens_per_sec and not run.answers,
        load_s=run.load_s,
        footprint=run.footprint,
        ran_on=run.ran_on,
        thinking=thinking_label(run, settings),
        measured=when,
        source="run",
    )


def why_unmeasured(run: ModelRun, figures: Measurement, settings: Settings) -> str:
    """Why the figures are too incomplete to judge the model by, if they are."""
    if run.problem:
        return run.problem
    if not figures.speed.avg_tok_per_sec or figures.speed.latency_ms is None:
        return f"no reply finished with timings ({run.last_failure or 'none'})"
    tallies = [figures.tally(name) for name in (*CATEGORIES * settings.verified, TOOLS)]
    if any(step.failed_on and not step.task for step in run.steps) or any(t.unmeasured > t.asked / 2 for t in tallies):
        return f"too much of it was not measured ({run.why_not_measured})"
    if not settings.verified and any(_letter(_verdict(run, task)) == OPEN for task in FORM_TASKS):
        return f"not all of its prompts were answered ({run.why_not_measured})"
    return ""


def _tally(run: ModelRun, category: str, checked: Checked) -> Tally:
    forms = [verdict for task in FORM_TASKS if task.category == category and (verdict := _verdict(run, task))]
    scores = [verdict.score for verdict in forms if verdict.score is not None]
    statuses = [verdict.status for task in checked[category] if (verdict := _verdict(run, task))]
    return Tally(
        form=round(statistics.fmean(scores), 4) if scores else None,
        passed=statuses.count(PASSED),
        asked=len(statuses) - statuses.count(NOT_MEASURED),
        cut_off=statuses.count(CUT_OFF),
        unmeasured=statuses.count(NOT_MEASURED) + len(forms) - len(scores),
    )


def _verdict(run: ModelRun, task: Task) -> Verdict | None:
    answer = run.answers.get((task.id, SAMPLING["seed"]))
    return answer.verdict if answer else None


def _letter(verdict: Verdict | None) -> str:
    if verdict is None or verdict.status == NOT_MEASURED:
        return OPEN
    return PASS if verdict.status == PASSED else FAIL
