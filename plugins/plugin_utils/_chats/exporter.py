"""DiscordChatExporter's JSON."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ...module_utils._errors import InputError
from .message import UNKNOWN_AUTHOR, Message, message_of, tag

# The exporter makes up their content; nobody wrote it.
_SYSTEM_TYPES = (
    *("RecipientAdd", "RecipientRemove", "Call", "ChannelNameChange", "ChannelIconChange"),
    *("ChannelPinnedMessage", "GuildMemberJoin", "ThreadCreated"),
)


def parse_export(export: Any) -> list[Message]:
    entries = export.get("messages") if isinstance(export, dict) else None
    if not isinstance(entries, list):
        raise InputError('it is JSON, but has no list of "messages" as DiscordChatExporter writes it.')
    authors: dict[str, str] = {}  # by message id
    messages = []
    for position, entry in enumerate(entries, 1):
        try:
            author = authors[entry.get("id") or ""] = _author(entry.get("author") or {})
            if entry.get("type") not in _SYSTEM_TYPES:
                messages.append(message_of(author, [*_reply_tag(entry, authors), *_content(entry)]))
        except (AttributeError, TypeError) as error:
            raise InputError(f"message {position} is not in DiscordChatExporter's form.") from error
    return messages


def _author(author: Mapping[str, Any]) -> str:
    return " ".join((author.get("nickname") or author.get("name") or UNKNOWN_AUTHOR).split())


def _reply_tag(entry: Mapping[str, Any], authors: Mapping[str, str]) -> list[str]:
    parent = (entry.get("reference") or {}).get("messageId")
    if not parent or entry.get("forwardedMessage"):
        return []
    return [tag("reply to", authors.get(parent, "an earlier message"))]


def _content(entry: Mapping[str, Any]) -> Iterator[str]:
    yield from (entry.get("content") or "").split("\n")
    for attachment in entry.get("attachments") or ():
        yield tag("attachment", attachment.get("fileName") or "file")
    for embed in entry.get("embeds") or ():
        if title := embed.get("title"):
            yield tag("link" if embed.get("url") else "embed", title)
        if not embed.get("url"):  # not a preview: a bot's own words
            yield from (embed.get("description") or "").split("\n")
            yield from (
                tag(field.get("name") or "field", field.get("value") or "") for field in embed.get("fields") or ()
            )
    for sticker in entry.get("stickers") or ():
        yield tag("sticker", sticker.get("name") or "sticker")
    if forwarded := entry.get("forwardedMessage"):
        yield "[forwarded]"
        yield from _content(forwarded)
