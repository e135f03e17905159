"""DiscordChatExporter's text and CSV."""

from __future__ import annotations

import csv
import itertools
import re
from collections.abc import Iterator

from ...module_utils._errors import InputError
from .message import UNKNOWN_AUTHOR, Message, message_of, tag

_HEADER = re.compile(r"\[(?=[^\]]*\d[:.]\d\d)(?=(?:[^\]\d]*\d){7})[^\]]{8,50}\] [^:<]{1,50}")
_FRAME = re.compile(
    r"\A\s*={20,}\s*\nGuild: .*?\n={20,}[ \t]*$|^={20,}\s*\nExported \S+ message.*\n={20,}\s*\Z", re.S | re.M
)
_BLOCK = re.compile(r"\{(Attachments|Embed|Stickers|Reactions|Components|Forwarded Message)\}")
# These forms do not mark an event, but the exporter words it in English whatever the locale.
_EVENT = re.compile(
    r"(?:Joined the server|Pinned a message|Started a thread|Left the group|Changed the channel (?:icon|name)"
    r"|(?:Added|Removed) (?:a recipient|.{1,40} (?:to|from) the group)"
    r"|Started a call(?: that lasted [\d,]+ minutes)?)\."
    r"|Changed the channel name: .*"
)
_MOST_TITLE_LINES = 20
_LONGEST_CELL = 10_000_000


def without_frame(text: str) -> str:
    """A text export without its heading and its footer."""
    return _FRAME.sub("", text) if "=" * 20 in text else text


def find_messages(lines: list[str]) -> list[int]:
    """The positions of the `[date] name` headers."""
    found = [position for position, line in enumerate(lines) if line.startswith("[") and _HEADER.fullmatch(line)]
    # What is followed at once by another stamp is an event in another format.
    return [each for each in found if not re.match(r"\W?\[\d.{8,30}\] .", "".join(lines[each + 1 : each + 2]))]


def parse_text_export(lines: list[str]) -> list[Message]:
    starts = [position for position, line in enumerate(lines) if line.startswith("[") and _HEADER.fullmatch(line)]
    spaced = [each for each in starts if each == starts[0] or not lines[each - 1].strip()]
    starts = spaced if 2 * len(spaced) > len(starts) else starts  # the others were pasted into a message
    messages = [message_of(UNKNOWN_AUTHOR, lines[: starts[0]])]
    for start, end in itertools.pairwise([*starts, len(lines)]):
        author = lines[start].partition("] ")[2].strip().removesuffix(" (pinned)")
        messages.append(_message(author, list(_content(lines[start + 1 : end]))))
    return messages


def _content(lines: list[str]) -> Iterator[str]:
    block = ""
    for line in map(str.strip, lines):
        if match := _BLOCK.fullmatch(line):
            block = match[1]
            yield "[forwarded]" if block == "Forwarded Message" else ""
        elif block == "Attachments" and line:
            yield _attachment(line)
        elif block == "Stickers" and line:
            yield tag("sticker", "sticker")
        elif block != "Reactions" and not (block and line.startswith("Originally sent: ")):
            yield "" if block == "Embed" and re.fullmatch(r"https?://\S+", line) else line


def _attachment(url: str) -> str:
    return tag("attachment", re.split(r"[/\\]", url.partition("?")[0])[-1] or "file")


def _message(author: str, lines: list[str]) -> Message:
    message = message_of(" ".join(author.split()) or UNKNOWN_AUTHOR, lines)
    return message._replace(text="") if _EVENT.fullmatch(message.text) else message


def parse_csv(lines: list[str]) -> list[Message] | None:
    """The messages under a header row with Author and Content, or None if there is no such row."""
    for start, line in enumerate(lines[:_MOST_TITLE_LINES], 1):
        for delimiter in ",;\t|":
            columns = [cell.strip(' "').lower() for cell in line.split(delimiter)]
            if "author" in columns and "content" in columns:
                return list(_csv_messages(lines, start, delimiter, columns))
    return None


def _csv_messages(lines: list[str], start: int, delimiter: str, columns: list[str]) -> Iterator[Message]:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    ended = (f"{line}\n" for line in lines[start:])
    reader = csv.reader(ended, delimiter=delimiter, skipinitialspace=True, strict=True)
    needed = max(columns.index("author"), columns.index("content")) + 1
    try:
        for cells in reader:
            if not "".join(cells).strip() or [cell.strip().lower() for cell in cells] == columns:
                continue
            if len(cells) < needed or "".join(cells[len(columns) :]).strip():
                raise csv.Error(f"{len(cells)} cells under {len(columns)} columns")
            row = dict(zip(columns, cells, strict=False))
            files = [_attachment(url) for url in row.get("attachments", "").split(",") if url.strip()]
            yield _message(row["author"], [*row["content"].split("\n"), *files])
    except csv.Error as error:
        raise InputError(f"line {start + reader.line_num} is not valid CSV ({error}).") from error
