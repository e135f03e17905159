"""Candidate facts: the chat's lines that carry figures, times, days, money or links."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import TypedDict

from ...module_utils._text import excerpt
from .figures import find_numbers
from .prose import words

_LINK = re.compile(r"(?:https?://(?:www\.)?|www\.)([\w.-]*\w)\S*", re.IGNORECASE)
_MONEY = re.compile(r"[$€£¥₹]|\b(?:euros?|dollars?|pounds?|reais|eur|usd|gbp|brl)\b", re.IGNORECASE)
_DAY = re.compile(
    r"\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|tomorrow|tonight|weekend"
    r"|segunda|terça|quarta|quinta|sexta|s[áa]bado|domingo|amanhã|lunes|martes|miércoles|jueves|viernes|mañana"
    r"|(?:lun|mar|mercre|jeu|vendre|same)di|dimanche|demain|(?:lune|marte|mercole|giove|vener)dì|sabato|domenica|domani"
    r"|(?:mon|diens|donners|frei|sams|sonn)tag|mittwoch)\b",
    re.IGNORECASE,
)
_WORD = re.compile(r"[^\W\d_]{4,}")
_FILLERS = frozenset(
    words(
        "about after also attachment back been before could does from going have just know like link make maybe need "
        "only should some still than that their them then there they think this until were what when will with would "
        "your acho agora ainda aqui como depois então entre essa esse esta está este isso mais muito para pero porque "
        "quando também tenho vamos"
    ).split()
)
_MOST_DETAILS = 3


class FactEntry(TypedDict):
    name: str
    all: list[str]


def suggest_facts(messages: Sequence[str], most: int) -> list[FactEntry]:
    """Entries for a facts file, in the chat's order: those with the most details and, among equals, the newest."""
    lines = list(dict.fromkeys(unicodedata.normalize("NFKC", line) for text in messages for line in text.split("\n")))
    frequency = Counter(word for line in lines for word in set(_topic_words(line)))
    details = {line: found for line in lines if (found := _details(line))}
    chosen = set(sorted(details, key=lambda line: len(details[line]) + bool(_MONEY.search(line)))[-most:])
    facts: dict[str, list[str]] = {}
    for line in filter(chosen.__contains__, details):
        # A topic is a word that the chat comes back to; a long word says more than a short one.
        topic = max(_topic_words(line), key=lambda word: (frequency[word] > 1, len(word)), default="")
        name = excerpt(line, 100)
        facts[f"{name} ({len(facts) + 1})" if name in facts else name] = [*filter(None, [topic]), *details[line]]
    return [{"name": name, "all": patterns} for name, patterns in facts.items()]


def _topic_words(line: str) -> list[str]:
    found = _WORD.findall(_LINK.sub(" ", line).lower())
    return [word for word in found if word not in _FILLERS and not (_DAY.match(word) or _MONEY.match(word))]


def _details(line: str) -> list[str]:
    prose = _LINK.sub(" ", line)
    patterns = [
        *(_number_pattern(match[0]) for match in find_numbers(prose)),
        *(day.lower() for day in _DAY.findall(prose)),
        *(re.escape(site.lower()) for site in _LINK.findall(line)),
    ]
    return list(dict.fromkeys(patterns or map(re.escape, _MONEY.findall(prose))))[:_MOST_DETAILS]


def _number_pattern(written: str) -> str:
    """Matches 1,200 also as 1.200 or 1200, and 20:30 also as 20h30."""
    return re.sub(r"\D", lambda mark: "[:h.]" if mark[0] in ":h" else "[., ]?", written)
