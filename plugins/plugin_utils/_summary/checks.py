"""What can be told of a summary without knowing the facts."""

from __future__ import annotations

import re

from ...module_utils._libraries import library
from ...module_utils._types.reply import STOP
from ...module_utils._types.summary import SummaryFlags
from .prose import bullets, words

with library("regex"):
    import regex

HUGE_BULLET = 600  # characters
_PIECE = 30  # a stretch this long is not in the chat by chance
_COPIED_AT_LEAST = 120

_INTRO = re.compile(
    r"\W*(?:here(?:['\u2019]s| is| are)|below (?:is|are)|(?:sure|certainly|of course|okay|absolutely)[,.!]"
    r"|(?:this|the following) is (?:an?|the) (?:\w+ )?(?:summary|overview))",
    re.IGNORECASE,
)
_FINISHED = r"""(?r)[\p{Sentence_Terminal}…\p{Extended_Pictographic}][\s*_`"'\p{Pe}\p{Pf}\p{Sk}\p{M}]*\Z"""


def flag_summary(summary: str, end: str, chat: str) -> SummaryFlags:
    """`end` is how the reply ended; `chat` is what the model was given."""
    return SummaryFlags(
        copies_chat=_copies(summary, chat),
        english_intro=bool(_INTRO.match(summary)),
        may_be_cut_off=end != STOP or not regex.match(_FINISHED, summary),
    )


def _copies(summary: str, chat: str) -> bool:
    """One huge bullet, or mostly the chat's own words in the chat's order."""
    items, source = bullets(summary), words(chat)
    if any(len(item) > HUGE_BULLET for item in items):
        return True
    pieces = [text[start : start + _PIECE] for text in map(words, items) for start in range(0, len(text), _PIECE)]
    copied = sum(len(piece) for piece in pieces if piece in source)
    return copied > 0.6 * sum(map(len, pieces)) and copied >= min(_COPIED_AT_LEAST, 0.8 * len(source))
