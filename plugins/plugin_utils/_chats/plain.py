"""`Author: message` lines, with or without a time in front. Any other line continues the message before it."""

from __future__ import annotations

import re
from collections import Counter

from .message import UNKNOWN_AUTHOR, Message, message_of

_LABEL = re.compile(
    r"(?:\[[^\]\d]{0,20}\d[^\]]{2,40}\] ?|[\d/.,\- ]{0,12}\d:\d\d(?::\d\d)?(?:\s?[AaPp][Mm])? (?:- )?(?=[^\W\d]))?"
    r"([^\s:：][^:：]{0,39})(:\s|：|:(?![/\\]))"
)
_NO_NAME = re.compile(r"^(?:[-*•>#]|\d+[.)]) |^[\d\s/.,-]+$|[,;!?] \w|^\[|[,;\t].*[,;\t]")
_MOST_WORDS = 5

Labels = dict[int, re.Match[str]]  # by the line's position


def find_labels(lines: list[str]) -> Labels:
    """The lines that start a message."""
    matches = {position: match for position, line in enumerate(lines) if (match := _LABEL.match(line))}
    # A colon with no space after it (14:30, a:b) or with nothing after it counts only behind a known author.
    clear = Counter(match[1] for match in matches.values() if match[2] != ":")
    authors = {name for name, count in clear.items() if _is_name(name.strip(), count)}
    return {position: match for position, match in matches.items() if match[1] in authors and not _is_time(match)}


def parse_plain(lines: list[str], labels: Labels) -> list[Message]:
    starts = [*labels, len(lines)]
    messages = [message_of(UNKNOWN_AUTHOR, lines[: starts[0]])]
    for (start, label), end in zip(labels.items(), starts[1:], strict=True):
        author, first = label[1].rstrip(), lines[start][label.end() :]
        if end == start + 1:  # most are, and a large chat has a million
            messages.append(Message(author, first.strip()))
        else:
            messages.append(message_of(author, [first, *lines[start + 1 : end]]))
    return messages


def _is_time(label: re.Match[str]) -> bool:
    return label[2] == ":" and label[1][-1].isdigit() and label.string[label.end() :][:1].isdigit()


def _is_name(name: str, count: int) -> bool:
    """Several words that come only once are the start of a sentence, unless they are written as names are."""
    words = name.split()
    if _NO_NAME.search(name) or len(words) > _MOST_WORDS:
        return False
    return len(words) <= 2 or count > 1 or not (words[0][0].islower() or words[-1][0].islower())
