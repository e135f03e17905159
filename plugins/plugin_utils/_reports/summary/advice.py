"""Which model to use with which prompt, if any, and whether its lead is more than noise."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import NamedTuple

from ..text import number, plural
from .pairs import FLAGS, Pair

# A few runs can agree by chance, so their spread is taken to be at least this.
_LEAST_SCORE_SPREAD = 0.5
_LEAST_LOG_SECONDS_SPREAD = 0.05
_MOST_NAMED = 3


class Advice(NamedTuple):
    pair: Pair | None
    headline: str
    details: list[str]


def advise(pairs: Sequence[Pair], fact_count: int) -> Advice:
    done = sorted((pair for pair in pairs if pair.finished), key=_rank)
    if not done:
        return Advice(None, "There is nothing to recommend: no summary was finished.", [])
    usable = [pair for pair in done if not _fault(pair, fact_count)]
    if not usable:
        faults = [f"{pair.label} {_fault(pair, fact_count)}." for pair in done]
        rest = [f"Nor will {plural(len(faults) - _MOST_NAMED, 'other pair')}."] if faults[_MOST_NAMED:] else []
        return Advice(None, "None of these will do.", [*faults[:_MOST_NAMED], *rest])
    best = usable[0]
    details = [f"It {_figures(best, fact_count)}.", *_caveats(best, fact_count)]
    if len(done) > 1:
        details.append(_against(best, (usable[1:] or [p for p in done if p is not best])[0], done, fact_count))
    quickest = min(usable, key=lambda pair: pair.total_s or 0)
    if _is_ahead(quickest, best, done, _haste, _LEAST_LOG_SECONDS_SPREAD) and quickest is not usable[1]:
        details.append(f"Quickest is {quickest.label}, which {_figures(quickest, fact_count)}.")
    return Advice(best, f'Use {best.model} with the prompt "{best.prompt.name}".', details)


def _rank(pair: Pair) -> tuple[float, ...]:
    runs = len(pair.finished)
    failed = len(pair.runs) - runs
    return -fmean(pair.scores), pair.invented / runs, failed, sum(pair.flags.values()) / runs, pair.total_s or 0


def _fault(pair: Pair, fact_count: int) -> str:
    """Why it will not do."""
    if 2 * pair.flags.get(FLAGS["copies_chat"], 0) >= len(pair.finished):
        return "copies the chat"
    if not fact_count:
        if any(run.text == "" for run in pair.finished) or any(each.tokens in (0, 1) for each in pair.figures):
            return "gives empty summaries"
        return "invents numbers" if pair.invented else ""
    if not pair.mean_facts:
        return "states none of the facts"
    return "invents at least as many numbers as it states facts" if fmean(pair.scores) <= 0 else ""


def _figures(pair: Pair, fact_count: int) -> str:
    facts = f"states {round(fmean(pair.facts), 1):g} of {plural(fact_count, 'fact')}, " if fact_count else ""
    invented = f"{plural(pair.invented, 'number')} in {plural(len(pair.finished), 'run')}"
    return f"{facts}invents {invented if pair.invented else 'no number'} and takes {number(pair.total_s)} s{pair.place}"


def _caveats(pair: Pair, fact_count: int) -> list[str]:
    caveats = [f'It is flagged "{label}" in {n} of {len(pair.finished)} runs.' for label, n in pair.flags.items()]
    if failed := len(pair.runs) - len(pair.finished):
        caveats.append(f"{failed} of its {len(pair.runs)} runs could not be measured.")
    if not fact_count:
        caveats.append("Without summary_facts, nothing checks what a summary leaves out: read it before you decide.")
    elif 2 * fmean(pair.facts) < fact_count:
        caveats.append("It misses most of the facts, so try a larger model or another prompt too.")
    return caveats


def _against(best: Pair, second: Pair, pairs: Sequence[Pair], fact_count: int) -> str:
    if fault := _fault(second, fact_count):
        return f"No other pair will do: the next, {second.label}, {fault}."
    runner_up = f"The runner-up, {second.label}, {_figures(second, fact_count)}."
    if fmean(best.scores) == fmean(second.scores):
        return f"{runner_up} The two score the same."
    if _is_ahead(best, second, pairs, lambda pair: pair.scores, _LEAST_SCORE_SPREAD):
        return f"{runner_up} That gap is more than runs vary."
    return f"{runner_up} That gap is within noise; raise summary_runs to tell them apart."


def _haste(pair: Pair) -> list[float]:
    return [-math.log(max(each.total_s, 0.001)) for each in pair.figures]


def _is_ahead(
    one: Pair, other: Pair, pairs: Sequence[Pair], samples: Callable[[Pair], Sequence[float]], least_spread: float
) -> bool:
    """By a t-test at 95%, on the spread pooled over all pairs."""
    freedom = sum(len(pair.finished) - 1 for pair in pairs)
    if not freedom:
        return False
    squares = sum((value - fmean(samples(pair))) ** 2 for pair in pairs for value in samples(pair))
    critical_t = 1.96 + 2.37 / freedom + 2.82 / freedom**2 + 2.56 / freedom**3  # Cornish-Fisher expansion
    noise = critical_t * max(math.sqrt(squares / freedom), least_spread)
    gap = fmean(samples(one)) - fmean(samples(other))
    return gap > noise * math.sqrt(1 / len(one.finished) + 1 / len(other.finished))
