"""An evaluation, from reaching the endpoints to its record."""

from __future__ import annotations

import json
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from .._engine.crew import Crew, Lane
from .._engine.examiner import Examiner, runnable
from .._engine.instances import reach_instances
from .._engine.job import Job
from .._engine.preflight import preflight
from .._engine.record import record_head
from .._engine.store import Shelf, Store
from .._errors import SlotbenchError
from .._host.topology import read_host
from .._servers.names import normalize
from .._types.task import Task
from .endpoints import OLLAMA, OPENAI, Endpoint, from_instances, reach_endpoints
from .entrants import Entrant, enrol
from .judge import Judge
from .plan import Plan
from .sitting import Sitting
from .standings import ranked, standing


class Evaluation:
    """`params` are those of ollama_evaluate; `brief` is what its action read on the controller."""

    def __init__(self, params: Mapping[str, Any], brief: Mapping[str, Any]) -> None:
        self.settings = settings = params["settings"]
        self.started = brief["started"]
        self.state_dir = Path(params["state_dir"])
        self.host = host = read_host()
        tasks, self.no_sandbox = runnable([Task(**task) for task in brief["tasks"]])
        if not tasks:
            raise SlotbenchError(f"{self.no_sandbox} That leaves benchmark_suites with no task.")
        self.plan = Plan(tasks, settings)
        if params["endpoints"]:
            self.endpoints = reach_endpoints(params["endpoints"], settings, host)
        else:
            instances = reach_instances(params["urls"], params["api_key"], settings, host)
            self.endpoints = from_instances(instances, settings)
        self.entrants, self.left_out = enrol(self.endpoints, settings["benchmark_models"])
        self.judge = Judge(params["judge"], settings, host) if params["judge"] else None
        self.warnings = self._early_warnings()
        self._opinions: dict[int, str] = {}

    def intentions(self) -> list[str]:
        """A line for each model."""
        work = f"{len(self.plan.tasks)} task(s) in {len(self.plan.runs)} run(s)"
        return [f"{each.name}: {work} on {' and '.join(at.url for at in each.offers)}" for each in self.entrants]

    def run(self, job: Job) -> dict[str, Any]:
        began, settings, session = time.monotonic(), self.settings, str(self.started)
        job.say("\n".join([*self.intentions(), *self.warnings]))
        store = Store(self.state_dir)
        shelves = {entrant: self._shelf(entrant, store) for entrant in self.entrants}
        lanes = {endpoint: endpoint.open_lane(settings) for endpoint in self.endpoints}
        examiner = Examiner(settings, session, settings["benchmark_fresh"])
        crew = Crew(list(lanes.values()), job, settings["benchmark_time_budget"])
        sitting = Sitting(self.plan, crew, examiner, lanes)
        with crew.leaving_no_trace():
            for entrant, shelf in shelves.items():
                sitting.enter(entrant, shelf)
            self._find_thread_counts(crew, lanes)
            sitting.hold()
        examiner.finish(abandon=job.cancelled.is_set())
        self._disown_replaced(shelves)
        opinion_shelf = store.shelf(self.judge and [self.judge.entry["url"], self.judge.name], self.plan.fingerprint())
        if self.judge and not job.cancelled.is_set():
            counted = [a for each in self.entrants for _, a in self.plan.answered(each.answers, self.plan.counted_runs)]
            self._opinions = self.judge.review(counted, job, opinion_shelf, session)
            self.warnings += self.judge.warnings

        failure = self._failure(sitting.lost)
        if not (failure or crew.halted.is_set() or job.cancelled.is_set()):  # there is nothing to resume
            for shelf in (opinion_shelf, *(shelves[each] for each in shelves if not (each.digest or each.problem))):
                shelf.discard()
        store.prune()
        if crew.out_of_time:
            self.warnings.append("benchmark_time_budget ran out. Run again to go on from there.")
        self.warnings += [*sitting.lost, *crew.warnings, *store.warnings()]
        return self._record(lanes, failure, time.monotonic() - began)

    def _early_warnings(self) -> list[str]:
        warnings = [
            f"{each.url} is a pinned Ollama, and /v1 cannot set its thread count. If it crawls, use api: ollama."
            for each in self.endpoints
            if each.api == OPENAI and each.instance and each.instance.placement.pinned
        ]
        if not self.judge and (waiting := sum(task.check["type"] == "judge" for task in self.plan.tasks)):
            warnings.append(f"{waiting} task(s) need a judge and are not measured. Set evaluate_judge.")
        if len(self.plan.counted_runs) > 1 and not self.plan.sampling(1)["temperature"]:
            warnings.append("At evaluate_temperature 0 every run repeats one sample, so consistency says little.")
        return warnings

    def _shelf(self, entrant: Entrant, store: Store) -> Shelf:
        """A name without a digest may mean other weights tomorrow, so its shelf serves this evaluation alone."""
        if entrant.digest:
            return store.shelf(entrant.digest, sorted({at.instance.version for at in entrant.offers if at.instance}))
        sources = sorted([at.url, model["name"], model["digest"] or ""] for at, model in entrant.offers.items())
        return store.shelf(sources, self.plan.fingerprint())

    def _find_thread_counts(self, crew: Crew, lanes: Mapping[Endpoint, Lane]) -> None:
        """The preflight, for the endpoints whose thread count we know and can set: together if they share a model."""
        used = [at for at in self.endpoints if any(at in entrant.offers for entrant in self.entrants)]
        tunable = [at for at in used if at.api == OLLAMA and at.instance and at.instance.threads]
        for group in [tunable] if self._shared_models(tunable) else [[at] for at in tunable]:
            instances = [at.instance for at in group if at.instance]
            trial_crew = Crew([lanes[at] for at in group], crew.job)
            models = self._shared_models(group)
            findings = preflight(trial_crew, instances, self.host, models, self.settings, self.state_dir)
            self.warnings += findings.thread_warnings(instances)
            if findings.slow_twin:
                self.warnings.append(
                    f"{findings.slow_twin} is far slower than its twin, which lowers its models' speeds."
                )
            elif findings.interfere:
                self.warnings.append("The instances slow each other, so speeds are lower than those of one alone.")
        for lane in crew.lanes:
            lane.halted = crew.halted  # each trial's crew had put in its own

    def _shared_models(self, group: Sequence[Endpoint]) -> list[dict[str, Any]]:
        return [each.offers[group[0]] for each in self.entrants if group and set(group) <= each.offers.keys()]

    def _disown_replaced(self, shelves: Mapping[Entrant, Shelf]) -> None:
        """The replies of a model that was pulled anew meanwhile may be of either set of weights."""
        for endpoint in self.endpoints:
            try:
                installed = endpoint.instance.client.installed() if endpoint.instance else {}
            except SlotbenchError:
                continue
            for entrant, shelf in shelves.items():
                model = entrant.offers.get(endpoint)
                now = model and installed.get(normalize(model["name"]))
                if model and now and model["digest"] not in (None, now["digest"]):
                    entrant.problem = "it was replaced during the evaluation"
                    shelf.discard()

    def _failure(self, lost: Sequence[str]) -> str:
        """Why the play should fail once the report is written."""
        if lost and any(entrant.problem for entrant in self.entrants):
            return lost[0]
        answers = [answer for entrant in self.entrants for answer in entrant.answers.values()]
        if any(answer.reply for answer in answers):
            return ""
        reason = next((answer.verdict.reason for answer in answers if answer.verdict), self.entrants[0].problem)
        return f"No model gave a reply: {reason}."

    def _record(self, lanes: Mapping[Endpoint, Lane], failure: str, seconds: float) -> dict[str, Any]:
        plan, simulated = self.plan, any(endpoint.simulated for endpoint in self.endpoints)
        standings = [standing(entrant, plan) for entrant in self.entrants]
        replies = [
            {"model": entrant.name, "run": run, "counted": run in plan.counted_runs, **answer.evidence()}
            | ({"judge_opinion": self._opinions[id(answer)]} if id(answer) in self._opinions else {})
            for entrant in self.entrants
            for run, answer in plan.answered(entrant.answers, plan.runs)
        ]
        return {
            **record_head("evaluation", self.started, simulated, self.settings, self.host),
            "endpoints": [{**at.describe(), **lane.describe(), **lane.options} for at, lane in lanes.items()],
            "suites": list(dict.fromkeys(task.suite for task in plan.tasks)),
            "runs": [{"run": run, "counted": run in plan.counted_runs, **plan.sampling(run)} for run in plan.runs],
            "judge": self.judge and {key: self.judge.entry[key] for key in ("url", "model")},
            "leaderboard": ranked(each for each in standings if each["total"] and not each["problem"]),
            "unranked": [each for each in standings if each["problem"] or not each["total"]],
            "left_out": self.left_out,
            "no_sandbox": self.no_sandbox,
            "warnings": self.warnings,
            "failure": failure,
            "time": {
                "total_s": round(seconds, 2),
                "replies_reused": sum(reply["reused"] for reply in replies),
                "replies_new": sum("text" in reply and not reply["reused"] for reply in replies),
            },
            "evidence": json.dumps({"tasks": [asdict(task) for task in plan.tasks], "replies": replies}),
        }
