"""Telling text in a format that is not read, so that its lines are never given to the wrong authors."""

from __future__ import annotations

import re

_TIME = r"\d{1,2}:\d\d(?::\d\d)?(?:\s?[AaPp]\.?[Mm]\.?)?"
_STAMP = rf"(?:[\d/.,-]{{6,11}}[ T])?{_TIME}"

_SLACK = "text pasted from Slack"
_DOCUMENTS = {
    "an HTML or XML page": re.compile(r"\s*<(?:!doctype|html|\?xml|head|body|div|meta)\b", re.IGNORECASE),
    "subtitles or a meeting's transcript": re.compile(r"\s*(?:WEBVTT|\d+\n[\d:,.]+ --> )"),
    "e-mail": re.compile(r"\s*(?:From .*\n)?(?:(?:From|To|Cc|Date|Sent|Subject|Received|Return-Path): .*\n){3}"),
    "a table without the columns Author and Content": re.compile(
        r'\s*"?\w[\w ]{0,30}"?(?:[,;\t]"?\w[\w ]{0,30}"?){2,}\n(?:.*[,;\t]){2}'
    ),
}
# The line that starts a message.
_STARTS = {
    "an IRC log": re.compile(rf"(?:\[?{_STAMP}\]?\s+)?<[ @+]?[^\s<>]{{1,30}}>\s.*"),
    "Zoom's chat": re.compile(rf"{_STAMP}\s+From\s.{{1,80}}:.*"),
    "text pasted from Telegram": re.compile(rf".{{1,60}}, \[[^\]]{{0,20}}{_TIME}\]:?"),
    "LINE's export": re.compile(rf"{_TIME}\t[^\t]{{1,40}}\t.*"),
    "KakaoTalk's export": re.compile(r"\[[^\]]{1,40}\] \[[^\]]{0,4}\d{1,2}:\d\d[^\]]{0,4}\] .*"),
    "text pasted from Teams": re.compile(rf"\[[^\]]{{0,14}}{_TIME}\] [^:]{{1,40}}"),
    _SLACK: re.compile(rf"(?:[^:]{{1,40}}(?:\s\s|\s(?=\[)))?\[?(?:\w+ at )?{_TIME}\]?"),
    "another program's export, with times but no `Author:` before its messages": re.compile(
        rf"(?:(?!: ).){{0,60}}{_TIME}\W{{0,2}}|\W?{_STAMP}(?:(?!: ).)*"
    ),
}


def other_document(text: str) -> str | None:
    """The name of the kind of document that a text is, if it is no chat log."""
    return next((name for name, start in _DOCUMENTS.items() if start.match(text[:2000])), None)


def other_chat(lines: list[str], labelled: list[int]) -> str | None:
    """The name of a format whose messages explain a text better than its `Author:` lines do."""
    first = labelled[0] if labelled else len(lines)
    short = [line.strip()[:200] for line in lines]
    are_stamped = bool(labelled) and bool(re.match(rf"\W?{_STAMP}", short[first]))
    for name, start in _STARTS.items():
        found = {position for position, line in enumerate(short) if start.fullmatch(line)}
        if not found or (are_stamped and first not in found):  # a stamp without an author is then an event
            continue
        leads = min(found) <= first and 3 * len(found) >= len(labelled) and (len(found) > 1 or len(labelled) < 2)
        apart = sum(position - 1 not in found for position in found)  # unlike the times of an agenda
        if leads or (name == _SLACK and apart > len(labelled)):
            return name
    return "a paste with each name on a line of its own" if _has_name_lines(short, first) else None


def _has_name_lines(lines: list[str], first: int) -> bool:
    """Whether a short line from before the first author comes again after it, as a title does not."""
    before = {line for line in lines[:first] if len(line) <= 40 and line[:1].isalpha()}
    return not before.isdisjoint(lines[first:])
