"""Reading a chat file in whichever format it is. No message of an error quotes the chat."""

from __future__ import annotations

import re
from pathlib import Path

from ...module_utils._errors import InputError
from ...module_utils._files import read_json, read_text
from .exporter import parse_export
from .message import Message
from .paste import find_headers, parse_paste
from .plain import find_labels, parse_plain

MAX_BYTES = 100_000_000

_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_SAMPLE_LINES = 5000  # enough to tell the text formats apart


def read_chat(path: Path) -> list[Message]:
    """The messages, oldest first; at least one."""
    text = read_text(path, MAX_BYTES)
    export = read_json(path, MAX_BYTES) if _JSON_START.match(text) else None
    try:
        messages = [each for each in (parse_text(text) if export is None else parse_export(export)) if each.text]
    except InputError as error:
        raise InputError(f"{path} is not a chat: {error}") from error
    if not messages:
        raise InputError(f"{path} is empty: it holds no messages.")
    return messages


def parse_text(text: str) -> list[Message]:
    lines = text.split("\n")
    if _is_paste(lines[:_SAMPLE_LINES]):
        return parse_paste(lines, find_headers(lines))
    labels = find_labels(lines)
    if not labels and text.strip():
        raise InputError(
            "no line names an author. Give `Author: message` lines, text pasted from Discord with its "
            "`Name — time` headers, or DiscordChatExporter's JSON."
        )
    return parse_plain(lines, labels)


def _is_paste(lines: list[str]) -> bool:
    """Either format can hold lines that look like the other's, and a title can look like one header."""
    headers, labels = find_headers(lines), find_labels(lines)
    if len(headers) > len(labels):
        return True
    return bool(headers) and headers[0].start <= min(labels) and (len(headers) > 1 or len(labels) == 1)
