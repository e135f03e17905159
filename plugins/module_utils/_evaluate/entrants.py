"""The models of an evaluation, each with the endpoints that can serve it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from .._engine.examiner import Answer
from .._errors import InputError
from .._servers.discovery import CLOUD
from .._servers.names import answers_to, is_cloud, normalize
from .._servers.sizes import memory_needed_gb
from .._text import did_you_mean, excerpt
from .endpoints import Endpoint

Offers = dict[Endpoint, dict[str, Any]]  # one model, as each endpoint describes it


@dataclass(eq=False)
class Entrant:
    name: str  # on the leaderboard
    offers: Offers
    answers: dict[tuple[str, int], Answer] = field(default_factory=dict)  # by task id and seed
    problem: str = ""  # why some tasks were never put to it
    memory_gb: float | None = None

    @property
    def digest(self) -> str | None:
        """None unless every endpoint vouches for the weights."""
        digests = {model["digest"] for model in self.offers.values()}
        return digests.pop() if len(digests) == 1 else None

    @property
    def size_gb(self) -> float:
        return max(model.get("size_gb", 0) for model in self.offers.values())


def enrol(endpoints: Sequence[Endpoint], wanted: Sequence[str]) -> tuple[list[Entrant], dict[str, str]]:
    """The entrants, and the reason for each model that is left out. With `wanted`, only those are considered."""
    set_aside = {name: reason for endpoint in endpoints for name, reason in endpoint.set_aside.items()}
    for name in wanted:
        _require_served(name, endpoints, set_aside)
    by_name: dict[str, Offers] = {}
    for endpoint in endpoints:
        for model in endpoint.models:
            if not wanted or any(answers_to(model, name) for name in wanted):
                by_name.setdefault(normalize(model["name"]), {}).setdefault(endpoint, model)

    entrants = []
    expected = set(map(normalize, wanted or set_aside)) - by_name.keys()
    left_out = {name: why for name, why in set_aside.items() if normalize(name) in expected}
    for offers in by_name.values():
        for name, alike in _by_weights(offers).items():
            if fitting := {endpoint: model for endpoint, model in alike.items() if not too_big(endpoint, model)}:
                entrants.append(Entrant(name, fitting))
            else:
                left_out[name] = too_big(*next(iter(alike.items())))
    if not entrants:
        reasons = "".join(f" Left out: {excerpt(name)}, {why}." for name, why in list(left_out.items())[:5])
        raise InputError(f"There is no model to evaluate at {', '.join(each.url for each in endpoints)}.{reasons}")
    return entrants, left_out


def too_big(endpoint: Endpoint, model: Mapping[str, Any]) -> str:
    """Why the endpoint cannot hold the model, or nothing if it can, for all we know."""
    memory_gb = endpoint.instance and endpoint.instance.memory_gb
    if not memory_gb or memory_needed_gb(model) <= memory_gb:
        return ""
    return f"needs about {memory_needed_gb(model):.1f} GB, but ollama_instance_memory_gb is {memory_gb:.1f}"


def _by_weights(offers: Offers) -> dict[str, Offers]:
    """The offers under one name stay together, unless their digests show different weights."""
    name = next(iter(offers.values()))["name"]
    if len({model["digest"] for model in offers.values()} - {None}) < 2:
        return {name: offers}
    apart: dict[str, Offers] = {}
    for endpoint, model in offers.items():
        apart.setdefault(f"{name}@{model['digest'][:12]}" if model["digest"] else name, {})[endpoint] = model
    return apart


def _require_served(name: str, endpoints: Sequence[Endpoint], set_aside: Mapping[str, str]) -> None:
    served = [model for endpoint in endpoints for model in endpoint.models]
    if any(answers_to(model, name) for model in served):
        return
    reason = next((why for other, why in set_aside.items() if normalize(other) == normalize(name)), "")
    if reason or is_cloud(name):
        raise InputError(f"benchmark_models names {excerpt(name)}, which cannot be evaluated: {reason or CLOUD}.")
    hint = did_you_mean(name, [model["name"] for model in served], cutoff=0.3)
    raise InputError(f"benchmark_models names {excerpt(name)}, which no endpoint serves.{hint}")
