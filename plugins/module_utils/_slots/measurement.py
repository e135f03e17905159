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
from .._types.task import CUT_OFF, NOT_MEASURED, PASSED, Task, Verdict
from .timing import Timing

Checked = Mapping[str, Sequence[Task]]  # by category


def measure(timing: Timing, checked: Checked, settings: Settings, when: str = "") -> Measurement:
    run = timing.run
    outcomes = {category: "".join(_letter(_verdict(run, task)) for task in checked[category]) for category in checked}
    return Measurement(
        model=run.model,
        speed=timing.figures(),
        coding=_tally(run, "coding", checked),
        general=_tally(run, "general", checked),
        outcomes=outcomes,
        screened_out=timing.screened_out,
        load_s=run.load_s,
        footprint=run.footprint,
        ran_on=run.ran_on,
        thinking=thinking_label(run, settings),
        measured=when,
        source="run",
    )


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
