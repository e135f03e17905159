"""The closing table of a play on several hosts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import groupby

from ...module_utils._text import excerpt
from ...module_utils._types.codec import Json
from ...module_utils._types.layout import SLOTS
from ...module_utils._types.serving import COLD
from .text import terminal_table

_CAUSE_LENGTH = 400


def fleet_table(results: Mapping[str, Sequence[Json]]) -> str:
    """`results` has each host's registered results, with that of write_report or ollama_slots if it got so far."""
    header = ("Host", "Outcome", f"Slots {_by_node({slot.key: str(slot.number) for slot in SLOTS})}, or the cause")
    return terminal_table(header, [(host, *_outcome(own)) for host, own in results.items()])


def _outcome(results: Sequence[Json]) -> tuple[str, str]:
    served = next((result for result in results if "upkeep" in result), None)
    if served:  # the slots are warm even if the timer could not be set
        states = {slot["slot"]: slot["model"] + " (cold)" * (slot["state"] == COLD) for slot in served["slots"]}
        return "served", _by_node({slot.key: states[slot.number] for slot in SLOTS})
    for state in ("unreachable", "failed"):
        if result := next((result for result in results if result.get(state)), None):
            return state, excerpt(str(result.get("msg", "")), _CAUSE_LENGTH)
    written = next((result for result in results if "adopted" in result), None)
    if written is None:
        return "failed", "See its error above."
    if "slots" not in written:
        return "checked", "Nothing is measured in check mode."
    label = " (simulated)" if written["simulated"] else ""
    if written["adopted"]:
        return f"selected{label}", _by_node(written["slots"])
    return f"not adopted{label}", excerpt(written["not_adopted_because"], _CAUSE_LENGTH)


def _by_node(by_key: Mapping[str, str]) -> str:
    instances = groupby(SLOTS, lambda slot: slot.instance)
    return " / ".join(", ".join(by_key[slot.key] for slot in slots) for __, slots in instances)
