"""The optional judge: a model that grades free-form answers and explains failures, once all timing is done."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from .._engine.job import Job
from .._engine.lifecycle import Run
from .._engine.model_run import Answer, Step
from .._engine.probes import SAMPLING
from .._engine.queue import Policy
from .._engine.runner import UNCHECKED
from .._engine.store import ModelStore
from .._engine.workers import ServerWorker
from .._errors import SlotbenchError
from .._grading.checks import MAX_REASON_CHARS, strip_reasoning
from .._servers.names import answers_to
from .._text import excerpt
from .._types.model import ModelInfo
from .._types.reply import STOP
from .._types.settings import EndpointEntry
from .._types.task import NOT_MEASURED, Task, Verdict
from .endpoints import reach_endpoints, refusal_warnings, served_by
from .questions import needs_grade, question_for, read_verdict

_TOKENS = 500


@dataclass
class Opinions:
    by_question: dict[str, str] = field(default_factory=dict)
    problem: str = "the evaluation ended first"  # why one is missing
    stores: list[ModelStore] = field(default_factory=list)


def review(answers: Sequence[Answer], judge: EndpointEntry, evaluation: Run[Any], occasion: str, job: Job) -> Opinions:
    """Give answers their opinions, and judge tasks their verdicts. No failure is raised, or held against a reply."""
    asked = [(each, question) for each in answers if (question := question_for(each))]
    # Verdicts matter more than explanations, and questions that start alike profit from the prompt cache.
    asked.sort(key=lambda pair: (not needs_grade(pair[0]), pair[1]))
    questions = list(dict.fromkeys(question for __, question in asked))
    try:
        opinions = _Consultation(judge, evaluation, questions, occasion).execute(job) if questions else Opinions()
    except SlotbenchError as error:
        opinions = Opinions(problem=str(error))
    if missing := len(questions) - len(opinions.by_question):
        evaluation.warnings.append(f"The judge {judge.model} left {missing} question(s) unanswered: {opinions.problem}")
    for answer, question in asked:
        answer.opinion = opinions.by_question.get(question, "")
        if needs_grade(answer):
            answer.verdict = _verdict(opinions.by_question.get(question), judge.model, opinions.problem)
    return opinions


class _Consultation(Run[Opinions]):
    def __init__(self, judge: EndpointEntry, evaluation: Run[Any], questions: Sequence[str], occasion: str) -> None:
        settings = replace(
            evaluation.settings,
            benchmark_models=[judge.model],
            benchmark_num_predict=_TOKENS,
            benchmark_think=False,
            benchmark_time_budget=None,
        )
        [worker] = reach_endpoints([judge], settings, evaluation.host)
        model = next((each for each in served_by(worker, settings).models if answers_to(each, judge.model)), None)
        if model and (lack := worker.lacks_memory_for(model)):
            raise SlotbenchError(f"it {lack}")
        worker = worker if model else ServerWorker(worker.server)
        super().__init__(settings, [worker], evaluation.host, float(evaluation.runner.session))
        self.add_model(judge.model, {worker: model or ModelInfo(judge.model)}, occasion)
        self.warnings = evaluation.warnings
        self.tasks = [Task(str(n), "general", text, {"type": UNCHECKED}) for n, text in enumerate(questions, 1)]

    def plan(self, job: Job) -> Policy:
        [run] = self.runs
        missing = (task for task in self.tasks if not self.runner.recall(run, task, SAMPLING))
        run.steps += (Step(partial(self._ask, job, task), _TOKENS, task) for task in missing)
        return Policy()

    def conclude(self, job: Job) -> Opinions:
        [run] = self.runs
        finished = (each for each in run.answers.values() if each.reply and each.reply.end == STOP)
        opinions = {each.task.prompt: strip_reasoning(each.reply.text).strip() for each in finished if each.reply}
        self.warnings += [each for each in refusal_warnings(self.workers) if each not in self.warnings]
        reasons = (each.verdict.reason for each in run.answers.values() if each.verdict)
        return Opinions(opinions, self.failure or run.problem or next(reasons, "its reply did not end"), [run.store])

    def _ask(self, job: Job, task: Task, worker: ServerWorker) -> bool:
        job.say(f"Judge {self.runs[0].name}: question {task.id} of {len(self.tasks)}")
        return self.runner.ask(worker, self.runs[0], task, SAMPLING).is_final


def _verdict(opinion: str | None, judge: str, problem: str) -> Verdict:
    if opinion is None:
        return Verdict(NOT_MEASURED, excerpt(f"the judge failed: {problem}", MAX_REASON_CHARS))
    if status := read_verdict(opinion):
        return Verdict(status, f"in the opinion of the model {judge}")
    return Verdict(NOT_MEASURED, "the judge gave no clear verdict")
