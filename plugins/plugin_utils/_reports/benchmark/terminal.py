"""What a slot benchmark prints at its end."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ....module_utils._types.layout import SLOTS
from ....module_utils._types.selection import Selection
from ..text import one_line, terminal_table
from .decision import SLOT_COLUMNS, Decision
from .history import History

ADOPT_WITH = "To adopt these slots without measuring again:"

_PRINTED_WARNINGS = 8


def terminal(decision: Decision, history: History) -> str:
    rows = [
        [*row, ", ".join([*(remark.text for remark in view.remarks), *view.conditions])]
        for row, view in zip(decision.rows(), decision.slots, strict=True)
    ]
    banners, others = decision.banners(), decision.out_of_the_running()
    warnings = [*decision.warnings(), *history.passed_over()]
    if unlisted := warnings[_PRINTED_WARNINGS:]:
        warnings[_PRINTED_WARNINGS:] = [f"and {len(unlisted)} more, in the report"]
    paragraphs = [
        "\n".join(f"{banner.title}: {banner.text}" for banner in banners),
        terminal_table([*SLOT_COLUMNS, ""], rows, right=[SLOT_COLUMNS.index("Composite")]),
        "\n".join(_reasons(decision)),
        "\n".join(map(one_line, history.slot_changes())),
        _listed("With other weights:", list(_alternatives(decision.record.selection))),
        others and f"{others}; the report says why.",
        _listed("Needs attention:", warnings),
        *(f"{ADOPT_WITH}\n  {banner.command}" for banner in banners if banner.command),
    ]
    return "\n\n".join(filter(None, paragraphs))


def _reasons(decision: Decision) -> Iterator[str]:
    for view in decision.slots:
        yield (head := f"Slot {view.decided.slot}: ") + one_line(view.reason)
        if view.wait:
            yield " " * len(head) + view.wait


def _alternatives(selection: Selection) -> Iterator[str]:
    for each in selection.alternatives:
        moved = [slot for slot in SLOTS if each.holders.get(slot.key) not in (None, selection.holder(slot.key))]
        holders = ", ".join(f"slot {slot.number} {each.holders[slot.key]}" for slot in moved)
        yield f"{one_line(each.title)}: {one_line(holders) or 'the same slots'}\n    {each.option}"


def _listed(title: str, items: Sequence[str]) -> str:
    return "\n".join([title, *(f"  - {item}" for item in items)]) if items else ""
