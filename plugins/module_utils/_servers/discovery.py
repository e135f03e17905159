"""Which installed models are worth measuring, and why the others are not."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from .._errors import InputError
from .._text import did_you_mean, excerpt
from .._types.model import Listing, ModelInfo
from .._types.settings import Settings
from . import names
from .http import ServerError
from .lineage import base_of
from .messages import Installed, Shown
from .ollama import OllamaClient
from .sizes import estimated_ram_gb, tier

CLOUD = "a cloud model: requests for it would leave this host"
EXCLUDED = "excluded by benchmark_exclude"
UNREADABLE = "Ollama cannot describe it"


def discover(client: OllamaClient, settings: Settings) -> Listing:
    """One model for each set of weights, and a reason for every other name."""
    installed = client.installed().values()
    set_aside = {entry.name: CLOUD for entry in installed if entry.is_remote}
    local = [entry for entry in installed if not entry.is_remote]
    with ThreadPoolExecutor(4) as pool:
        shown_all = list(pool.map(lambda entry: _show(client, entry.name), local))

    all_names: dict[str, list[str]] = {}
    for entry, (shown, __) in zip(local, shown_all):
        all_names.setdefault(shown.weights or entry.digest, []).append(names.normalize(entry.name))

    also_warm = {}
    by_weights: dict[str, list[tuple[Installed, Shown]]] = {}
    for entry, (shown, error) in zip(local, shown_all):
        weights = shown.weights or entry.digest
        for wanted in settings.models_also_warm:
            if names.normalize(wanted.model) == names.normalize(entry.name):
                also_warm[wanted.model] = replace(describe(entry, shown, settings), runner_names=all_names[weights])
        skipped = _why_skipped(entry.name, settings) or why_excluded(all_names[weights], settings)
        if reason := skipped or error or _why_unusable(shown):
            set_aside[entry.name] = reason
        else:
            by_weights.setdefault(weights, []).append((entry, shown))

    models = []
    for weights, twins in by_weights.items():
        kin = {names.normalize(entry.name): entry.digest for entry, __ in twins}
        (entry, shown), *duplicates = sorted(twins, key=lambda twin: _claim_to_name(twin[0], twin[1], kin))
        other_names = sorted(duplicate.name for duplicate, __ in duplicates)
        set_aside.update(dict.fromkeys(other_names, f"the same weights as {entry.name}"))
        model = describe(entry, shown, settings)
        models.append(replace(model, other_names=other_names, runner_names=sorted(all_names[weights])))
    models.sort(key=lambda model: model.name.lower())

    named = {find_named(name, models, set_aside).name for name in settings.benchmark_models}
    return Listing(
        [replace(model, named=bool(named)) for model in models if model.name in named or not named],
        [model for model in models if named and model.name not in named],
        dict(sorted(set_aside.items())),
        also_warm,
    )


def describe(entry: Installed, shown: Shown, settings: Settings) -> ModelInfo:
    size_gb, cache = entry.size / 1e9, shown.architecture.cache_cost()
    return ModelInfo(
        name=entry.name,
        digest=entry.digest,
        weights=shown.weights or entry.digest,
        size_gb=round(size_gb, 3),
        ram_gb=round(estimated_ram_gb(size_gb, settings), 3),
        tier=tier(size_gb, settings),
        family=entry.details.family,
        parameter_size=entry.details.parameter_size,
        quantization=entry.details.quantization_level,
        base=base_of(entry, shown),
        capabilities=shown.capabilities,
        can_think="thinking" in shown.capabilities,
        num_ctx=shown.parameter("num_ctx"),
        trained_context=shown.trained_context,
        kv_bytes_per_token=cache.whole,
        window_bytes_per_token=cache.windowed,
        window=cache.window,
    )


def find_named(
    name: str, models: Sequence[ModelInfo], set_aside: Mapping[str, str], absent: str = "is not installed"
) -> ModelInfo:
    """The model that an entry of benchmark_models means."""
    for model in models:
        if names.answers_to(model, name):
            return model
    reasons = {names.normalize(other): reason for other, reason in set_aside.items()}
    if reason := CLOUD if names.is_cloud(name) else reasons.get(names.normalize(name)):
        raise InputError(f"benchmark_models names {excerpt(name)}, which cannot be measured: {reason}.")
    hint = did_you_mean(name, [model.name for model in models], cutoff=0.3)
    raise InputError(f"benchmark_models names {excerpt(name)}, which {absent}.{hint}")


def why_excluded(known_as: Sequence[str], settings: Settings) -> str:
    """Given every name of one model. Our own aliases do not count, since they move from model to model."""
    for pattern in settings.benchmark_exclude:
        if any(names.matches(name, pattern) for name in known_as if not names.is_own_alias(name)):
            return f"{EXCLUDED} ({excerpt(pattern)})"
    return ""


def _show(client: OllamaClient, name: str) -> tuple[Shown, str]:
    """On a connection of its own, so that several can run at once."""
    try:
        return OllamaClient(client.url, client.connection.api_key).show(name), ""
    except ServerError as error:
        return Shown(), f"{UNREADABLE} ({error})"


def _why_skipped(name: str, settings: Settings) -> str:
    if names.is_own_alias(name):
        return "an alias that 04_models.yml made"
    if names.normalize(name) in map(names.normalize, settings.benchmark_skip_aliases):
        return "an alias listed in benchmark_skip_aliases"
    if any(names.normalize(name) == names.normalize(alias.name) for alias in settings.models_aliases):
        return "an alias listed in models_aliases"
    return ""


def _why_unusable(shown: Shown) -> str:
    if shown.remote_host:
        return CLOUD
    if "completion" not in shown.capabilities:
        return f"cannot generate text (capabilities: {excerpt(', '.join(shown.capabilities)) or 'none'})"
    return ""


def _claim_to_name(entry: Installed, shown: Shown, kin: Mapping[str, str]) -> tuple[object, ...]:
    """Sorts the names of one set of weights: its own before an alias, a tag before `latest`, then the oldest."""
    is_alias = kin.get(names.normalize(shown.details.parent_model), entry.digest) != entry.digest
    is_latest = names.tag(entry.name) == "latest"
    return is_alias, is_latest, shown.parameter("num_ctx") or 0, entry.modified_at, len(entry.name), entry.name
