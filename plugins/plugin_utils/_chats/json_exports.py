"""Exports in JSON: which program wrote one, and Telegram's and Messenger's."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ...module_utils._errors import InputError
from ...module_utils._types.codec import Json
from .exporter import DiscordReader
from .message import UNKNOWN_AUTHOR, Message, message_of, tag

# A key, of the export or of its first entry, that tells a format which is not read.
_OTHERS = {
    "ts": "Slack's export",
    "creator": "Google Chat's export",
    "conversations": "Skype's or Hangouts' export",
    "mapping": "ChatGPT's export",
    "chats": "Telegram's export of a whole account (export one chat)",
    "Contents": "Discord's data package, which holds only your own messages",
    "origin_server_ts": "a Matrix export",
}
_MESSENGER_FILES = ("photos", "videos", "audio_files", "files", "gifs", "media")


def parse_json(export: Any) -> list[Message]:
    entries = export.get("messages") if isinstance(export, dict) else None
    listed = entries if isinstance(entries, list) else export if isinstance(export, list) else [export]
    keys = {key for entry in listed[:100] if isinstance(entry, dict) for key in entry}
    if other := next((name for key, name in _OTHERS.items() if key in keys), None):
        raise InputError(f"it looks like {other}.")
    if not isinstance(entries, list):
        raise InputError('it is JSON, but has no list of "messages".')
    read: Callable[[Json], Message]
    if keys & {"sender_name", "senderName"}:
        name, read = "Messenger", _messenger
    elif keys & {"from_id", "actor_id"} or {"from", "text", "date"} <= keys:
        name, read = "Telegram", _telegram
    else:
        name, read = "DiscordChatExporter", DiscordReader().message
    messages = []
    for position, entry in enumerate(entries, 1):
        try:
            sent = float(entry.get("timestamp_ms") or entry["timestamp"]) if read is _messenger else position
            messages.append((sent, read(entry)))
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise InputError(f"message {position} is not in {name}'s form.") from error
    if messages and messages[0][0] >= messages[-1][0]:  # Messenger lists the newest first
        messages.reverse()
    return [message for __, message in sorted(messages, key=lambda pair: pair[0])]


def _telegram(entry: Json) -> Message:
    if entry.get("type") == "service":
        return Message(UNKNOWN_AUTHOR, "")
    text = "".join(part if isinstance(part, str) else part["text"] for part in _parts(entry["text"]))
    lines = ["[forwarded]"] * ("forwarded_from" in entry) + text.split("\n")
    if entry.keys() & {"photo", "file"}:
        lines.append(tag("attachment", entry.get("file_name") or entry.get("media_type") or "photo"))
    if poll := entry.get("poll"):
        lines.append(tag("poll", poll["question"]))
    return message_of(" ".join((entry["from"] or "Deleted account").split()), lines)


def _parts(text: Any) -> list[Any]:
    return text if isinstance(text, list) else [text]


def _messenger(entry: Json) -> Message:
    """Instagram's export has the same form."""
    is_event = entry.get("type") in ("Call", "Subscribe", "Unsubscribe") or "call_duration" in entry
    lines = _unescaped(entry.get("content") or entry.get("text") or "").split("\n")
    lines += [
        tag("attachment", file["uri"].rpartition("/")[2]) for key in _MESSENGER_FILES for file in entry.get(key, ())
    ]
    author = _unescaped(entry.get("sender_name") or entry.get("senderName") or UNKNOWN_AUTHOR)
    return message_of(" ".join(author.split()), [] if is_event else lines)


def _unescaped(text: str) -> str:
    """Facebook's export escapes each byte of UTF-8 as if it were a character; the app's own export does not."""
    try:
        return text.encode("latin-1").decode()
    except UnicodeError:
        return text
