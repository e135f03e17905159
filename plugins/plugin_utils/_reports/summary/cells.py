"""The runs of one model with one prompt, and which gaps between such cells are more than noise."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

Run = Mapping[str, Any]

FLAGS = {"copies_chat": "copies the chat", "english_intro": "English intro", "may_be_cut_off": "may be cut off"}
# A few runs can agree by chance, so their spread is taken to be at least this.
_LEAST_FACTS_SPREAD = 0.5
_LEAST_LOG_SECONDS_SPREAD = 0.05


@dataclass
class Cell:
    model: str
    prompt: str
    runs: list[Run]

    @property
    def label(self) -> str:
        return f"{self.model} with {self.prompt}"

    @property
    def finished(self) -> list[Run]:
        return [run for run in self.runs if not run["error"]]

    @property
    def facts(self) -> list[int]:
        return [sum(run["facts"].values()) for run in self.finished]

    @property
    def mean_facts(self) -> float | None:
        return fmean(self.facts) if self.finished else None

    @property
    def invented(self) -> int:
        return sum(len(run["numbers_not_in_chat"]) for run in self.finished)

    @property
    def flags(self) -> dict[str, int]:
        return {label: count for key, label in FLAGS.items() if (count := sum(run[key] for run in self.finished))}

    def mean(self, key: str) -> float | None:
        return fmean(run[key] for run in self.finished) if self.finished else None


def cells_of(record: Mapping[str, Any]) -> list[Cell]:
    names = [(model, prompt["name"]) for model in record["models"] for prompt in record["prompts"]]
    return [Cell(*name, [run for run in record["runs"] if (run["model"], run["prompt"]) == name]) for name in names]


def verdicts(cells: Sequence[Cell], fact_count: int) -> list[str]:
    """Who leads in facts and in time, and whether that means anything."""
    done = [cell for cell in cells if cell.finished]
    if len(done) < 2:
        return []
    haste = {cell.label: [-math.log(max(run["total_s"], 0.001)) for run in cell.finished] for cell in done}
    time = _verdict("Quickest", haste, _LEAST_LOG_SECONDS_SPREAD)
    facts = {cell.label: cell.facts for cell in done}
    return [_verdict("Most facts", facts, _LEAST_FACTS_SPREAD), time] if fact_count else [time]


def _verdict(title: str, samples: Mapping[str, Sequence[float]], least_spread: float) -> str:
    """The best against each of the others, by a t-test at 95% on the spread pooled over all cells."""
    means = {label: fmean(values) for label, values in samples.items()}
    best, *others = sorted(means, key=lambda label: -means[label])
    freedom = sum(len(values) - 1 for values in samples.values())
    if not freedom:
        return f"{title}: {best}. With one run each, any gap may be within noise; raise summary_runs."
    squares = sum((value - means[label]) ** 2 for label, values in samples.items() for value in values)
    critical_t = 1.96 + 2.37 / freedom + 2.82 / freedom**2 + 2.56 / freedom**3  # Cornish-Fisher expansion
    noise = critical_t * max(math.sqrt(squares / freedom), least_spread)
    close = [
        label
        for label in others
        if means[best] - means[label] <= noise * math.sqrt(1 / len(samples[best]) + 1 / len(samples[label]))
    ]
    if not close:
        return f"{title}: {best}, by more than runs vary."
    return f"{title}: {best}, but the gap to {', '.join(close)} is within noise. Raise summary_runs to tell them apart."
