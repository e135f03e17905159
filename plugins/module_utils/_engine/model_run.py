"""One model's part in a run: where it can be asked, what is still to do, and its answers so far."""

from __future__ import annotations

import statistics
from collections import Counter, deque
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future, wait
from dataclasses import dataclass, field

from .._types.model import Footprint, ModelInfo
from .._types.records import ReplyRecord
from .._types.reply import Options, Reply
from .._types.task import NOT_MEASURED, Task, Verdict
from .store import ModelStore
from .workers import ServerWorker

FAILURES_IN_A_ROW = 3
USUAL_GB_PER_SECOND = 50  # a CPU reads all the weights for each token, so speed goes by size


@dataclass
class Answer:
    task: Task
    reply: Reply | None  # None when the request failed
    verdict: Verdict | None = None  # None until it is graded
    reused: bool = False
    undisturbed: bool = True  # false when our own other work may have slowed it
    grading: Future[None] | None = None  # of model code
    opinion: str = ""  # a judge's
    refused: bool = False  # there is no reply, and asking again would bring none

    @property
    def is_final(self) -> bool:
        """Whether its step is done, rather than left to another worker."""
        return self.reply is not None or self.refused

    def record(self, model: str) -> ReplyRecord:
        return ReplyRecord(model, self.task.id, self.reused, self.reply and self.reply.rounded(), self.verdict)


@dataclass(eq=False)
class Step:
    """A piece of work on one model. `do` says whether it succeeded; if not, it is left to the other workers."""

    do: Callable[[ServerWorker], bool]
    tokens: float  # roughly, for planning
    task: Task | None = None  # a step without one is timed, and so has the model to itself
    failed_on: set[ServerWorker] = field(default_factory=set)


class ModelRun:
    """`offers` has the model as each worker's server describes it. Failures count for each worker apart."""

    def __init__(self, name: str, offers: dict[ServerWorker, ModelInfo], store: ModelStore) -> None:
        self.name, self.offers, self.store = name, offers, store
        self.model = next(iter(offers.values()))
        self.digest = common_digest(offers.values())
        self.answers: dict[tuple[str, int], Answer] = {}  # by task id and seed
        self.steps: deque[Step] = deque()
        self.working: dict[ServerWorker, Step] = {}
        self.grading: list[Future[None]] = []
        self.tokens_per_sec = USUAL_GB_PER_SECOND / (self.model.size_gb or 1)  # a guess, until it is measured
        self.reasons_anyway = False  # although it was not asked to think
        self.options: Options = {}  # added to its requests, such as num_ctx; they are no part of a stored reply's key
        self.was_removed = False
        self.changed = ""  # how it was removed or replaced meanwhile
        self.last_failure = ""
        self._failures: Counter[ServerWorker] = Counter()

    @property
    def problem(self) -> str:
        """Why it is asked no more, if no worker is left to it."""
        if self.changed or any(map(self.is_open_to, self.offers)):
            return self.changed
        failed = f"{FAILURES_IN_A_ROW} requests in a row failed ({self.last_failure})"
        return "; ".join(dict.fromkeys(f"{each.url} went away" if each.lost else failed for each in self.offers))

    @property
    def why_not_measured(self) -> str:
        """The cause of its first answer that has no verdict on the model, or else its last failure."""
        verdicts = (answer.verdict for answer in list(self.answers.values()) if answer.verdict)
        return next((each.reason for each in verdicts if each.status == NOT_MEASURED), self.last_failure)

    @property
    def is_at_rest(self) -> bool:
        """Whether all that can be done of its plan is done and graded."""
        return not (self.working or any(map(self.next_step, self.offers))) and self.await_verdicts(0)

    def is_open_to(self, worker: ServerWorker) -> bool:
        return worker in self.offers and not worker.lost and self._failures[worker] < FAILURES_IN_A_ROW

    def next_step(self, worker: ServerWorker) -> Step | None:
        if not self.is_open_to(worker):
            return None
        return next((step for step in self.steps if worker not in step.failed_on), None)

    def note_outcome(self, worker: ServerWorker, failure: str = "") -> None:
        self._failures[worker] = self._failures[worker] + 1 if failure else 0
        self.last_failure = failure or self.last_failure

    def reset_failures(self, worker: ServerWorker) -> None:
        """They were the server's doing, so the steps that they cost are open again."""
        self._failures[worker] = 0
        for step in list(self.steps):
            step.failed_on.discard(worker)

    def await_verdicts(self, timeout: float) -> bool:
        """Whether all verdicts are in."""
        return not wait(list(self.grading), timeout).not_done

    def seconds_left(self) -> float:
        """A rough figure, good for comparing models."""
        return 0 if self.problem else sum(step.tokens for step in list(self.steps)) / self.tokens_per_sec

    @property
    def load_s(self) -> float | None:
        return _largest(w.residency.load_seconds.get(model.name) for w, model in self.offers.items() if w.residency)

    @property
    def footprint(self) -> Footprint:
        """From the instance of whose own memory it took most."""
        seen = [w.residency.footprints.get(model.name) for w, model in self.offers.items() if w.residency]
        return max(filter(None, seen), key=lambda f: (f.resident_gb or 0) - (f.vram_gb or 0), default=Footprint())

    @property
    def resident_gb(self) -> float | None:
        return _largest([self.footprint.resident_gb])

    @property
    def ran_on(self) -> str:
        """Such as "CPU", "60% GPU" or, where the instances differ, "CPU and GPU"."""
        seen = [w.residency.footprints.get(model.name) for w, model in self.offers.items() if w.residency]
        return " and ".join(sorted({each.ran_on for each in seen if each and each.ran_on}))


def guess_speeds(runs: Iterable[ModelRun], known: Mapping[ModelRun, float]) -> None:
    """Give each its known speed, or one that follows from its size and the others' speeds."""
    if known:
        gb_per_second = statistics.median(speed * each.model.size_gb for each, speed in known.items())
        for run in runs:
            run.tokens_per_sec = known.get(run) or gb_per_second / max(run.model.size_gb, 0.01) or 1


def common_digest(models: Iterable[ModelInfo]) -> str | None:
    """None unless every server vouches for the same weights."""
    digests = {model.digest for model in models}
    return digests.pop() if len(digests) == 1 else None


def _largest(values: Iterable[float | None]) -> float | None:
    return max((round(value, 2) for value in values if value is not None), default=None)
