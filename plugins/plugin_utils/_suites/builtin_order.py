"""The order of a built-in suite: a model that answers only its first blocks has met a fair sample."""

from __future__ import annotations

import zlib
from collections import Counter
from collections.abc import Sequence

from .generated import Entry

BLOCK = 8
_TOKENS_PER_STEP = 20  # that are worth a step of 1 away from the wanted difficulty


def balanced(tasks: Sequence[Entry], kinds: Sequence[str]) -> list[Entry]:
    """Blocks with one task from each eighth of the difficulties, and about the whole's share of each kind.

    Within a block, tasks stand in the order of `kinds` or its reverse, so that neighbours share their wording.
    """
    ranked = sorted(tasks, key=lambda task: (_difficulty(task), zlib.crc32(task["id"].encode())))
    size = len(tasks) // BLOCK
    bands = [ranked[start : start + size] for start in range(0, len(tasks), size)]
    means = [sum(map(_difficulty, band)) / len(band) for band in bands]
    totals = Counter(task["kind"] for task in tasks)
    owed: Counter[str] = Counter()  # how far each kind lags its share, times `size` to stay in integers
    excess = 0.0  # of difficulty so far
    ordered: list[Entry] = []
    for number in range(size):
        owed.update(totals)
        block = []
        # The bands with the fewest kinds go first, and leave the others room to even out the mix.
        for band, mean in sorted(zip(bands, means, strict=True), key=lambda pair: len({t["kind"] for t in pair[0]})):
            task = _next_of(band, owed, mean - excess)
            band.remove(task)
            block.append(task)
            owed[task["kind"]] -= size
            excess += _difficulty(task) - mean
        ordered += sorted(block, key=lambda task: kinds.index(task["kind"]), reverse=number % 2 == 1)
    return ordered


def _next_of(band: list[Entry], owed: Counter[str], wanted: float) -> Entry:
    """Of the kind that lags most, a task near the wanted difficulty, and a cheap one first: most models stop early."""
    return min(
        band, key=lambda task: (-owed[task["kind"]], abs(_difficulty(task) - wanted) + _cost(task) / _TOKENS_PER_STEP)
    )


def _cost(task: Entry) -> float:
    """In tokens of a reply. One of a prompt, some four characters, takes about half as long."""
    return task.get("usual_tokens", 0) + sum(len(task.get(key, "")) for key in ("prompt", "code", "passage")) / 8


def _difficulty(task: Entry) -> float:
    return task.get("difficulty", 0.0)
