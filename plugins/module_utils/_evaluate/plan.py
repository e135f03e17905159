"""What every model is asked: the tasks, the runs, and each run's sampling."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .._engine.examiner import Answer
from .._engine.store import fingerprint
from .._types.task import Task

REPEAT_TEMPERATURE = 0.7  # greedy repeats would be copies of one sample


@dataclass(frozen=True)
class Plan:
    tasks: Sequence[Task]
    settings: Mapping[str, Any]

    @property
    def runs(self) -> range:
        return range(1, self.settings["benchmark_runs"] + 1)

    @property
    def counted_runs(self) -> range:
        """All but the warm-up."""
        return self.runs[1:] or self.runs

    def sampling(self, run: int) -> dict[str, Any]:
        """By Ollama's names. What is not set is left to the server."""
        names = ("temperature", "top_p", "top_k", "repeat_penalty")
        given = {name: value for name in names if (value := self.settings[f"evaluate_{name}"]) is not None}
        return {"temperature": REPEAT_TEMPERATURE if len(self.runs) > 1 else 0, **given, "seed": self._seed(run)}

    def answered(self, answers: Mapping[tuple[str, int], Answer], runs: range) -> Iterator[tuple[int, Answer]]:
        """The answers that these runs have, in order, each with its run."""
        keys = ((run, (task.id, self._seed(run))) for run in runs for task in self.tasks)
        return ((run, answers[key]) for run, key in keys if key in answers)

    def fingerprint(self) -> str:
        """Equal for evaluations that ask the same."""
        limits = [self.settings[name] for name in ("benchmark_runs", "benchmark_num_predict", "benchmark_think")]
        return fingerprint([task.prompt for task in self.tasks], self.sampling(1), limits)

    def _seed(self, run: int) -> int:
        return self.settings["evaluate_seed"] + run - 1
