"""The dashboard and the terminal's table of a summary run. The terminal gets no chat or model text."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..._summary.figures import find_numbers, same_number
from ..pages import html_page
from ..publish import Report
from ..text import number, terminal_table
from .cells import FLAGS, Cell, Run, cells_of, verdicts

_TEMPLATES = Path(__file__).parent / "templates"


def render(record: Mapping[str, Any], folder: Path) -> Report:
    cells = cells_of(record)
    findings = verdicts(cells, len(record["facts"]))
    warnings = [*_dropped(record), *_failed(cells), *_copied(cells, record), *record["warnings"]]
    page = html_page(
        _TEMPLATES,
        "report.html.j2",
        record=record,
        simulated=record["simulated"],
        cells=cells,
        findings=findings,
        warnings=warnings,
        flags=FLAGS,
        marked=_marked,
    )
    lines = ["", _table(cells, len(record["facts"])), "", *findings, *(f"Warning: {text}" for text in warnings)]
    return Report("\n".join(["Simulated figures."] * record["simulated"] + lines), {".html": page})


def progress_line(run: Run) -> str:
    title = f"{run['model']} with {run['prompt']}, run {run['repeat']}"
    if run["error"]:
        return f"{title}: {run['error']}"
    facts = f", {sum(run['facts'].values())} of {len(run['facts'])} facts" if run["facts"] else ""
    return f"{title}: {run['total_s']:.1f} s{facts}"


def _table(cells: Sequence[Cell], fact_count: int) -> str:
    rows = [
        (
            cell.model,
            cell.prompt,
            f"{number(cell.mean_facts)} of {fact_count}" if fact_count else None,
            cell.invented,
            number(cell.mean("first_text_s")),
            number(cell.mean("total_s")),
            ", ".join(f"{label} ({count})" for label, count in cell.flags.items()),
        )
        for cell in cells
    ]
    header = ("Model", "Prompt", "Facts", "Invented numbers", "First text s", "Total s", "Flags")
    return terminal_table(header, rows, right=range(2, 6))


def _dropped(record: Mapping[str, Any]) -> list[str]:
    most = {run["model"]: run for run in record["runs"] if run.get("messages_dropped")}
    return [
        f"{model}: the oldest {run['messages_dropped']} of {record['messages']} messages were dropped to fit a context "
        f"of {run['num_ctx']} tokens. The model's training, the memory and summary_max_context bound that."
        for model, run in most.items()
    ]


def _failed(cells: Sequence[Cell]) -> list[str]:
    errors = {cell.label: [run["error"] for run in cell.runs if run["error"]] for cell in cells}
    return [f"{label}: {len(found)} run(s) not measured ({found[0]})." for label, found in errors.items() if found]


def _copied(cells: Sequence[Cell], record: Mapping[str, Any]) -> list[str]:
    copiers = ", ".join(cell.label for cell in cells if cell.mean("copies_chat") and record["facts"])
    return [f"Copying the chat states facts without summarizing, which flatters {copiers}."] if copiers else []


def _marked(run: Run) -> Iterator[tuple[str, str]]:
    """The summary as pairs of a stretch of text and the invented number that follows it."""
    text, position = run["text"], 0
    for match in find_numbers(text):
        if any(same_number(match[0], invented) for invented in run["numbers_not_in_chat"]):
            yield text[position : match.start()], match[0]
            position = match.end()
    yield text[position:], ""
