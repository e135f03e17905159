"""The tables of the models' figures, which the Markdown and the dashboard both show."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple
from urllib.parse import urlsplit

from ....module_utils._slots.composite import pass_interval
from ....module_utils._types.model import Tally
from ....module_utils._types.selection import Metrics
from ....module_utils._types.task import CATEGORIES
from ..text import MISSING, number, percent
from .models import RankedModel


class Cell(NamedTuple):
    text: str
    note: str = ""
    value: float | None = None  # to sort by, in a numeric column
    href: str = ""

    def __str__(self) -> str:
        return f"{self.text} ({self.note})" if self.note else self.text


class Column(NamedTuple):
    title: str
    cell: Callable[[RankedModel], Cell]
    numeric: bool = True
    optional: bool = False  # left out when no model has a value


class Table(NamedTuple):
    title: str
    lead: str
    header: list[str]
    numeric: list[int]
    rows: list[list[Cell]]


def tables(models: Sequence[RankedModel], verified: bool) -> list[Table]:
    def table(title: str, lead: str, *given: Column) -> Table:
        columns = [Column("Model", lambda model: Cell(model.name, model.remarks), numeric=False)]
        columns += [each for each in given if not each.optional or any(each.cell(m).text != MISSING for m in models)]
        numeric = [index for index, column in enumerate(columns) if column.numeric]
        rows = [[column.cell(model) for column in columns] for model in models]
        return Table(title, lead, [column.title for column in columns], numeric, rows)

    ran_on = Column("Ran on", lambda model: Cell(model.metrics.ran_on or MISSING), numeric=False, optional=True)
    scores = table(
        "Scores",
        _what_quality_is(models, verified),
        Column("Slot", _standing, numeric=False),
        Column("Category", lambda model: Cell(model.metrics.category), numeric=False),
        *(_score(category, name) for category in CATEGORIES for name in ("composite", "quality")),
        Column("tok/s", lambda model: _speed(model)._replace(note="")),
        _figure("Latency ms", lambda m: m.speed.latency_ms, 0),
        ran_on,
    )
    checked = table(
        "Checked tasks",
        "Passes with their 95% interval. A model is asked only while its place is in doubt, so models may have had "
        "different tasks: compare them by quality. A reply cut off at the token limit counts as failed; a task that "
        "was not measured does not count.",
        *(column for category in CATEGORIES for column in _task_columns(category)),
        _passes("tools")._replace(optional=True),
    )
    speed = table(
        "Speed and memory",
        "A range runs from the lowest sample to the highest. Latency is the wait after a short prompt. Load time is "
        "part of neither speed nor latency.",
        Column("tok/s", _speed),
        Column(
            "Latency ms", lambda model: _ranged(model.metrics.speed.latency_ms, model.metrics.speed.latency_range_ms, 0)
        ),
        _figure("Prompt tok/s", lambda m: m.speed.prompt_tok_per_sec, 0),
        *map(_wait, sorted({tokens for model in models for tokens in model.metrics.waits})),
        _figure("Load s", lambda m: m.load_s, 1),
        _figure("Disk GB", lambda m: m.model.size_gb, 1),
        _figure("Resident GB", lambda m: m.footprint.resident_gb, 1),
        Column("Tier", lambda model: Cell(model.metrics.model.tier), numeric=False),
        ran_on,
        Column("Timed on", _instances, numeric=False),
    )
    return [scores, checked, speed] if verified else [scores, speed]


def _what_quality_is(models: Sequence[RankedModel], verified: bool) -> str:
    if not verified:
        return "Quality comes from form checks, which look at a reply's shape and not at whether it is right."
    if any(model.tally.form is not None for model in models):
        return "In this run, quality is a quarter form checks and three quarters checked tasks."
    return "Quality is the share of all checked tasks that a model is estimated to pass, from those that it was asked."


def _standing(model: RankedModel) -> Cell:
    if slot := model.slot:
        notes = {"pinned": slot.pinned, "kept": slot.kept_because, "stand-in": slot.stand_in}
        return Cell(str(slot.slot), ", ".join(note for note, applies in notes.items() if applies))
    return Cell("eligible" if model.metrics.eligible else "not eligible")


def _instances(model: RankedModel) -> Cell:
    places = map(urlsplit, model.metrics.speed.timed_on)
    return Cell(", ".join(f"port {place.port}" if place.port else place.netloc for place in places) or MISSING)


def _ranged(value: float | None, spread: Sequence[float] | None, digits: int) -> Cell:
    ends = [number(end, digits) for end in spread or ()]
    return Cell(number(value, digits), "–".join(ends) if len(set(ends)) > 1 else "", value)


def _speed(model: RankedModel) -> Cell:
    return _ranged(model.speed or None, model.metrics.speed.tok_per_sec_range, 1)._replace(href=model.samples)


def _figure(title: str, of: Callable[[Metrics], float | None], digits: int) -> Column:
    return Column(title, lambda model: _ranged(of(model.metrics), None, digits))


def _wait(tokens: str) -> Column:
    return _figure(f"Wait s, {tokens} tokens", lambda m: m.waits.get(tokens), 1)


def _score(category: str, name: str) -> Column:
    def cell(model: RankedModel) -> Cell:
        value = getattr(model.metrics.score(category), name)
        return Cell(number(value, 3), value=value, href="" if value is None else model.replies(category))

    return Column(f"{category.capitalize()} {name}", cell)


def _passes(kind: str) -> Column:
    def cell(model: RankedModel) -> Cell:
        tally = model.metrics.tally(kind)
        if not tally.asked:
            return Cell(MISSING)
        share, (low, high) = tally.passed / tally.asked, pass_interval(tally.passed, tally.asked)
        note = f"{percent(share)}; {low * 100:.0f}–{percent(high)}"
        return Cell(f"{tally.passed}/{tally.asked}", note, share, model.replies(kind))

    return Column(f"{kind.capitalize()} passed", cell)


def _task_columns(category: str) -> list[Column]:
    def count(title: str, of: Callable[[Tally], int]) -> Column:
        def cell(model: RankedModel) -> Cell:
            tally = model.metrics.tally(category)
            if not (tally.asked or tally.unmeasured):
                return Cell(MISSING)
            return Cell(str(of(tally)), "", of(tally), model.replies(category) if of(tally) else "")

        return Column(title, cell)

    return [
        _passes(category),
        count("Wrong", lambda tally: tally.asked - tally.passed - tally.cut_off),
        count("Cut off", lambda tally: tally.cut_off),
        count("Not measured", lambda tally: tally.unmeasured),
        _figure(f"{category.capitalize()} form", lambda m: m.tally(category).form, 3)._replace(optional=True),
    ]
