"""The slot benchmark's Markdown report, dashboard and closing output."""

from __future__ import annotations

from pathlib import Path

from ....module_utils._types.layout import SLOTS
from ....module_utils._types.records import BenchmarkRecord
from ..pages import html_page, markdown_page
from ..publish import Report
from ..replies import MARKS, TIMED, show_replies
from . import charts, circumstances, trends
from .decision import SLOT_COLUMNS, Decision
from .evidence import link_grids, seconds_by_model
from .history import History
from .models import SAMPLE_SOURCES, ranked_models
from .tables import tables
from .terminal import ADOPT_WITH, terminal

_TEMPLATES = Path(__file__).parent / "templates"


def render(record: BenchmarkRecord, path: Path) -> Report:
    run, history, decision = record.run, History(record, path), Decision(record, path)
    models, shown = ranked_models(record.selection), show_replies(record.evidence)
    grids = link_grids(shown.panels, models)
    shared = {
        "run": run,
        "simulated": run.simulated,
        "layout": SLOTS,
        "decision": decision,
        "adopt_with": ADOPT_WITH,
        "alternatives": record.selection.alternatives,
        "warnings": [*decision.warnings(), *history.passed_over()],
        "history": history,
        "tables": tables(models, verified=run.basis.profile == "verified"),
        "circumstances": circumstances,
    }
    dashboard = {
        "models": models,
        "charts": charts,
        "trends": trends,
        "shown": shown,
        "grids": grids,
        "marks": [*MARKS.values(), TIMED],
        "sample_sources": SAMPLE_SOURCES,
        "waits": seconds_by_model(record.evidence),
    }
    files = {
        ".md": markdown_page(_TEMPLATES, "report.md.j2", **shared, slot_columns=SLOT_COLUMNS, file_stem=path.stem),
        ".html": html_page(_TEMPLATES, "report.html.j2", **shared, **dashboard),
    }
    return Report(terminal(decision, history), files)
