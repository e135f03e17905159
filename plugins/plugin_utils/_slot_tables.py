"""The slots as tables for the terminal: after 04_models.yml, and for status.yml."""

from __future__ import annotations

from collections.abc import Sequence

from ..module_utils._text import duration, excerpt
from ..module_utils._types.serving import FAILED, WARM, InstanceStatus, Resident, SlotReport, SlotStatus, title
from ._reports.text import terminal_table

_ALSO = "also"


def served_table(reports: Sequence[SlotReport]) -> str:
    header = ("Slot", "URL", "Name to call", "Model", "State", "Context", "Also answers to")
    rows = [
        (
            each.slot or _ALSO,
            each.url,
            each.name or None,
            each.model,
            each.state,
            each.context,
            ", ".join(each.other_names),
        )
        for each in reports
    ]
    return "\n".join([terminal_table(header, rows), *_notes([each for each in reports if each.state != FAILED])])


def status_table(instances: Sequence[InstanceStatus]) -> str:
    header = ("Slot", "URL", "Name", "Model", "State", "Loaded as", "Context", "Expires")
    slots = in_order(instances)
    rows: list[Sequence[object]] = [
        (each.slot or _ALSO, each.url, each.name, each.model, each.state, *_cells(each.resident)) for each in slots
    ]
    rows += [(None, each.url, None, None, "stranger", *_cells(other)) for each in instances for other in each.strangers]
    return "\n".join([terminal_table(header, rows), *_notes(slots)])


def status_faults(instances: Sequence[InstanceStatus]) -> str:
    """Empty when every slot is warm."""
    faults = [f"{each.url} does not answer ({each.error})." for each in instances if each.error]
    faults += [f"{title(each.slot, each.model)}: {each.state}." for each in in_order(instances) if each.state != WARM]
    return " ".join([*faults, "Run 04_models.yml."]) if faults else ""


def in_order(instances: Sequence[InstanceStatus]) -> list[SlotStatus]:
    return sorted((slot for each in instances for slot in each.slots), key=lambda slot: (not slot.slot, slot.slot or 0))


def _cells(resident: Resident | None) -> tuple[object, ...]:
    if resident is None:
        return None, None, None
    left = resident.expires_in_s
    return resident.name, resident.context, "never" if left is None else f"in {duration(left)}"


def _notes(slots: Sequence[SlotReport | SlotStatus]) -> list[str]:
    return [excerpt(f"{title(each.slot, each.model)}: {each.note}.", 1000) for each in slots if each.note]
