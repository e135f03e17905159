"""The circumstances of a run, as pairs of name and value."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from ....module_utils._text import duration
from ..text import number

Facts = list[tuple[str, str]]

_PHASES = {"total_s": "In all", "preflight_s": "Preflight", "measuring_s": "Measuring"}
_PINNING = {True: "pinned", False: "not pinned", None: "pinning unknown"}
_TRIALS = {"plain": "plain", "tuned": "with num_thread", "together": "beside its twin"}


def host_facts(record: Mapping[str, Any]) -> Facts:
    host = record["host"]
    nodes = (f"node {node['id']}: {node['cores']} cores, {number(node['memory_gb'])} GB" for node in host["nodes"])
    facts = [
        ("Host", host["name"]),
        ("Processor", host["cpu_model"]),
        ("Memory", f"{number(host['memory_gb'])} GB"),
        ("NUMA", "; ".join(nodes)),
        ("Python", host["python"]),
        ("Suites", ", ".join(record["basis"]["suites"]) or "the seven prompts"),
        *((instance["url"], _instance(instance)) for instance in record["instances"]),
    ]
    return [(name, value) for name, value in facts if value]


def time_facts(record: Mapping[str, Any]) -> Facts:
    time = record["time"]
    return [
        *((name, duration(time[key])) for key, name in _PHASES.items() if key in time),
        ("Replies", f"{time['replies_new']} new, {time['replies_reused']} stored by earlier runs"),
        *((lane["url"], _lane(lane)) for lane in time["lanes"]),
    ]


def settings(record: Mapping[str, Any]) -> Facts:
    return [
        (name, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
        for name, value in sorted(record["settings"].items())
        if name != "coding_url_is_default"  # derived, and not the user's to set
    ]


def _instance(instance: Mapping[str, Any]) -> str:
    trial = instance["trial"]
    speeds = ", ".join(f"{trial[key]:g} {name}" for key, name in _TRIALS.items() if trial[key])
    parts = (
        f"Ollama {instance['version']}",
        _PINNING[instance["pinned"]],
        f"{instance['memory_gb']:.1f} GB" if instance["memory_gb"] else "",
        f"measured with num_thread {instance['num_thread']}" if instance["num_thread"] else "",
        "" if instance["used"] else "not used",
        f"trial of {trial['model']} in tok/s: {speeds}" if speeds else "",
    )
    return "; ".join(filter(None, parts))


def _lane(lane: Mapping[str, Any]) -> str:
    return f"{duration(lane['generating_s'])} for {lane['tokens']:,} tokens, {duration(lane['loading_s'])} loading"
