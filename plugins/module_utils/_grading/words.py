"""Finding whole words and phrases in a text."""

from __future__ import annotations

import re

from .cleaning import plain_characters, undressed
from .statements import FUNCTION_WORDS, STATEMENT_CHARS

_WRAPPING = " \t\n'*_"
_ARTICLE = re.compile(r"^(?:the|an?) (?=\w)", re.IGNORECASE)
_SPACED = "0-9A-Za-zÀ-ɏͰ-ԯ"  # the letters of scripts that put spaces between words
_REPLY_WORDS = ("yes", "no", "true", "false")


def normalized(text: str) -> str:
    """A short text without the differences that do not count: case, spacing, markup and end punctuation."""
    return bare(text).casefold()


def bare(text: str) -> str:
    plain = " ".join(undressed(text[: 4 * STATEMENT_CHARS]).replace("**", "").split())
    return plain.lstrip(_WRAPPING).rstrip(_WRAPPING + ".!,;:。") or text.strip()


def has_phrase(text: str, phrase: str) -> bool:
    """Whether the text has the phrase as whole words, in any case."""
    return bool(re.search(_whole(phrase.casefold()), text.casefold()))


def answer_pattern(answer: str) -> str:
    """Matches an answer in undressed text. One that is also an everyday word counts only where it ends a clause."""
    phrase = _ARTICLE.sub("", bare(answer))
    if phrase.lower() in FUNCTION_WORDS or phrase.lower() in _REPLY_WORDS:
        opening = r"|(?<![^\n*]" + "." * len(phrase) + r")(?= (?:it|he|she|they|there|you|we|i|the|that)\b)"
        return rf"{_whole(phrase)}(?:(?!'| (?!because|since|or\b|and\b)\w){opening})"
    return ("(?<!\\w')" if len(phrase) == 1 else "") + _whole(phrase)


def _whole(phrase: str) -> str:
    phrase = " ".join(phrase.split()) or plain_characters(phrase)
    before = rf"(?<![{_SPACED}])(?<!\d[.,:])" if re.match(f"[{_SPACED}]", phrase) else ""
    after = rf"(?![{_SPACED}])" if re.match(f"[{_SPACED}]", phrase[-1]) else ""
    return before + re.escape(phrase).replace("\\ ", r"\s+") + after + (r"(?![.,:]\d)" if phrase[-1].isdigit() else "")
