"""WhatsApp's export, from Android (`date, time - Name: text`) or iOS (`[date, time] Name: text`), in any locale."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .message import DIRECTION_MARKS, UNKNOWN_AUTHOR, Message, message_of, tag

_MARKS = "[\u200e\u200f\u202a-\u202e]*"
_DATE = rf"\d{{1,4}}{_MARKS}[./-] ?\d{{1,2}}{_MARKS}[./-] ?\d{{1,4}}"
_TIME = r"\d{1,2}(?:[:.]| ?h ?)\d\d(?:[:.]\d\d)?"
_WORDS = r"[^\d\[\]:–-]"  # between and after the figures: a comma, "à", "klo", "p. m.", "下午"
_STAMP = rf"{_DATE}{_WORDS}{{1,14}}{_TIME}{_WORDS}{{0,18}}?"
_FORMS = (
    re.compile(rf"{_MARKS}{_STAMP}\s[-–]\s"),
    re.compile(rf"{_MARKS}\[{_MARKS}(?:{_STAMP}|{_WORDS}{{0,4}}{_TIME}{_WORDS}{{1,14}}{_DATE})\]\s?"),
)
_AUTHOR = re.compile(r"(.{1,80}?)(?::(?:\s|$)|：)")
_QUOTE = re.compile('["\u201c\u201d„«»「」]')
_MOST_NAME_WORDS = 8

_BY_APP = "\u200e"  # iOS puts this before what the app wrote itself
_NOBODY_WROTE = re.compile(
    r"(?:This message was deleted|You deleted this message|Missed (?:voice|video) call|null)\.?"
    r"|Messages (?:and calls|to this \w+) are (?:now secured with )?end-to-end encrypt.*"
)
_EDITED = re.compile(r"\s*(?:\u200e<[^<>:]{1,60}>|<This message was edited>)$")
_ATTACHED = re.compile(
    r"<[^<>:]{1,30}: ([^<>]+\.\w{2,5})>|(\S.*\.\w{2,5}) \(file attached\)|(\w+-\d{8}-WA\d+\.\w+) \(.+\)"
)
_OMITTED = re.compile(r"<([^\W\d]+(?: [^\W\d]+){1,3})>")


def find_messages(lines: list[str]) -> list[int]:
    """The positions of the lines that have a stamp and an author."""
    return [position for position, rest in _stamped(lines) if _author(rest)]


def is_stamped(line: str) -> bool:
    return any(form.match(line) for form in _FORMS)


def parse_whatsapp(lines: list[str]) -> list[Message]:
    stamped = dict(_stamped(lines))
    starts = [*stamped, len(lines)]
    messages = [message_of(UNKNOWN_AUTHOR, lines[: starts[0]])]
    for (start, rest), end in zip(stamped.items(), starts[1:], strict=True):
        if label := _author(rest):
            text = [rest[label.end() :], *lines[start + 1 : end]]
            author = " ".join(DIRECTION_MARKS.sub("", label[1]).split()).removeprefix("~ ")
            messages.append(message_of(author, _content(text, has_file=lines[start].startswith(_BY_APP))))
    return messages


def _stamped(lines: list[str]) -> Iterator[tuple[int, str]]:
    """What follows each stamp. A file has one form: a line in the other was pasted into a message."""
    forms: tuple[re.Pattern[str], ...] = _FORMS
    for position, line in enumerate(lines):
        for form in forms:
            if match := form.match(line):
                forms = (form,)
                yield position, line[match.end() :]


def _author(rest: str) -> re.Match[str] | None:
    """An event has no colon, or has it in a quoted title: Ann changed the subject to "Trip: May"."""
    match = _AUTHOR.match(rest)
    if not match or match[1].startswith("<") or len(match[1].split()) > _MOST_NAME_WORDS:
        return None
    return None if len(_QUOTE.findall(match[1])) % 2 else match


def _content(text: list[str], has_file: bool) -> list[str]:
    by_app, first = text[0].startswith(_BY_APP), DIRECTION_MARKS.sub("", text[0]).strip()
    rest = [DIRECTION_MARKS.sub("", _EDITED.sub("", line)) for line in text[1:]]
    if file := _ATTACHED.search(first):
        return [first[: file.start()], tag("attachment", file[file.lastindex or 0]), *rest]
    if (omitted := _OMITTED.fullmatch(first)) or (by_app and has_file):
        return [tag("attachment", omitted[1] if omitted else first), *rest]
    is_place_or_poll = "://" in first or first.endswith(":")
    if _NOBODY_WROTE.fullmatch(first) or (by_app and not is_place_or_poll):
        return []
    return [DIRECTION_MARKS.sub("", _EDITED.sub("", text[0])), *rest]
