"""The ranked models, and the tables of their figures that the Markdown and the dashboard both show."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from ....module_utils._types.task import CATEGORIES
from ..text import MISSING, moment, number, percent
from .decision import THINKING


@dataclass(frozen=True)
class Model:
    name: str
    anchor: str
    figures: Mapping[str, Any]  # its entry in all_metrics, which has fewer keys if it came from the predecessor
    slot: Mapping[str, Any] | None

    @property
    def category(self) -> str:
        """Where it competes: a stand-in does so in its slot's category."""
        return (self.slot or self.figures)["category"]

    @property
    def is_kept(self) -> bool:
        return self.figures["source"] != "run"

    @property
    def remarks(self) -> str:
        figures = self.figures
        origin = moment(figures["measured"]) if figures.get("measured") else "the previous selection"
        remarks = (
            THINKING.get(figures.get("thinking", "")),
            f"kept from {origin}" if self.is_kept else "",
            "only its speed was measured" if figures.get("screened_out") else "",
        )
        return "; ".join(filter(None, remarks))

    def score(self, name: str, category: str = "") -> Any:
        return self.figures.get(f"{category or self.category}_{name}")

    def replies(self, category: str = "") -> str:
        """The link to its row among the tasks, if this run has one."""
        return "" if self.is_kept else f"#{self.anchor}-{category or self.category}"


class Cell(NamedTuple):
    text: str
    note: str = ""
    value: float | None = None  # to sort by, in a numeric column
    href: str = ""

    def __str__(self) -> str:
        return f"{self.text} ({self.note})" if self.note else self.text


class Column(NamedTuple):
    title: str
    cell: Callable[[Model], Cell]
    numeric: bool = True


class Table(NamedTuple):
    title: str
    lead: str
    header: list[str]
    numeric: list[int]
    rows: list[list[Cell]]


def ranked_models(selection: Mapping[str, Any]) -> list[Model]:
    """The eligible ones first, then by composite."""
    slots = {slot["model"]: slot for slot in selection["decisions"] if slot["composite"] is not None}
    models = [
        Model(name, f"m{index}", figures, slots.get(name))
        for index, (name, figures) in enumerate(selection["all_metrics"].items())
    ]
    return sorted(models, key=lambda model: (not model.figures["eligible"], -(model.score("composite") or 0)))


def tables(models: Sequence[Model], verified: bool) -> list[Table]:
    def table(title: str, lead: str, *columns: Column) -> Table:
        columns = (Column("Model", lambda model: Cell(model.name, model.remarks), numeric=False), *columns)
        numeric = [index for index, column in enumerate(columns) if column.numeric]
        rows = [[column.cell(model) for column in columns] for model in models]
        return Table(title, lead, [column.title for column in columns], numeric, rows)

    scores = table(
        "Scores",
        "Quality is a quarter form checks and three quarters checked tasks."
        if verified
        else "Quality comes from form checks, which look at a reply's shape and not at whether it is right.",
        Column("Slot", _standing, numeric=False),
        Column("Category", lambda model: Cell(model.figures["category"]), numeric=False),
        *(_score(category, name) for category in CATEGORIES for name in ("composite", "quality")),
        _figure("tok/s", "avg_tok_per_sec", 1),
        _figure("Latency ms", "latency_ms", 0),
    )
    checked = table(
        "Checked tasks",
        "Passes with their 95% interval. A model is asked more only while its place is in doubt. "
        "A reply cut off at the token limit counts as failed; a task that was not measured does not count.",
        *(column for category in CATEGORIES for column in _task_columns(category)),
    )
    speed = table(
        "Speed and memory",
        "A range runs from the lowest sample to the highest. Load time is part of neither speed nor latency.",
        _figure("tok/s", "avg_tok_per_sec", 1, spread="tok_per_sec_range"),
        _figure("Latency ms", "latency_ms", 0, spread="latency_range_ms"),
        _figure("Prompt tok/s", "prompt_tok_per_sec", 0),
        _figure("Load s", "load_s", 1),
        _figure("Disk GB", "size_gb", 1),
        _figure("Resident GB", "resident_gb", 1),
        Column("Tier", lambda model: Cell(model.figures["tier"]), numeric=False),
        Column("Timed on", _instances, numeric=False),
    )
    return [scores, checked, speed] if verified else [scores, speed]


def _standing(model: Model) -> Cell:
    if model.slot:
        return Cell(str(model.slot["slot"]), "stand-in" if model.slot["stand_in"] else "")
    return Cell("eligible") if model.figures["eligible"] else Cell("not eligible")


def _instances(model: Model) -> Cell:
    places = (urlsplit(url) for url in model.figures.get("timed_on", ()))
    return Cell(", ".join(f"port {place.port}" if place.port else place.netloc for place in places) or MISSING)


def _figure(title: str, key: str, digits: int, spread: str = "") -> Column:
    linked = key == "avg_tok_per_sec"  # the only one of these that the listed replies bear out

    def cell(model: Model) -> Cell:
        value, ends = model.figures.get(key), [number(end, digits) for end in model.figures.get(spread) or ()]
        note = "–".join(ends) if len(set(ends)) > 1 else ""
        return Cell(number(value, digits), note, value, model.replies() if value and linked else "")

    return Column(title, cell)


def _score(category: str, name: str) -> Column:
    def cell(model: Model) -> Cell:
        value = model.score(name, category)
        return Cell(number(value, 3), value=value, href="" if value is None else model.replies(category))

    return Column(f"{category.capitalize()} {name}", cell)


def _task_columns(category: str) -> list[Column]:
    def passes(model: Model) -> Cell:
        passed, asked = model.score("passed", category), model.score("asked", category)
        if not asked:
            return Cell(MISSING)
        low, high = model.score("interval", category)
        note = f"{percent(passed / asked)}; {low * 100:.0f}–{percent(high)}"
        return Cell(f"{passed}/{asked}", note, passed / asked, model.replies(category))

    def count(title: str, of: Callable[[Model], int]) -> Column:
        return Column(
            title, lambda model: Cell(str(of(model)), "", of(model), model.replies(category) if of(model) else "")
        )

    def tally(model: Model, name: str) -> int:
        return model.score(name, category) or 0

    return [
        Column(f"{category.capitalize()} passed", passes),
        count("Wrong", lambda model: tally(model, "asked") - tally(model, "passed") - tally(model, "cut_off")),
        count("Cut off", lambda model: tally(model, "cut_off")),
        count("Not measured", lambda model: tally(model, "unmeasured")),
        _score(category, "form"),
    ]
