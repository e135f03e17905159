"""The slot benchmark's Markdown report, dashboard and closing output."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ....module_utils._slots.composite import WEIGHTS
from ..pages import html_page, markdown_page
from ..publish import Report
from . import charts, circumstances, evidence
from .decision import SLOT_COLUMNS, Decision
from .history import History
from .models import ranked_models, tables

_TEMPLATES = Path(__file__).parent / "templates"


def render(record: Mapping[str, Any], folder: Path) -> Report:
    history = History(record, folder)
    decision = Decision(record, history.passed_over())
    models = ranked_models(record["selection"])
    shared = {
        "record": record,
        "simulated": record["simulated"],
        "decision": decision,
        "history": history,
        "models": models,
        "tables": tables(models, verified=record["basis"]["profile"] == "verified"),
        "ineligible": {
            model.name: model.figures["ineligible_because"] for model in models if not model.figures["eligible"]
        },
        "circumstances": circumstances,
    }
    files = {
        ".md": markdown_page(_TEMPLATES, "report.md.j2", **shared, slot_columns=SLOT_COLUMNS),
        ".html": html_page(_TEMPLATES, "report.html.j2", **shared, charts=charts, evidence=evidence, weights=WEIGHTS),
    }
    return Report(decision.terminal(), files)
