"""A chat message, whichever format it came in, and how a model gets to read it."""

from __future__ import annotations

import re
from typing import NamedTuple

UNKNOWN_AUTHOR = "Unknown"
DIRECTION_MARKS = re.compile("[\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069]")


class Message(NamedTuple):
    author: str
    text: str  # lines that are neither blank nor padded, tags included

    def for_model(self) -> str:
        """Every line carries its author: a paste does not show where one message of an author ends."""
        lines = "\n".join(f"{self.author}: {line}" for line in self.text.split("\n"))
        return lines.encode(errors="replace").decode()  # an export can hold half an emoji


def tag(kind: str, about: str) -> str:
    return f"[{kind}: {' '.join(about.split())}]"


def message_of(author: str, lines: list[str]) -> Message:
    return Message(author, "\n".join(filter(None, map(str.strip, lines))))
