"""The parts of a raw reply: reasoning, fenced blocks, and the place where it states its answer.

Every pattern here and in the graders takes linear time, since a reply can be a megabyte of anything.
"""

from __future__ import annotations

import re
from typing import NamedTuple

_FENCE = re.compile(r"`{3,}|^[ \t]{0,8}~{3,}(?=\w{0,20}$)", re.MULTILINE)
_LANGUAGE = re.compile(r"\A(?:[ \t]{0,4}(?:[A-Za-z][\w+#-]{0,20})?[ \t]{0,20}\n|python3?(?: |\Z))")
_BOXED = re.compile(r"\\(?:boxed|fbox) ?\{((?:[^{}]|\{(?:[^{}]|\{[^{}]{0,80}\}){0,80}\}){1,200})\}")
_ANSWER_MARKER = re.compile(
    r"\banswer(?: to [^\n.:]{1,40}?)?[*_]{0,3}(?: (?:is|would be|will be|should be)\b[*_]{0,3}:?| ?[:=])"
    r"|^[#* ]{0,8}(?:final )?answer[* ]{0,4}$|<answer>|^(?-i:A):|####(?= ?[-$]{0,2}[\d,.]{1,30} ?$)",
    re.IGNORECASE | re.MULTILINE,
)
_FIRST_LINE = re.compile(r"(?:[\s:]|[*_]{1,3}(?=\s)|```\w{0,20}\n|\\\[|\$\$)*([^\n]*)")
SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b(?:Mr|Ms|Dr|St|vs|Rs)\.)(?<!Mrs\.)(?<!\.[a-z]\.)[*\"”)]{0,3}\s+"
)
_NUMBERED_STEPS = re.compile(r"1[.)] .*\n\s*2[.)] ", re.DOTALL)
STATEMENT_CHARS = 600
LEAD_IN_CHARS = 200


class Block(NamedTuple):
    text: str
    closed: bool = True
    lead_in: str = ""  # the end of the prose before it


class Stated(NamedTuple):
    text: str
    is_final: bool  # boxed, or called final; "Answer:" alone may just as well open the working


def fenced_blocks(text: str) -> list[Block]:
    """What stands between code fences; the last block may lack its closing one."""
    blocks = []
    opening = None
    prose_start = 0
    for fence in _FENCE.finditer(text):
        if opening is None:
            opening = fence
        elif fence[0].strip().startswith(opening[0].strip()) and not _is_quoted(text, fence):
            blocks.append(_block(text, prose_start, opening, fence.start()))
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


def stated_answers(text: str, truncated: bool) -> list[Stated]:
    """The last few answers that the reply marks as such, latest first. One that the token limit cut is left out."""
    marks = sorted([*_BOXED.finditer(text), *_ANSWER_MARKER.finditer(text)], key=lambda mark: -mark.start())
    answers = []
    for mark in marks[:8]:
        if mark.re is _BOXED:
            answers.append(Stated(mark[1], is_final=True))
            continue
        rest = text[mark.end() : mark.end() + STATEMENT_CHARS]
        line = _FIRST_LINE.match(rest)
        assert line  # the pattern matches the empty text
        answer, closed, _ = line[1].partition("</answer>")
        sentence, *more = SENTENCE_END.split(answer, maxsplit=1)
        is_whole = not truncated or closed or more or line.end() < len(rest)
        if sentence and is_whole and not _NUMBERED_STEPS.match(rest, line.start(1)):
            answers.append(Stated(sentence, "final" in text[max(mark.start() - 8, 0) : mark.end()].lower()))
    return answers


def without_echo(text: str, prompt: str, in_part: bool) -> str:
    """The reply less any repetition of the prompt, which may well contain the answer; `in_part`: or of most of it."""
    said, asked = " ".join(text.split()), " ".join(prompt.split())
    if said == asked or (in_part and len(said) > max(len(asked) / 2, 30) and said in asked):
        return ""
    return text.replace(prompt.strip(), "")


def _block(text: str, prose_start: int, opening: re.Match[str], end: int | None) -> Block:
    inside = text[opening.end() : end]
    lead_in = text[max(prose_start, opening.start() - LEAD_IN_CHARS) : opening.start()]
    return Block(_LANGUAGE.sub("", inside), end is not None, lead_in)


def _is_quoted(text: str, fence: re.Match[str]) -> bool:
    return text[fence.end() : fence.end() + 1] in ("'", '"')
