"""One model in the slot benchmark: what it still has to do, and its measurement so far."""

from __future__ import annotations

import statistics
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Union

from .._engine.crew import Lane
from .._engine.examiner import Sheet
from .._engine.probes import SAMPLING
from .._grading.form import FORM_TASKS
from .._types.task import CATEGORIES, CUT_OFF, NOT_MEASURED, PASSED, Task, Verdict
from .forecast import FAIL, OPEN, PASS
from .timing import GREETING, Timing

# Steps other than tasks.
LATENCY = "latency"  # in `verified`, the speed screen comes with it
TOP_UP = "top up"
Step = Union[Task, str]

_USUAL_TOKENS = {"form": 270, "code": 70, TOP_UP: 1}
_OTHER_TOKENS = 40


class Contender:
    def __init__(self, sheet: Sheet, lanes: Sequence[Lane], checked: Mapping[str, Sequence[Task]]) -> None:
        self.sheet = sheet
        self.timing = Timing(sheet)
        self.lanes = lanes  # those that can run it
        self.checked = checked  # by category, in the order in which every model answers them
        self.steps: deque[Step] = deque()
        self.planned: set[str] = set()  # ids of the tasks that are answered or among the steps
        self.working: set[Lane] = set()
        self.timed = False  # its latency step is over
        self.screened_out = False
        self.announced = False
        self.pardons = 0
        self.guessed_speed = 1.0  # until it is measured

    @property
    def name(self) -> str:
        return self.sheet.name

    @property
    def is_out(self) -> bool:
        return self.screened_out or bool(self.sheet.problem)

    @property
    def is_at_rest(self) -> bool:
        """Whether all that was planned is answered and graded."""
        return not (self.steps or self.working) and self.sheet.await_verdicts(0)

    def unplanned(self, category: str) -> list[Task]:
        return [task for task in self.checked[category] if task.id not in self.planned]

    def planned_count(self, category: str) -> int:
        return len(self.checked[category]) - len(self.unplanned(category))

    def plan(self, steps: Sequence[Step]) -> None:
        """Add the steps, less the tasks that are already planned or answered."""
        for step in steps:
            if isinstance(step, str) or step.id not in self.planned:
                self.steps.append(step)
        self.planned.update(step.id for step in steps if isinstance(step, Task))

    def start_over(self) -> None:
        """Forget its failures, and plan again what they cost."""
        self.sheet.problem, self.sheet.failures = "", 0
        self.pardons += 1
        failed = [answer.task for answer in list(self.sheet.answers.values()) if answer.reply is None]
        self.steps.extendleft(task for task in reversed(failed) if task is not GREETING and task not in self.steps)
        if not (self.timing.latencies_ms or LATENCY in self.steps):
            self.steps.appendleft(LATENCY)
        self.steps.append(TOP_UP)

    def seconds_for(self, steps: Iterable[Step]) -> float:
        """A rough figure, good for comparing models."""
        kinds = (step.check["type"] if isinstance(step, Task) else step for step in steps)
        return sum(_USUAL_TOKENS.get(kind, _OTHER_TOKENS) for kind in kinds) / self.guessed_speed

    def seconds_left(self) -> float:
        return 0 if self.is_out else self.seconds_for(self.steps)

    def measurement(self) -> dict[str, Any]:
        """The discovered model with its figures, as scoring takes it."""
        figures = {**self.sheet.model, **self.timing.figures(), "screened_out": self.screened_out}
        figures["outcomes"] = {}
        for category in CATEGORIES:
            forms = [self._verdict(task) for task in FORM_TASKS if task.category == category]
            scores = [verdict.score for verdict in forms if verdict and verdict.score is not None]
            statuses = [verdict.status if (verdict := self._verdict(task)) else "" for task in self.checked[category]]
            letters = "".join({PASSED: PASS, NOT_MEASURED: OPEN, "": OPEN}.get(status, FAIL) for status in statuses)
            figures["outcomes"][category] = letters
            figures[f"{category}_form"] = round(statistics.fmean(scores), 4) if scores else None
            figures[f"{category}_passed"] = letters.count(PASS)
            figures[f"{category}_asked"] = len(letters) - letters.count(OPEN)
            figures[f"{category}_cut_off"] = statuses.count(CUT_OFF)
            figures[f"{category}_unmeasured"] = statuses.count(NOT_MEASURED) + sum(
                verdict is not None and verdict.status == NOT_MEASURED for verdict in forms
            )
        return figures

    def _verdict(self, task: Task) -> Verdict | None:
        answer = self.sheet.answers.get((task.id, SAMPLING["seed"]))
        return answer.verdict if answer else None
