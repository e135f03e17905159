"""The six slots as every report words them, and what must be read before them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ....module_utils._types.layout import EMPTY
from ....module_utils._types.task import CATEGORIES
from ..text import MISSING, number, percent, terminal_table

SLOT_COLUMNS = ("Slot", "Socket", "Role", "Model", "Composite")
THINKING = {"off": "thinking off", "on": "thinking on", "always": "always thinks"}

_PRINTED_WARNINGS = 8


class Banner(NamedTuple):
    title: str
    text: str
    tone: str


class Socket(NamedTuple):
    name: str
    category: str
    slots: list[dict[str, Any]]
    used_gb: float
    memory_gb: float | None


class Decision:
    def __init__(self, record: Mapping[str, Any], further_warnings: Sequence[str] = ()) -> None:
        self._record = record
        self._notes = [*record["notes"], *further_warnings]
        self.slots = [{**slot, "sure": self._sureness(slot)} for slot in record["selection"]["decisions"]]
        self.sockets = [self._socket(category) for category in reversed(CATEGORIES)]

    def banners(self) -> list[Banner]:
        record, outcome = self._record, self._record["outcome"]
        cause = outcome["failure"] or outcome["needs_full_run"]
        simulated = "These figures come from the simulator, and say nothing about real models."
        banners = [
            Banner("Code was not tested", record["no_sandbox"], "bad"),
            Banner("Not adopted", cause and f"model_selection.json was left as it was. {cause}", "bad"),
            Banner("Simulated", simulated if record["simulated"] else "", "warn"),
        ]
        return [banner for banner in banners if banner.text]

    def warnings(self) -> list[str]:
        warnings = list(self._notes)
        needed_gb, memory_gb = sum(socket.used_gb for socket in self.sockets), self.sockets[0].memory_gb
        if len(self._record["instances"]) == 1 and memory_gb and needed_gb > memory_gb:
            warnings.append(
                f"The slots need {needed_gb:.1f} GB together and the one instance has {memory_gb:.1f} GB, so "
                "04_models.yml will leave some of them cold."
            )
        return warnings

    def rows(self) -> list[list[Any]]:
        """Of the slot table, under SLOT_COLUMNS."""
        return [
            [
                slot["slot"],
                slot["socket"],
                slot["role"] + (", stand-in" if slot["stand_in"] else ""),
                slot["model"],
                number(slot["composite"], 3),
            ]
            for slot in self.slots
        ]

    def terminal(self) -> str:
        rows = [[*row, self._remarks(slot)] for row, slot in zip(self.rows(), self.slots, strict=True)]
        warnings = self.warnings()
        listed = [f"  - {warning}" for warning in warnings[:_PRINTED_WARNINGS]]
        if unlisted := warnings[_PRINTED_WARNINGS:]:
            listed.append(f"  - and {len(unlisted)} more, in the report")
        paragraphs = [
            "\n".join(f"{banner.title}: {banner.text}" for banner in self.banners()),
            terminal_table([*SLOT_COLUMNS, ""], rows, right=[4]),
            "\n".join(["Needs attention:", *listed] if listed else []),
        ]
        return "\n\n".join(filter(None, paragraphs))

    def _remarks(self, slot: Mapping[str, Any]) -> str:
        if slot["model"] == EMPTY:
            return ""
        thinking = self._record["selection"]["all_metrics"][slot["model"]].get("thinking")
        return ", ".join(filter(None, (slot["sure"], THINKING.get(thinking))))

    def _sureness(self, slot: Mapping[str, Any]) -> str:
        if slot["model"] == EMPTY:
            return MISSING
        if slot["too_close"]:
            return "too close to call"
        if self._record["basis"]["profile"] == "classic":  # no checked tasks, so there is no chance to estimate
            return "clear lead" if slot["runner_up"] else "unopposed"
        return f"{percent(min(slot['confidence'], 0.99))} sure"

    def _socket(self, category: str) -> Socket:
        slots = [slot for slot in self.slots if slot["category"] == category]
        instance = self._record["instances"][0 if category == "general" else -1]
        used_gb = sum(slot["memory_gb"] or 0 for slot in slots)
        return Socket(slots[0]["socket"], category, slots, used_gb, instance["memory_gb"])
