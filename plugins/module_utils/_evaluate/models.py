"""The models of an evaluation, each with the servers that offer it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from .._engine.workers import ServerWorker
from .._errors import InputError
from .._servers.discovery import find_named
from .._servers.names import answers_to, normalize
from .._text import excerpt
from .._types.model import Listing, ModelInfo

Offers = dict[ServerWorker, ModelInfo]


def choose_models(
    listings: Mapping[ServerWorker, Listing], wanted: Sequence[str]
) -> tuple[dict[str, Offers], dict[str, str]]:
    """By name, the models to ask and the reasons for those left out. With `wanted`, only those are considered."""
    set_aside = {name: reason for listing in listings.values() for name, reason in listing.set_aside.items()}
    served = [(worker, model) for worker, listing in listings.items() for model in listing.models]
    for name in wanted:
        find_named(name, [model for __, model in served], set_aside, absent="no endpoint serves")
    by_name: dict[str, Offers] = {}
    for worker, model in served:
        if not wanted or any(answers_to(model, name) for name in wanted):
            by_name.setdefault(normalize(model.name), {}).setdefault(worker, model)

    chosen = {}
    expected = set(map(normalize, wanted or set_aside)) - by_name.keys()
    left_out = {name: why for name, why in set_aside.items() if normalize(name) in expected}
    for name, offers in (pair for each in by_name.values() for pair in _by_weights(each).items()):
        too_big = {worker: worker.lacks_memory_for(model) for worker, model in offers.items()}
        if fitting := {worker: model for worker, model in offers.items() if not too_big[worker]}:
            chosen[name] = fitting
        else:
            left_out[name] = next(iter(too_big.values()))
    if not chosen:
        reasons = "".join(f" Left out: {excerpt(name)}, {why}." for name, why in list(left_out.items())[:5])
        raise InputError(f"There is no model to evaluate at {', '.join(each.url for each in listings)}.{reasons}")
    return chosen, left_out


def _by_weights(offers: Offers) -> dict[str, Offers]:
    """The offers under one name stay together, unless their digests show different weights."""
    name = next(iter(offers.values())).name
    if len({model.digest for model in offers.values()} - {None}) < 2:
        return {name: offers}
    apart: dict[str, Offers] = {}
    for worker, model in offers.items():
        apart.setdefault(f"{name}@{model.digest[:12]}" if model.digest else name, {})[worker] = model
    return apart
