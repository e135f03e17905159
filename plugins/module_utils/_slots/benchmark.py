"""A run of the slot benchmark, from reaching the instances to the `run` that scoring takes."""

from __future__ import annotations

import contextlib
import json
import statistics
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from .._engine.crew import Crew, Lane
from .._engine.examiner import Examiner, Sheet, runnable
from .._engine.instances import reach_instances
from .._engine.job import Job
from .._engine.preflight import Findings, preflight
from .._engine.record import moment, record_head
from .._engine.store import Store, fingerprint
from .._errors import SlotbenchError
from .._grading.form import FORM_TASKS
from .._host.kernel import kilobytes
from .._host.topology import read_host
from .._servers.discovery import UNREADABLE
from .._servers.names import normalize
from .._servers.sizes import memory_needed_gb
from .._types.task import CATEGORIES, Task
from .contender import Contender
from .contest import Contest, plan_first_visit
from .earlier import Earlier
from .race import Race
from .schedule import Schedule
from .selection import node_memory
from .timing import GREETING

_OUT_OF_TIME = "benchmark_time_budget ran out before it was measured"
_USUAL_GB_PER_SECOND = 50  # a CPU reads all the weights for each token, so speed goes by size


class Benchmark:
    """`params` are those of ollama_bench; `brief` is what its action read on the controller."""

    def __init__(self, params: Mapping[str, Any], brief: Mapping[str, Any]) -> None:
        self.settings = settings = params["settings"]
        self.models, self.others = params["models"], params["others"]
        self.left_out = dict(params["set_aside"])
        self.started = brief["started"]
        self.state_dir = Path(params["state_dir"])
        self.host = read_host()
        self.instances = reach_instances(params["urls"], params["api_key"], settings, self.host)
        self.warnings = list(brief["warnings"])
        self.warnings += [f"{name} gets no slot: {why}." for name, why in self.left_out.items() if UNREADABLE in why]
        self.tasks, self.no_sandbox = runnable([Task(**task) for task in brief["tasks"]])
        self.checked = {name: [task for task in self.tasks if task.category == name] for name in CATEGORIES}
        self.verified = settings["benchmark_profile"] == "verified"
        if self.verified and not all(self.checked.values()):
            raise SlotbenchError(f"{self.no_sandbox} That leaves a category of benchmark_suites with no task.")
        self.earlier = Earlier(self.state_dir, brief["previous"], self._basis())
        self.findings = Findings()
        self.contenders: list[Contender] = []
        self.phases: dict[str, float] = {}

    def run(self, job: Job) -> dict[str, Any]:
        began = time.monotonic()
        settings, failure = self.settings, ""
        store = Store(self.state_dir)
        examiner = Examiner(
            settings,
            session=str(self.started),
            fresh=settings["benchmark_fresh"],
            stop_early=not settings["benchmark_exhaustive"],
        )
        crew = Crew([each.open_lane(settings) for each in self.instances], job, settings["benchmark_time_budget"])
        with crew.leaving_no_trace():
            try:
                self.findings = preflight(crew, self.instances, self.host, self.models, settings, self.state_dir)
                self.phases["preflight_s"] = time.monotonic() - began
                self._measure(crew, examiner, store)
            except SlotbenchError as error:
                failure = str(error)
                crew.halted.set()
            self.phases["measuring_s"] = time.monotonic() - began - self.phases.get("preflight_s", 0)
        examiner.finish(abandon=crew.halted.is_set())
        self._disown_changed_models()
        measured = self._measurements(crew, examiner)
        if not crew.halted.is_set():
            try:
                self.earlier.remember(measured, {model["digest"] for model in (*self.models, *self.others)})
            except SlotbenchError as error:
                self.warnings.append(str(error))
        store.prune()
        self.warnings += [*self.findings.warnings(self.instances), *crew.warnings, *store.warnings()]
        self.phases["total_s"] = time.monotonic() - began
        return self._describe(crew, measured, failure)

    def plan(self) -> list[str]:
        """What a run would do, for check mode."""
        where = " and ".join(each.url for each in self.instances)
        return [f"Would measure {model['name']} ({model['tier']}) on {where}" for model in self.models]

    def _basis(self) -> dict[str, Any]:
        """What decides whether figures can be ranked together."""
        settings = self.settings
        asked = [(task.prompt, task.check) for task in (*FORM_TASKS, *self.tasks)]
        return {
            "profile": settings["benchmark_profile"],
            "suites": sorted({task.suite for task in self.tasks}),
            "fingerprint": fingerprint(asked, settings["benchmark_num_predict"], settings["benchmark_think"]),
        }

    def _measure(self, crew: Crew, examiner: Examiner, store: Store) -> None:
        settings = self.settings
        lanes = [lane for lane in crew.lanes if lane.url != self.findings.idle]
        self._enrol(lanes, store)
        for contender in self.contenders:
            plan_first_visit(contender, examiner)
        race = None
        if self.verified and not settings["benchmark_exhaustive"]:
            memory_gb = node_memory([each.describe() for each in self.instances])
            race = Race(settings, memory_gb, self.earlier.holders(), self._task_counts())
        schedule = Schedule(self.contenders, race, self._kept(self.others), bool(settings["benchmark_time_budget"]))
        stored = sum(len(contender.sheet.answers) for contender in self.contenders)
        crew.job.say(
            f"Plan: {len(self.contenders)} model(s) on {' and '.join(lane.url for lane in lanes)}, "
            f"profile {settings['benchmark_profile']}, {stored} stored replies"
            + "".join(f"\n  left out: {name} ({reason})" for name, reason in self.left_out.items())
        )
        time_alone = len(lanes) > 1 and (self.findings.interfere or not self._has_spare_cpu())
        crew.run(Contest(crew, examiner, schedule, time_alone).work, lanes)

    def _has_spare_cpu(self) -> bool:
        """Without one, our own streaming, grading and polling take their time from a model's."""
        return sum(each.threads or 0 for each in self.instances if each.placement.pinned) < len(self.host.cpus)

    def _enrol(self, lanes: Sequence[Lane], store: Store) -> None:
        """Each model gets the lanes that have it and can hold it, and a guess at its speed."""
        versions = {each.url: each.version for each in self.instances}
        clients = {each.url: each.client for each in self.instances}
        installed = {lane.url: lane.persist(clients[lane.url].installed) for lane in lanes}
        known = [speed * model["size_gb"] for model in self.models if (speed := self.earlier.speed(model))]
        gb_per_second = statistics.median(known or [_USUAL_GB_PER_SECOND])
        for model in self.models:
            having = [lane for lane in lanes if _digest(installed[lane.url], model) == model["digest"]]
            able = [lane for lane in having if lane.residency and lane.residency.fits(model)]
            if able:
                shelf = store.shelf(model["digest"], sorted({versions[lane.url] for lane in able}))
                self.contenders.append(contender := Contender(Sheet(model, shelf), able, self.checked))
                contender.guessed_speed = self.earlier.speed(model) or gb_per_second / max(model["size_gb"], 0.01)
            elif having:
                self.left_out[model["name"]] = (
                    f"needs about {memory_needed_gb(model):.1f} GB of memory, more than an instance has "
                    f"({max(each.memory_gb or 0 for each in self.instances):.1f} GB; see ollama_instance_memory_gb)"
                )
            else:
                self.left_out[model["name"]] = "is not installed on an instance in use"

    def _disown_changed_models(self) -> None:
        """A model that was removed gets no slot. One pulled anew also loses its replies, which may be of either."""
        for instance in self.instances:
            with contextlib.suppress(SlotbenchError):
                installed = instance.client.installed()
                for sheet in (c.sheet for c in self.contenders if any(lane.url == instance.url for lane in c.lanes)):
                    digest = _digest(installed, sheet.model)
                    if digest is None:
                        sheet.problem = "was removed during the run"
                    elif digest != sheet.model["digest"]:
                        sheet.problem = "was replaced during the run; run again to measure it"
                        sheet.shelf.discard()

    def _measurements(self, crew: Crew, examiner: Examiner) -> dict[str, dict[str, Any]]:
        """Of the models that this run measured. The others go to `left_out`."""
        measured = {}
        for contender in self.contenders:
            name, sheet = contender.name, contender.sheet
            figures = contender.measurement()
            if crew.halted.is_set() and not contender.is_out and not _is_rankable(figures):
                self.left_out[name] = _OUT_OF_TIME if crew.out_of_time else "the run ended before its turn"
            elif sheet.problem or not figures["avg_tok_per_sec"]:
                self.left_out[name] = (
                    sheet.problem or f"no reply finished with timings ({sheet.last_failure or 'none'})"
                )
                self.warnings.append(f"{name} could not be measured and gets no slot: {self.left_out[name]}.")
            else:
                residencies = [lane.residency for lane in contender.lanes if lane.residency]
                measured[name] = {
                    **figures,
                    "load_s": _largest(each.load_seconds.get(name) for each in residencies),
                    "resident_gb": _largest(each.resident_gb.get(name) for each in residencies),
                    "thinking": examiner.thinking(sheet),
                    "measured": moment(self.started),
                    "source": "run",
                }
                if missed := sum(figures[f"{category}_unmeasured"] for category in CATEGORIES):
                    self.warnings.append(f"{name}: {missed} task(s) not measured ({sheet.last_failure or 'sandbox'}).")
                if contender.timing.was_crowded():
                    self.warnings.append(f"{name} was timed while another client kept the server busy.")
        return measured

    def _kept(self, models: Sequence[Mapping[str, Any]]) -> dict[str, dict[str, Any]]:
        return {model["name"]: kept for model in models if (kept := self.earlier.measurement(model))}

    def _describe(self, crew: Crew, measured: Mapping[str, Any], failure: str) -> dict[str, Any]:
        unreached = [model for model in self.models if self.left_out.get(model["name"]) == _OUT_OF_TIME]
        models = {**self._kept([*self.others, *unreached]), **measured}
        for model in self.others:
            self.left_out[model["name"]] = "is not in benchmark_models, and has no comparable earlier figures"
        if crew.out_of_time:
            self.warnings.append("benchmark_time_budget ran out; the decision rests on what was known by then.")
        incomparable = [model["name"] for model in self.others if self.earlier.is_incomparable(model)]
        simulated = any(each.simulated for each in self.instances)
        answers = [(c.name, answer) for c in self.contenders for answer in c.sheet.answers.values()]
        return {
            **record_head("benchmark", self.started, simulated, self.settings, self.host),
            "basis": self.earlier.basis,
            "instances": [{**each.describe(), **self.findings.describe(each.url)} for each in self.instances],
            "task_counts": self._task_counts(),
            "holders": self.earlier.holders(),
            "models": models,
            "left_out": {name: reason for name, reason in sorted(self.left_out.items()) if name not in models},
            "incomparable": incomparable,
            "no_sandbox": self.no_sandbox,
            "warnings": self.warnings,
            "failure": failure,
            "time": {
                **{phase: round(seconds, 2) for phase, seconds in self.phases.items()},
                "lanes": [lane.describe() for lane in crew.lanes],
                "worker_memory_mb": round(kilobytes(Path("/proc/self/status"), "VmHWM") / 1000),
                "replies_reused": sum(answer.reused for _, answer in answers),
                "replies_new": sum(not answer.reused and answer.reply is not None for _, answer in answers),
            },
            # As text, because Ansible walks every value of a registered result several times.
            "evidence": json.dumps(
                {
                    "tasks": [asdict(task) for task in (*FORM_TASKS, GREETING, *self.tasks)],
                    "replies": [{"model": name, **answer.evidence()} for name, answer in answers],
                }
            ),
        }

    def _task_counts(self) -> dict[str, int]:
        return {category: len(tasks) for category, tasks in self.checked.items()}


def _digest(installed: Mapping[str, Any], model: Mapping[str, Any]) -> str | None:
    return installed.get(normalize(model["name"]), {}).get("digest")


def _is_rankable(figures: Mapping[str, Any]) -> bool:
    return all(figures[key] is not None for key in ("latency_ms", "coding_form", "general_form"))


def _largest(values: Iterable[float | None]) -> float | None:
    return max((round(value, 2) for value in values if value is not None), default=None)
