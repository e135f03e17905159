"""An evaluation's Markdown report, dashboard, plot and closing output."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from ....module_utils._types.evaluation import EvaluationRecord, TaskStanding
from ....module_utils._types.task import NOT_MEASURED, PASSED, WRONG
from ..pages import html_page, markdown_page
from ..publish import Report
from ..replies import MARKS, Answer, Mark, show_replies
from ..text import one_line
from . import leaderboard, plot

_TEMPLATES = Path(__file__).parent / "templates"


def render(record: EvaluationRecord, path: Path) -> Report:
    run = record.run
    files: dict[str, str | bytes] = {}
    if run.leaderboard:
        title = f"{'Simulated: ' if run.simulated else ''}{one_line(', '.join(run.suites))}"
        files[".png"] = plot.png(plot.draw(run.leaderboard, title))
    models = [*run.leaderboard, *run.unranked]
    tests = {(model.model, test.task): test for model in models for test in model.tests}
    shown = show_replies(record.evidence, partial(_mark, tests), run.judge.model if run.judge else "")
    rows = {model.model: f"m{index}" for index, model in enumerate(models)}
    shared = {"record": record, "run": run, "simulated": run.simulated, "board": leaderboard, "file_stem": path.stem}
    files[".md"] = markdown_page(_TEMPLATES, "report.md.j2", **shared)
    files[".html"] = html_page(_TEMPLATES, "report.html.j2", **shared, shown=shown, rows=rows)
    return Report(leaderboard.terminal(run), files)


def _mark(tests: Mapping[tuple[str, str], TaskStanding], answers: list[Answer]) -> Mark:
    """Of one model on one task, over the counted runs."""
    test = tests[answers[0].record.model, answers[0].record.task]
    cases = test.cases
    if not cases.total:
        return MARKS[NOT_MEASURED]
    sign, word, tone = MARKS[PASSED if cases.passed == cases.total else WRONG]
    if test.not_measured and cases.passed == cases.total:
        sign, word, tone = "?", "passed where measured", "warn"
    varies = ", varies between runs" if test.consistent is False else ""
    return Mark(f"{sign} {cases.passed}/{cases.total}" if cases.total > 1 else sign, word + varies, tone)
