"""What clients may call. All use Ollama's /v1, which can neither reload a model nor set its expiry."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import yaml

from ...module_utils._servers.sizes import DEFAULT_CONTEXT
from ...module_utils._types.layout import BY_PRIORITY
from ...module_utils._types.serving import SlotReport

HEADER = (
    "# Written by slotbench.ollama.models, which will undo any edit. The addresses are as the Ollama host sees them.\n"
)
KEY_VARIABLE = "OLLAMA_API_KEY"
NO_KEY = "unused"  # the clients insist on one
NO_THINKING = {"reasoning_effort": "none"}

_LONGEST_REPLY = 4096


@dataclass(frozen=True)
class Target:
    name: str
    api_base: str
    category: str  # empty for an entry of models_also_warm
    context: int
    capabilities: Sequence[str]
    thinking_off: bool

    @property
    def embeds(self) -> bool:
        return "embedding" in self.capabilities

    @property
    def reply_tokens(self) -> int:
        """The part of the context that a client is to keep free for the reply."""
        return min(self.context // 4, _LONGEST_REPLY)


def targets_of(reports: Sequence[SlotReport]) -> list[Target]:
    """The best slots first. One that is left cold is no target, since a call would evict another."""
    by_number = {report.slot: report for report in reports}
    ordered = [(by_number[slot.number], slot.category) for slot in BY_PRIORITY]
    ordered += [(report, "") for report in reports if not report.slot]
    targets: dict[str, Target] = {}
    for report, category in ordered:
        if report.kept:
            about = (report.context or DEFAULT_CONTEXT, report.capabilities, report.thinking_off)
            targets.setdefault(report.name, Target(report.name, f"{report.url}/v1", category, *about))
    return list(targets.values())


def best(targets: Sequence[Target], category: str) -> Target | None:
    """Of the category or, where that has no slot, any that can chat."""
    chatting = [target for target in targets if not target.embeds]
    return next((target for target in chatting if target.category == category), chatting[0] if chatting else None)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True


def as_yaml(content: object, usage: str) -> str:
    return f"{HEADER}# {usage}\n{yaml.dump(content, Dumper=_Dumper, sort_keys=False, width=1000)}"
