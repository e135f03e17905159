"""The circumstances of a run, as pairs of name and value."""

from __future__ import annotations

import json

from ....module_utils._text import duration
from ....module_utils._types.codec import encode
from ....module_utils._types.records import BenchmarkRun, InstanceRecord, ServerUse
from ..text import number, percent

Facts = list[tuple[str, str]]

_PINNING = {True: "pinned", False: "not pinned", None: "pinning unknown"}


def host_facts(run: BenchmarkRun) -> Facts:
    host = run.host
    nodes = (f"node {node.id}: {node.cores} cores, {number(node.memory_gb)} GB" for node in host.nodes)
    facts = [
        ("Host", host.name),
        ("Processor", host.cpu_model),
        ("Memory", f"{number(host.memory_gb)} GB"),
        ("NUMA", "; ".join(nodes)),
        ("Python", host.python),
        ("Suites", ", ".join(run.basis.suites) or "the seven prompts"),
        *((instance.url, _instance(instance)) for instance in run.instances),
    ]
    return [(name, value) for name, value in facts if value]


def time_facts(run: BenchmarkRun) -> Facts:
    time = run.time
    phases = {"In all": time.total_s, "Preflight": time.preflight_s, "Measuring": time.measuring_s}
    return [
        *((name, duration(seconds)) for name, seconds in phases.items() if seconds is not None),
        ("Replies", f"{time.replies_new} new, {time.replies_reused} stored by earlier runs"),
        *((server.url, _use(server)) for server in time.servers),
    ]


def settings(run: BenchmarkRun) -> Facts:
    return [
        (name, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
        for name, value in sorted(encode(run.settings).items())
    ]


def _instance(instance: InstanceRecord) -> str:
    trial, busy = instance.trial, instance.other_work
    trials = {"plain": trial.plain, "with num_thread": trial.tuned, "while the other generates": trial.together}
    speeds = ", ".join(f"{speed:g} {name}" for name, speed in trials.items() if speed)
    parts = (
        f"Ollama {instance.version}",
        _PINNING[instance.pinned],
        f"{instance.memory_gb:.1f} GB" if instance.memory_gb else "",
        f"measured with num_thread {instance.num_thread}" if instance.num_thread else "",
        {True: "uses a GPU", False: "uses no GPU", None: ""}[instance.gpu],
        "" if instance.used else "not used",
        "" if busy is None else f"other work took {percent(busy)} of its cores' time",
        f"trial of {trial.model} in tok/s: {speeds}" if speeds else "",
    )
    return "; ".join(filter(None, parts))


def _use(server: ServerUse) -> str:
    return f"{duration(server.generating_s)} for {server.tokens:,} tokens, {duration(server.loading_s)} loading"
