"""DiscordChatExporter's JSON."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from ...module_utils._types.codec import Json
from .message import UNKNOWN_AUTHOR, Message, message_of, tag

# The exporter makes up their content; nobody wrote it.
_SYSTEM_TYPES = (
    *("RecipientAdd", "RecipientRemove", "Call", "ChannelNameChange", "ChannelIconChange"),
    *("ChannelPinnedMessage", "GuildMemberJoin", "ThreadCreated"),
)


class DiscordReader:
    """Reads entries in order, since a reply holds only the id of the message that it answers."""

    def __init__(self) -> None:
        self._authors: dict[str, str] = {}  # by message id

    def message(self, entry: Json) -> Message:
        author = " ".join((entry["author"].get("nickname") or entry["author"]["name"] or UNKNOWN_AUTHOR).split())
        self._authors[entry.get("id") or ""] = author
        is_event = entry.get("type") in _SYSTEM_TYPES
        return message_of(author, [] if is_event else [*_reply_tag(entry, self._authors), *_content(entry)])


def _reply_tag(entry: Json, authors: Mapping[str, str]) -> list[str]:
    parent = (entry.get("reference") or {}).get("messageId")
    if not parent or entry.get("forwardedMessage"):
        return []
    return [tag("reply to", authors.get(parent, "an earlier message"))]


def _content(entry: Json) -> Iterator[str]:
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
