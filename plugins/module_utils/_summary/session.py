"""A run of the summary benchmark. Each reply leaves as an event; nothing of the chat is stored."""

from __future__ import annotations

import itertools
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .._engine.crew import Crew
from .._engine.examiner import FAILURES_IN_A_ROW
from .._engine.instances import Instance, reach_instances
from .._engine.job import Job, start_job
from .._engine.preflight import preflight
from .._engine.probes import SAMPLING
from .._engine.residency import Residency
from .._errors import SlotbenchError
from .._host.placement import Placement
from .._host.topology import read_host
from .._servers.discovery import discover
from .._servers.http import ServerError, TimedOut, Unreachable
from .._servers.names import answers_to, normalize
from .._servers.ollama import OllamaClient
from .._servers.sizes import memory_needed_gb
from .lane import ColdLane
from .summarizer import Summarizer
from .window import NoRoom, Prompt


def start_session(params: Mapping[str, Any], check_mode: bool) -> dict[str, Any]:
    """The job to poll or, in check mode, the models that it would run."""
    session = Session(params)
    if check_mode:
        return {"models": [model["name"] for model in session.models]}
    return start_job(session.run, [session.instance.url], str(session.state_dir))


class Session:
    def __init__(self, params: Mapping[str, Any]) -> None:
        self.settings = settings = params["settings"]
        brief = json.loads(params["brief"])
        self.messages = brief["messages"]
        self.prompts = sorted((Prompt(*prompt) for prompt in brief["prompts"]), key=lambda prompt: -prompt.size)
        # A folder of its own, since findings about one instance must not replace those about both.
        self.state_dir = Path(settings["benchmark_state_dir"]).expanduser() / "summary"
        self.host = None if settings["summary_url"] else read_host()
        if self.host:
            [self.instance] = reach_instances([settings["ollama_general_url"]], params["api_key"], settings, self.host)
        else:
            self.instance = _behind_tunnel(params["api_key"], settings)
        self.models = _named_models(self.instance.client, settings)

    def run(self, job: Job) -> dict[str, Any]:
        instance, failure = self.instance, ""
        residency = Residency(instance.client, instance.memory_gb, self.settings["benchmark_load_timeout"])
        lane = ColdLane(instance.client, residency)
        crew = Crew([lane], job)
        about = {"url": instance.url, "version": instance.version, "simulated": instance.simulated}
        job.emit(server=about, models=[model["name"] for model in self.models])
        with crew.leaving_no_trace():
            try:
                self._set_threads(crew, lane)
                crew.run(lambda _: self._measure_all(job, lane))
            except SlotbenchError as error:
                failure = str(error)
        return {"failure": failure, "warnings": crew.warnings, "threads": lane.options.get("num_thread")}

    def _set_threads(self, crew: Crew, lane: ColdLane) -> None:
        if threads := self.settings["summary_threads"] or self.settings["ollama_num_thread"]:
            lane.options = {"num_thread": threads}
        elif self.host:
            findings = preflight(crew, [self.instance], self.host, self.models, self.settings, self.state_dir)
            crew.warnings += findings.thread_warnings([self.instance])

    def _measure_all(self, job: Job, lane: ColdLane) -> None:
        for model in self.models:
            self._measure(job, lane, model)

    def _measure(self, job: Job, lane: ColdLane, model: Mapping[str, Any]) -> None:
        summarizer = Summarizer(lane, model, self.messages, self.settings)
        failures, problem = 0, ""
        if not lane.residency.fits(model):
            problem = f"it needs about {memory_needed_gb(model):.1f} GB, more than ollama_instance_memory_gb allows"
        for repeat, prompt in itertools.product(range(self.settings["summary_runs"]), self.prompts):
            seed = SAMPLING["seed"] + repeat
            run = {"model": model["name"], "prompt": prompt.name, "repeat": repeat + 1, "seed": seed}
            if problem:
                job.emit(run=run, error=problem)
                continue
            try:
                reply, window = summarizer.summarize(prompt, seed)
            except NoRoom as error:
                job.emit(run=run, error=(problem := str(error)))
            except ServerError as error:  # its words are the server's, and may quote the chat or the model
                job.emit(run=run, error=_kind_of(error), detail=str(error))
                if (failures := failures + 1) >= FAILURES_IN_A_ROW:
                    problem = f"not asked after {failures} failures in a row"
            else:
                failures = 0
                job.emit(run={**run, "num_ctx": window.num_ctx}, reply=vars(reply), sent=len(window.messages))


def _kind_of(error: ServerError) -> str:
    if isinstance(error, TimedOut):
        return str(error)
    return f"the server answered HTTP {error.status}" if error.status else "the reply broke off"


def _behind_tunnel(api_key: str | None, settings: Mapping[str, Any]) -> Instance:
    """This machine's CPUs and memory say nothing about it."""
    client = OllamaClient(settings["summary_url"], api_key)
    try:
        about = client.greet()
    except Unreachable as error:
        raise Unreachable(
            f"No Ollama answers at {client.url} ({error.__cause__}). Open the tunnel, or correct summary_url."
        ) from error
    version, simulated = str(about["version"]), bool(about.get("simulated"))
    return Instance("general", client, version, simulated, Placement(), None, settings["ollama_instance_memory_gb"])


def _named_models(client: OllamaClient, settings: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Under the names that were asked for: a bot may well use an alias, with its own template and parameters."""
    found = discover(client, {**settings, "benchmark_skip_aliases": [], "models_aliases": []})["models"]
    models = []
    for key in dict.fromkeys(map(normalize, settings["benchmark_models"])):
        model = next(model for model in found if answers_to(model, key))
        names = [model["name"], *model["other_names"]]
        models.append({**model, "name": next(name for name in names if normalize(name) == key), "other_names": names})
    return models
