"""The fenced blocks of a reply."""

from __future__ import annotations

import re
from typing import NamedTuple

_FENCE = re.compile(r"`{3,}|^[ \t]{0,8}~{3,40}(?=\w{0,20}$)", re.MULTILINE)
_LANGUAGE = re.compile(r"\A(?:[ \t]{0,4}(?:[A-Za-z][\w+#-]{0,20})?[ \t]{0,20}\n|(?:python3?|json)(?: |\Z))")
LEAD_IN_CHARS = 400


class Block(NamedTuple):
    text: str
    closed: bool = True
    lead_in: str = ""  # the end of the prose before it
    start: int = 0  # in the reply, with its fences
    end: int = 0


def fenced_blocks(text: str) -> list[Block]:
    """What stands between code fences; the last block may lack its closing one."""
    blocks = []
    opening = None
    prose_start = 0
    for fence in _FENCE.finditer(text):
        if opening is None:
            opening, marks = fence, fence[0].strip()
        elif fence[0].strip().startswith(marks) and not _is_quoted(text, fence):
            blocks.append(_block(text, prose_start, opening, fence))
            opening = fence if text.startswith("python\n", fence.end()) else None
            prose_start = fence.end()
    # A lone bare fence at the very end closes a block that was never opened.
    if opening and text[opening.end() :].strip():
        blocks.append(_block(text, prose_start, opening, None))
    return blocks


def unfenced(text: str) -> str:
    """The inside of a reply that is one fenced block, or else the reply."""
    text = text.strip()
    blocks = fenced_blocks(text) if text.startswith("```") and text.endswith("```") else []
    return blocks[0].text.strip() if len(blocks) == 1 else text


def _block(text: str, prose_start: int, opening: re.Match[str], closing: re.Match[str] | None) -> Block:
    inside_end, end = closing.span() if closing else (len(text), len(text))
    lead_in = text[max(prose_start, opening.start() - LEAD_IN_CHARS) : opening.start()]
    return Block(_LANGUAGE.sub("", text[opening.end() : inside_end]), bool(closing), lead_in, opening.start(), end)


def _is_quoted(text: str, fence: re.Match[str]) -> bool:
    return text[fence.end() : fence.end() + 1] in ("'", '"')
