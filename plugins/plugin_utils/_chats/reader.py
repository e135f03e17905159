"""Reading a chat file in whichever format it is. No message of an error quotes the chat."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path

from ...module_utils._errors import InputError
from ...module_utils._files import read_json, read_text
from . import exporter_text, whatsapp
from .json_exports import parse_json
from .message import Message
from .others import other_chat, other_document
from .paste import find_headers, parse_paste
from .plain import find_labels, parse_plain

MAX_BYTES = 100_000_000

_FORMATS = (
    "Give `Author: message` lines, text pasted from Discord with its `Name — time` headers, DiscordChatExporter's "
    "JSON, CSV or text, WhatsApp's text, or Telegram's or Messenger's JSON."
)
_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_SAMPLE_LINES = 5000  # enough to tell the text formats apart

# For each format with stamps: where its messages start, and its parser.
_STAMPED: tuple[tuple[Callable[[list[str]], list[int]], Callable[[list[str]], list[Message]]], ...] = (
    (whatsapp.find_messages, whatsapp.parse_whatsapp),
    (exporter_text.find_messages, exporter_text.parse_text_export),
    (lambda lines: [header.start for header in find_headers(lines)], parse_paste),
)


def read_chat(path: Path) -> list[Message]:
    """The messages, oldest first; at least one."""
    if path.suffix.lower() == ".zip":
        raise InputError(f"{path} is an archive. Unpack it, and give the chat's own file, such as _chat.txt.")
    text = read_text(path, MAX_BYTES)
    export = read_json(path, MAX_BYTES) if _JSON_START.match(text) else None
    try:
        messages = [each for each in (parse_text(text) if export is None else parse_json(export)) if each.text]
    except InputError as error:
        raise InputError(f"{path} cannot be read as a chat: {error} {_FORMATS}") from error
    if not messages:
        raise InputError(f"{path} is empty: it holds no messages.")
    return messages


def parse_text(text: str) -> list[Message]:
    lines = exporter_text.without_frame(text).split("\n")
    if (messages := exporter_text.parse_csv(lines)) is not None:
        return messages
    if other := other_document(text):
        raise InputError(f"it looks like {other}.")
    sample = lines[:_SAMPLE_LINES]
    labelled = list(find_labels(sample))
    found = [(starts, parse) for find, parse in _STAMPED if (starts := find(sample))]
    # A message can hold lines of any other format, and a title can look like one header.
    for starts, parse in sorted(found, key=lambda each: each[0][0] if len(each[0]) > 1 else len(sample)):
        if _prevails(starts, labelled, sample):
            return parse(lines)
    if other := other_chat(sample, labelled):
        raise InputError(f"it looks like {other}.")
    labels = find_labels(lines)
    if not labels and any(map(str.strip, lines)):
        raise InputError("no line names an author.")
    if labels and sum(bool(line.strip()) for line in lines[: min(labels)]) > len(labels):
        raise InputError("most of it stands before the first line that names an author.")
    return parse_plain(lines, labels)


def _prevails(starts: list[int], labelled: list[int], lines: list[str]) -> bool:
    """Whether a format's messages explain a text better than `Author:` lines, or a format that is not read."""
    before = [line for line in lines[: starts[0]] if line.strip() and not whatsapp.is_stamped(line)]
    if len(before) >= len(starts) and other_chat(before, []):
        return False
    others = sorted(set(labelled).difference(starts))
    is_no_title = len(starts) > 1 or len(others) == 1 or whatsapp.is_stamped(lines[starts[0]])
    return len(starts) > len(others) or (starts[0] < others[0] and is_no_title)
