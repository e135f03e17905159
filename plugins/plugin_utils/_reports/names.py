"""Short forms of long names, for charts. No two are alike, and each keeps its end, where the quantization stands."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

from .text import one_line

_WORD = re.compile(".*/|[^-:]*[-:]+|[^-:]+")  # registry and owner count as one


def short_names(names: Iterable[str], length: int) -> dict[str, str]:
    """By name. A short form is longer than `length` only where that is needed to tell it from another."""
    words = {name: _WORD.findall(one_line(name)) for name in names}
    uses = Counter(word for own in words.values() for word in set(own))
    short = {name: _shorten(own, uses, length) for name, own in words.items()}
    for longer in range(length, max((len("".join(own)) for own in words.values()), default=0) + 4, 4):
        counts = Counter(short.values())
        short.update({name: _shorten(words[name], uses, longer) for name, text in short.items() if counts[text] > 1})
    return short


def cut_middle(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length // 2]}…{text[len(text) - (length - 1) // 2 :]}"


def _shorten(words: list[str], uses: Counter[str], length: int) -> str:
    """After the last word come those that the fewest other names have, and the registry and owner least of all."""

    def spell(kept: set[int]) -> str:
        return re.sub("[-/:]?…+", "…", "".join(word if at in kept else "…" for at, word in enumerate(words)))

    if len("".join(words)) <= length:
        return "".join(words)
    kept = {len(words) - 1}
    for at in sorted(range(len(words)), key=lambda at: (words[at].endswith("/"), uses[words[at]])):
        if len(spell(kept | {at})) <= length:
            kept.add(at)
    return cut_middle(spell(kept), length)
