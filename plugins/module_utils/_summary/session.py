"""A run of the summary benchmark. Each reply leaves as an event; nothing of the chat is stored."""

from __future__ import annotations

import itertools
from dataclasses import replace
from functools import partial

from .._engine.instances import Instance, reach_instances
from .._engine.job import Job
from .._engine.lifecycle import Run
from .._engine.model_run import FAILURES_IN_A_ROW, Step
from .._engine.probes import SAMPLING
from .._engine.queue import Policy
from .._engine.workers import ServerWorker
from .._host.placement import Placement
from .._host.topology import read_host
from .._servers.discovery import discover
from .._servers.http import ServerError, TimedOut, Unreachable
from .._servers.names import answers_to, normalize
from .._servers.ollama import OllamaClient
from .._types.model import ModelInfo
from .._types.settings import Settings, SummarySettings
from .._types.summary import Prompt, SummaryBegan, SummaryEnded, SummaryMade, SummaryPayload
from .summarizer import Summarizer
from .uncached import UncachedWorker
from .window import NoRoom


class SummaryRun(Run[SummaryEnded]):
    def __init__(self, settings: SummarySettings, api_key: str | None, payload: SummaryPayload) -> None:
        self.given, self.payload, host = settings, payload, read_host()
        if settings.summary_url:
            instance = _behind_tunnel(settings.summary_url, api_key, settings)
        else:
            [instance] = reach_instances(
                replace(settings, ollama_coding_url=settings.ollama_general_url), api_key, host
            )
        self.worker = UncachedWorker(instance.client, instance)
        if threads := settings.summary_threads or settings.ollama_num_thread:
            self.worker.options = {"num_thread": threads}
        super().__init__(settings, [self.worker], host, payload.started)
        for model in _named_models(instance.client, settings):
            self.add_model(model.name, {self.worker: model})

    def intentions(self) -> list[str]:
        return [f"Would run {len(self.payload.prompts)} prompt(s) on {', '.join(run.name for run in self.runs)}"]

    def needs_preflight(self, worker: ServerWorker) -> bool:
        return not (worker.options or self.given.summary_url)

    def execute(self, job: Job) -> SummaryEnded:
        names = [run.name for run in self.runs]
        job.emit(began=SummaryBegan(self.worker.url, self.worker.instance.client.version, self.simulated, names))
        return super().execute(job)

    def plan(self, job: Job) -> Policy:
        prompts = sorted(self.payload.prompts, key=lambda prompt: -prompt.size)
        for run in self.runs:
            summarizer = Summarizer(self.worker, run, self.payload.messages, self.given)
            for repeat, prompt in itertools.product(range(self.given.summary_runs), prompts):
                run.steps.append(Step(partial(self._summarize, job, summarizer, prompt, repeat), tokens=0))
        return Policy()

    def conclude(self, job: Job) -> SummaryEnded:
        late = ["benchmark_time_budget ran out before every summary was made."] if self.pool.out_of_time else []
        warnings = [*self.findings.warnings(), *self.warnings, *late]
        return SummaryEnded(self.failure, warnings, self.worker.options.get("num_thread"))

    def _summarize(self, job: Job, summarizer: Summarizer, prompt: Prompt, repeat: int, __: ServerWorker) -> bool:
        """A failure is a result too, so the step always succeeds."""
        made = SummaryMade(summarizer.run.name, prompt.name, repeat + 1, SAMPLING["seed"] + repeat, summarizer.problem)
        try:
            if not made.error:
                made.reply, window = summarizer.summarize(prompt, made.seed)
                made.num_ctx, made.messages_sent, summarizer.failures = window.num_ctx, len(window.messages), 0
                made.ran_on = summarizer.run.ran_on
        except NoRoom as error:
            made.error = summarizer.problem = str(error)
        except ServerError as error:
            made.error, made.detail = _kind_of(error), str(error)
            summarizer.failures += 1
            if summarizer.failures >= FAILURES_IN_A_ROW:
                summarizer.problem = f"not asked after {summarizer.failures} failures in a row"
        job.emit(made=made)
        return True


def _kind_of(error: ServerError) -> str:
    if isinstance(error, TimedOut):
        return str(error)
    return f"the server answered HTTP {error.status}" if error.status else "the reply broke off"


def _behind_tunnel(url: str, api_key: str | None, settings: Settings) -> Instance:
    """This machine's CPUs and memory say nothing about it."""
    client = OllamaClient(url, api_key)
    try:
        client.greet()
    except Unreachable as error:
        raise Unreachable(
            f"No Ollama answers at {client.url} ({error.__cause__}). Open the tunnel, or correct summary_url."
        ) from error
    return Instance("general", client, Placement(), None, settings.ollama_instance_memory_gb)


def _named_models(client: OllamaClient, settings: Settings) -> list[ModelInfo]:
    """Under the names that were asked for: a bot may well use an alias, with its own template and parameters."""
    found = discover(
        client, replace(settings, benchmark_skip_aliases=[], models_aliases=[], benchmark_exclude=[])
    ).models
    models = []
    for key in dict.fromkeys(map(normalize, settings.benchmark_models)):
        model = next(model for model in found if answers_to(model, key))
        names = [model.name, *model.other_names]
        name = next(name for name in names if normalize(name) == key)
        models.append(replace(model, name=name, other_names=names, digest=None))  # the digest was another name's
    return models
