"""Text copied from Discord: a `Name — time` header, in any language, above each run of an author's messages."""

from __future__ import annotations

import functools
import re
from collections import Counter
from typing import NamedTuple

from .message import DIRECTION_MARKS, UNKNOWN_AUTHOR, Message, message_of, tag

_DASHED = re.compile(r"(?:(.{0,80})\s)?([—–-])\s(.{4,60})")
_ZEROS = str.maketrans("123456789", "0" * 9)
_DIGIT = re.compile(r"\d")

# These read a stamp's shape, in which every digit is 0.
_TIME = re.compile(r"(?<![0.,:])00?(?:[:.]| ?h ?)00(?::00)?(?:\s?[^\s0]{1,5}(?:\s?m\.)?)?$")
_DATE = re.compile(r"0{1,4}[./年년-] ?(?:00?|[^\W0]{3})[./月월-] ?0{1,4}|00?\W.{0,20}\b0000\b")
_DATE_ALONE = re.compile(rf"(?:[^\W0]+,? ){{0,2}}(?:{_DATE.pattern})\S?")
_CLOCK_ALONE = re.compile(r"(?:[上下]午|午[前後]|오[전후])?[0:.h\s]+(?:[ap]\.?\s?m\.?|uhr)?")
_TODAY_OR_YESTERDAY = re.compile(
    "today|yesterday|hoje|ontem|hoy|ayer|aujourd|hier|heute|gestern|oggi|ieri|vandaag|gisteren|i ?dag|i ?går|tänään|"
    "eilen|dziś|dzisiaj|wczoraj|dnes|včera|danas|jučer|azi|astăzi|ma |tegnap|šiandien|vakar|bugün|dün|σήμερα|χθες|"
    "сегодня|вчера|сьогодні|[ву]чора|днес|hôm|hari ini|kemarin|आज|कल|วันนี้|เมื่อวาน|[今昨][天日]|오늘|어제"
)
_MOST_STAMP_WORDS = 9

_LONGEST_NAME = 40
_BADGE = re.compile(r"[A-ZА-Я]{2,12}|\[.{1,6}\],?|Original Poster|Verified (?:App|Bot)|Role icon,.*|アプリ|앱")
_BADGE_IN_NAME = re.compile(r"\s+(?:OP|APP|BOT|\[.{1,6}\],)$|\s*Role icon,.*")
_FILE_NAME = re.compile(r".{1,200}\.\w{1,8}")
_FILE_SIZE = re.compile(r"\d[\d.,]* (?:bytes|[KMG]B)")


class Header(NamedTuple):
    start: int  # positions of its first line, and of the first line after it
    end: int
    author: str


class _Candidate(NamedTuple):
    position: int
    name: str
    dash: str
    shape: str


def find_headers(lines: list[str]) -> list[Header]:
    candidates = [each for position, line in enumerate(lines) if (each := _candidate(position, line))]
    candidates = [each for each in candidates if each.dash == "—"] or candidates  # any other was typed by someone
    names = Counter(each.name for each in candidates)
    wordings = Counter(_wording(each.shape) for each in candidates)
    headers: list[Header] = []
    for position, name, __, shape in candidates:
        # "Dinner — Friday at 20:00" has the form of a header, but nothing else speaks for it.
        if names[name] > 1 or _is_surely_stamp(shape) or not (headers and name) or wordings[_wording(shape)] > 1:
            floor = headers[-1].end if headers else 0
            start, name = (position, name) if name else _name_above(lines, position, floor)
            headers.append(Header(start, position + 1, _without_badge(name)))
    return headers


def parse_paste(lines: list[str]) -> list[Message]:
    headers = find_headers(lines)
    starts = [*(header.start for header in headers), len(lines)]
    messages = [message_of(UNKNOWN_AUTHOR, _tagged(lines[: starts[0]]))]
    for header, end in zip(headers, starts[1:], strict=True):
        messages.append(message_of(header.author, _tagged(lines[header.end : end])))
    return messages


def _candidate(position: int, line: str) -> _Candidate | None:
    if "— " in line or "- " in line or "– " in line or "—\xa0" in line:
        match = _DASHED.fullmatch(DIRECTION_MARKS.sub("", line).strip())
        if not match or (match[2] != "—" and not match[1]):  # the latter is an item of a list
            return None
        name, dash, stamp = match.groups("")
    else:
        return None
    shape = (stamp.translate(_ZEROS) if stamp.isascii() else _DIGIT.sub("0", stamp)).lower()  # the first is quicker
    return _Candidate(position, name.strip(), dash, shape) if ": " not in name and _may_be_stamp(shape) else None


@functools.lru_cache(maxsize=1024)
def _may_be_stamp(shape: str) -> bool:
    return len(shape.split()) <= _MOST_STAMP_WORDS and bool(_TIME.search(shape) or _DATE_ALONE.fullmatch(shape))


@functools.lru_cache(maxsize=1024)
def _is_surely_stamp(shape: str) -> bool:
    return bool(_DATE.search(shape) or _CLOCK_ALONE.fullmatch(shape) or _TODAY_OR_YESTERDAY.match(shape))


@functools.lru_cache(maxsize=1024)
def _wording(shape: str) -> str:
    return shape.partition("0")[0]


@functools.lru_cache(maxsize=1024)
def _without_badge(name: str) -> str:
    return _BADGE_IN_NAME.sub("", name) or name


def _name_above(lines: list[str], position: int, floor: int) -> tuple[int, str]:
    """The start and author of a header that a badge or a system event, such as a call, split over several lines."""
    above = [index for index in range(max(floor, position - 5), position) if lines[index].strip()]
    if len(above) > 1 and len(lines[above[-2]]) <= _LONGEST_NAME:
        middle = lines[above[-1]]
        if middle.startswith(" ") or _BADGE.fullmatch(middle.strip()):
            above.pop()
    if not above or len(lines[above[-1]]) > _LONGEST_NAME:
        return position, UNKNOWN_AUTHOR
    return above[-1], lines[above[-1]].strip()


def _tagged(lines: list[str]) -> list[str]:
    """The lines of a message, with what the client shows of an attachment turned into a tag."""
    kept: list[str] = []
    for line in filter(None, map(str.strip, lines)):
        if line == "Image":
            kept.append(tag("attachment", line))
        elif kept and _FILE_SIZE.fullmatch(line) and _FILE_NAME.fullmatch(kept[-1]):
            name = kept.pop()
            if kept and (kept[-1] == "Expand" or kept[-1].startswith("Attachment file type:")):
                kept.pop()
            kept.append(tag("attachment", name))
        else:
            kept.append(line)
    return kept
