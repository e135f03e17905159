"""The runs of one model with one prompt."""

from __future__ import annotations

from dataclasses import dataclass
from statistics import fmean

from ....module_utils._types.summary import Prompt, SummaryFigures, SummaryRecord, SummaryResult

FLAGS = {"copies_chat": "copies the chat", "english_intro": "English intro", "may_be_cut_off": "may be cut off"}


@dataclass
class Pair:
    model: str
    prompt: Prompt
    runs: list[SummaryResult]

    @property
    def label(self) -> str:
        return f"{self.model} with {self.prompt.name}"

    @property
    def finished(self) -> list[SummaryResult]:
        return [run for run in self.runs if run.figures]

    @property
    def figures(self) -> list[SummaryFigures]:
        return [run.figures for run in self.runs if run.figures]

    @property
    def facts(self) -> list[int]:
        return [sum(run.facts.values()) for run in self.finished]

    @property
    def mean_facts(self) -> float | None:
        return fmean(self.facts) if self.finished else None

    @property
    def invented(self) -> int:
        return sum(len(run.numbers_not_in_chat) for run in self.finished)

    @property
    def scores(self) -> list[int]:
        """For each run, the facts that it states less the numbers that it invents."""
        return [sum(run.facts.values()) - len(run.numbers_not_in_chat) for run in self.finished]

    @property
    def flags(self) -> dict[str, int]:
        counts = {label: sum(getattr(each.flags, key) for each in self.figures) for key, label in FLAGS.items()}
        return {label: count for label, count in counts.items() if count}

    @property
    def total_s(self) -> float | None:
        return fmean(each.total_s for each in self.figures) if self.finished else None

    @property
    def place(self) -> str:
        """Where it ran, to follow a time."""
        places = sorted({each.ran_on for each in self.figures if each.ran_on})
        return f" on {' and '.join(places)}" if places else ""

    @property
    def first_text_s(self) -> float | None:
        return fmean(each.first_text_s for each in self.figures) if self.finished else None


def pairs_of(record: SummaryRecord) -> list[Pair]:
    return [
        Pair(model, prompt, [run for run in record.runs if (run.model, run.prompt) == (model, prompt.name)])
        for model in record.models
        for prompt in record.prompts
    ]
