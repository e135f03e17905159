"""What every model is asked: the tasks, the passes through them, and each pass's sampling."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import cast

from .._engine.model_run import Answer, ModelRun
from .._engine.store import fingerprint
from .._types.codec import encode
from .._types.evaluation import Sampling
from .._types.reply import Options
from .._types.settings import EvaluateSettings
from .._types.task import Task

REPEAT_TEMPERATURE = 0.7  # greedy repeats would be copies of one sample


class Plan:
    def __init__(self, tasks: Sequence[Task], settings: EvaluateSettings) -> None:
        self.tasks = tasks
        count, temperature = settings.benchmark_runs, settings.evaluate_temperature
        self.passes = [
            Sampling(
                run=number,
                counted=number > 1 or count == 1,  # the first of several is warm-up
                temperature=(REPEAT_TEMPERATURE if count > 1 else 0) if temperature is None else temperature,
                seed=settings.evaluate_seed + number - 1,
                top_p=settings.evaluate_top_p,
                top_k=settings.evaluate_top_k,
                repeat_penalty=settings.evaluate_repeat_penalty,
            )
            for number in range(1, count + 1)
        ]
        self.counted = [each for each in self.passes if each.counted]
        limits = [count, settings.benchmark_num_predict, settings.benchmark_think]
        # Equal for evaluations that ask the same.
        self.fingerprint = fingerprint([task.prompt for task in tasks], options(self.passes[0]), limits)

    def answered(self, run: ModelRun, passes: Sequence[Sampling]) -> Iterator[tuple[Sampling, Answer]]:
        """The model's answers in these passes, in order."""
        keys = ((each, (task.id, each.seed)) for each in passes for task in self.tasks)
        return ((each, run.answers[key]) for each, key in keys if key in run.answers)


def options(sampling: Sampling) -> Options:
    given = encode(sampling).items()
    return cast(Options, {key: value for key, value in given if key in Options.__annotations__ and value is not None})
