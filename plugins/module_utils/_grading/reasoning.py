"""Telling a model's reasoning from its answer, in the markers that models use."""

from __future__ import annotations

import re

_TAG = r"(?:\w{1,8}:)?(?:think|thinking|thought|thoughts|reasoning|scratchpad)"
_OPENS = re.compile(
    rf"^[ \t]*(?:<{_TAG}>|\[THINK\]|◁think▷|Here (?:is my thought process|are my reasoning steps):)"
    r"|<\|(?:begin_of_thought|START_THINKING|think)\|>"
    r"|<\|channel>(?:thought)?|<unused94>(?:thought)?"  # Gemma
    r"|<\|channel\|>(?:analysis|commentary)"
    r"|\Aanalysis(?-i:(?=[A-Z]|\s?assistantfinal))",  # gpt-oss, also without its special tokens
    re.IGNORECASE | re.MULTILINE,
)
_CLOSES = re.compile(
    rf"</{_TAG}>|\[/THINK\]|◁/think▷|\[BEGIN FINAL RESPONSE\]|<\|(?:end_of_thought|END_THINKING)\|>"
    r"|<channel\|>|<unused95>"
    r"|<\|channel\|>final(?: ?<\|constrain\|>\w{0,20})?|assistantfinal",
    re.IGNORECASE,
)
_WORDED_CLOSE = ("Here is my thought process:", "Here is my response:")  # Granite 3.2; the second alone is just prose
# Tokens of a chat template that reached the text. GLM's box is left, since it marks the answer.
_CONTROL = re.compile(
    r"<\|start\|>assistant|<[|｜](?!(?:begin|end)_of_box)[\w▁]{1,30}[|｜]>|\[END FINAL RESPONSE\]"
    r"|(?:</s>|<end_of_turn>|<turn\|>|<eos>)\s{0,9}\Z"
)
_RESPONSE = re.compile(r"\s*<response>(.*?)(?:</response>|\Z)", re.DOTALL)
# How reasoning starts, for when the template opened the block and so the reply has no marker until it closes.
_MUSING = re.compile(
    r"\s*(?:(?:okay|ok|alright|hmm+|so|well|got it)[,.]|let me\b|(?:first, )?(?:i|we) (?:need|have|must|should|are)\b"
    r"|the user\b|thinking process|here's a thinking)",
    re.IGNORECASE,
)


def strip_reasoning(text: str) -> str:
    """The reply without the model's reasoning, of which either marker may be missing."""
    answer = _CONTROL.sub("", _split(text)[1])
    if wrapped := _RESPONSE.match(answer):
        answer = wrapped[1]
    return answer.replace("\r\n", "\n").rstrip().lstrip("\n")


def has_reasoning(text: str) -> bool:
    """Whether the reply holds reasoning that is not empty."""
    return bool(_CONTROL.sub("", _CLOSES.sub("", _OPENS.sub("", _split(text)[0]))).strip())


def may_be_reasoning(text: str) -> bool:
    """Whether an unfinished reply reads like reasoning whose opening marker was in the template."""
    return bool(_MUSING.match(text)) and not _CLOSES.search(text)


def _split(text: str) -> tuple[str, str]:
    """The reasoning and the answer."""
    if text.lstrip().startswith(_WORDED_CLOSE[0]):
        text = text.replace(_WORDED_CLOSE[1], "</think>", 1)
    end = max((marker.end() for marker in _CLOSES.finditer(text) if not _is_quoted(marker)), default=0)
    if end and not text[end:].strip() and _OPENS.search(text):
        end = 0  # the answer, if any, came first
    reasoning, rest = text[:end], text[end:]
    opening = _OPENS.search(rest)
    return (reasoning + "\n" + rest[opening.start() :], rest[: opening.start()]) if opening else (reasoning, rest)


def _is_quoted(marker: re.Match[str]) -> bool:
    """Whether a marker ends a string or inline code, as in a program that handles such markers."""
    line = marker.string[max(marker.start() - 200, 0) : marker.start()].rpartition("\n")[2]
    after = marker.string[marker.end() : marker.end() + 2]
    return after[:1] in ("'", '"', "`") and after != "``" and line.count(after[0]) % 2 == 1
