"""The dashboard, the recommended prompt and the closing output of a summary run."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from ....module_utils._types.summary import SummaryRecord, SummaryResult
from ..._summary.figures import find_numbers, same_number
from ..pages import html_page
from ..publish import Report
from ..text import number, one_line, terminal_table
from .advice import advise
from .pairs import FLAGS, Pair, pairs_of

_TEMPLATES = Path(__file__).parent / "templates"


def render(record: SummaryRecord, path: Path) -> Report:
    pairs = pairs_of(record)
    advice = advise(pairs, len(record.facts))
    files = {
        ".html": html_page(
            _TEMPLATES,
            "report.html.j2",
            record=record,
            file_stem=path.stem,
            simulated=record.simulated,
            pairs=pairs,
            advice=advice,
            warnings=_warnings(record, pairs),
            flags=FLAGS,
            marked=_marked,
        )
    }
    if advice.pair and record.finished:
        files[".prompt.txt"] = advice.pair.prompt.text
    return Report(terminal(record), files)


def terminal(record: SummaryRecord) -> str:
    """Has no chat or model text."""
    pairs = pairs_of(record)
    advice = advise(pairs, len(record.facts))
    sentences = [advice.headline, *advice.details, *(f"Warning: {text}" for text in _warnings(record, pairs))]
    labels = ["Simulated figures."] * record.simulated + ["The run was not finished."] * (not record.finished)
    return "\n".join([*labels, "", _table(pairs, len(record.facts)), "", *map(one_line, sentences)])


def progress_line(run: SummaryResult) -> str:
    title = f"{run.model} with {run.prompt}, run {run.repeat}"
    if not run.figures:
        return f"{title}: {run.error}"
    facts = f", {sum(run.facts.values())} of {len(run.facts)} facts" if run.facts else ""
    return f"{title}: {run.figures.total_s:.1f} s{facts}"


def _table(pairs: Sequence[Pair], fact_count: int) -> str:
    rows = [
        (
            pair.model,
            pair.prompt.name,
            f"{number(pair.mean_facts)} of {fact_count}" if fact_count and pair.finished else None,
            pair.invented if pair.finished else None,
            number(pair.first_text_s),
            number(pair.total_s),
            ", ".join(f"{label} ({count})" for label, count in pair.flags.items()),
        )
        for pair in pairs
    ]
    header = ("Model", "Prompt", "Facts", "Invented numbers", "First text s", "Total s", "Flags")
    return terminal_table(header, rows, right=range(2, 6))


def _warnings(record: SummaryRecord, pairs: Sequence[Pair]) -> list[str]:
    shortened = {pair.model: each for pair in pairs for each in pair.figures if each.messages_dropped}
    warnings = [
        f"{model}: the oldest {each.messages_dropped} of {record.messages} messages were dropped to fit a context "
        f"of {each.num_ctx} tokens. The model's training, the memory and summary_max_context bound that."
        for model, each in shortened.items()
    ]
    for pair in pairs:
        if errors := [run.error for run in pair.runs if run.error]:
            warnings.append(f"{pair.label}: {len(errors)} run(s) not measured ({errors[0]}).")
    if copiers := [pair.label for pair in pairs if FLAGS["copies_chat"] in pair.flags and pair.mean_facts]:
        warnings.append(f"Copying the chat states facts without summarizing, which flatters {', '.join(copiers)}.")
    return warnings + record.warnings


def _marked(run: SummaryResult) -> Iterator[tuple[str, str]]:
    """The summary as pairs of a stretch of text and the invented number that follows it."""
    text, position = run.text or "", 0
    for match in find_numbers(text):
        if any(same_number(match[0], invented) for invented in run.numbers_not_in_chat):
            yield text[position : match.start()], match[0]
            position = match.end()
    yield text[position:], ""
