"""What a good summary has to say, as patterns that one bullet must match."""

from __future__ import annotations

import math
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...module_utils._errors import InputError
from ...module_utils._files import read_json
from ...module_utils._libraries import library
from ...module_utils._text import excerpt

with library("regex"):
    import regex

MAX_BYTES = 1_000_000
MATCH_SECONDS = 0.1
_LONGEST_PATTERN = 2000
_MOST_REPEATS = 100_000  # compiling writes counted repeats out, and has no timeout


@dataclass(frozen=True)
class Fact:
    name: str
    patterns: tuple[regex.Pattern[str], ...]

    def is_in(self, bullets: list[str]) -> bool:
        """Raises TimeoutError when a pattern is too slow."""
        texts = (unicodedata.normalize("NFKC", bullet) for bullet in bullets)
        return any(all(pattern.search(text, timeout=MATCH_SECONDS) for pattern in self.patterns) for text in texts)


def load_facts(path: Path) -> list[Fact]:
    entries = read_json(path, MAX_BYTES)
    if not isinstance(entries, list):
        raise InputError(f'{path} must be a list of facts such as {{"name": "Dinner", "all": ["dinner", "friday"]}}.')
    facts: dict[str, Fact] = {}
    for position, entry in enumerate(entries, 1):
        name = entry.get("name") if isinstance(entry, dict) else None
        if not (isinstance(name, str) and name.strip()):
            raise InputError(f'{path}: fact {position} needs a "name".')
        where = f'{path}: the fact "{excerpt(name, 80)}"'
        if name in facts:
            raise InputError(f"{where} is there twice.")
        if not (isinstance(entry.get("all"), list) and entry["all"]):
            raise InputError(f'{where} needs "all", a list of one or more patterns.')
        patterns = (_compile(text, f"{where}, pattern {number},") for number, text in enumerate(entry["all"], 1))
        facts[name] = Fact(name, tuple(patterns))
    return list(facts.values())


def _compile(pattern: Any, where: str) -> regex.Pattern[str]:
    if not (isinstance(pattern, str) and pattern.strip()):
        raise InputError(f"{where} must be text in quotes, and not empty.")
    if "\b" in pattern:
        raise InputError(rf"{where} holds a backspace. In JSON, a word boundary is written \\b.")
    repeats = (int(count) or 1 for count in re.findall(r"\{(\d+)", pattern))
    if len(pattern) > _LONGEST_PATTERN or math.prod(repeats) > _MOST_REPEATS:
        raise InputError(f"{where} is too long, or repeats too often.")
    try:
        return regex.compile(_normalized(pattern), regex.IGNORECASE | regex.FULLCASE)
    except (regex.error, ValueError, OverflowError, RecursionError) as error:
        raise InputError(f"{where} is not a regular expression: {excerpt(str(error))}.") from error


def _normalized(pattern: str) -> str:
    """In the bullets' Unicode form, without turning a character such as a wide bracket into an operator."""
    composed = unicodedata.normalize("NFC", pattern)
    return re.sub(r"[^\x00-\x7f]+", lambda run: regex.escape(unicodedata.normalize("NFKC", run[0])), composed)
