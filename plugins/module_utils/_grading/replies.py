"""The parts of a raw reply: reasoning, fenced blocks, and the place where it states its answer.

Every pattern here and in the graders takes linear time, since a reply can be a megabyte of anything.
"""

from __future__ import annotations

import re
from typing import NamedTuple

_REASONING_END = re.compile(r"</(?:think|thinking|thought|reasoning)>|\[/THINK\]", re.IGNORECASE)
_REASONING_START = re.compile(r"^[ \t]*(?:<(?:think|thinking|thought|reasoning)>|\[THINK\])", re.IGNORECASE | re.M)
_END_OF_TURN = re.compile(r"(?:</s>|<\|(?:im_end|eot_id|end|endoftext|end_of_text)\|>|<end_of_turn>)\Z")
_FENCE = re.compile(r"`{3,}|^[ \t]{0,8}~{3,}(?=\w{0,20}$)", re.MULTILINE)
_LANGUAGE = re.compile(r"[ \t]{0,4}([A-Za-z][\w+#-]{0,20})?[ \t]{0,20}\n|(python3?) ")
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
STATEMENT_CHARS = 600


class Block(NamedTuple):
    text: str
    language: str = ""
    closed: bool = True


def strip_reasoning(text: str) -> str:
    """The reply without the model's thinking, of which either tag may be missing."""
    answer = _REASONING_START.split(_REASONING_END.split(text)[-1], maxsplit=1)[0]
    return _END_OF_TURN.sub("", answer.replace("\r\n", "\n").rstrip()).lstrip("\n")


def fenced_blocks(text: str) -> list[Block]:
    """What stands between code fences; the last block may lack its closing one."""
    blocks = []
    opening = None
    for fence in _FENCE.finditer(text):
        if opening is None:
            opening = fence
        elif fence[0].strip().startswith(opening[0].strip()) and not _is_quoted(text, fence):
            blocks.append(_block(text[opening.end() : fence.start()], closed=True))
            opening = fence if text.startswith("python", fence.end()) else None
    if opening:
        blocks.append(_block(text[opening.end() :], closed=False))
    return [block for block in blocks if block.text.strip()]


def unfenced(text: str) -> str:
    """The inside of a reply that is one fenced block, or else the reply."""
    text = text.strip()
    blocks = fenced_blocks(text) if text.startswith("```") and text.endswith("```") else []
    return blocks[0].text.strip() if len(blocks) == 1 else text


def stated_answers(text: str, truncated: bool) -> list[str]:
    """The last few answers that the reply marks as such, latest first. One that the token limit cut is left out."""
    marks = sorted([*_BOXED.finditer(text), *_ANSWER_MARKER.finditer(text)], key=lambda mark: -mark.start())
    answers = []
    for mark in marks[:8]:
        if mark.re is _BOXED:
            answers.append(mark[1])
            continue
        rest = text[mark.end() : mark.end() + STATEMENT_CHARS]
        line = _FIRST_LINE.match(rest)
        assert line  # the pattern matches the empty text
        answer, closed, _ = line[1].partition("</answer>")
        sentence, *more = SENTENCE_END.split(answer, maxsplit=1)
        if sentence and (not truncated or closed or more or line.end() < len(rest)):
            answers.append(sentence)
    return answers


def without_echo(text: str, prompt: str) -> str:
    """The reply less any repetition of the prompt, which may well contain the answer."""
    said, asked = " ".join(text.split()), " ".join(prompt.split())
    if len(said) > max(len(asked) / 2, 30) and said in asked:
        return ""
    return text.replace(prompt.strip(), "")


def _block(inside: str, closed: bool) -> Block:
    header = _LANGUAGE.match(inside)
    if not header:
        return Block(inside, "", closed)
    return Block(inside[header.end() :], (header[1] or header[2] or "").lower(), closed)


def _is_quoted(text: str, fence: re.Match[str]) -> bool:
    return text[fence.end() : fence.end() + 1] in ("'", '"')
