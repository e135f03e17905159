"""Which installed models are worth measuring, and why the others are not."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from .._errors import InputError
from .._text import did_you_mean, excerpt
from . import details, names
from .http import ServerError, Unreachable
from .ollama import OllamaClient
from .sizes import estimated_ram_gb, tier

CLOUD = "a cloud model: requests for it would leave this host"
UNREADABLE = "Ollama cannot describe it"

_TRIES = 3


def discover(client: OllamaClient, settings: Mapping[str, Any]) -> dict[str, Any]:
    """`models` to measure, one for each set of weights; `others`, which benchmark_models left out; `set_aside`."""
    installed = client.installed()
    skipped = {names.normalize(alias["name"]): "models_aliases" for alias in settings["models_aliases"]}
    skipped.update({names.normalize(name): "benchmark_skip_aliases" for name in settings["benchmark_skip_aliases"]})
    set_aside = {entry["name"]: CLOUD for entry in installed.values() if is_remote(entry)}
    local = [entry for entry in installed.values() if entry["name"] not in set_aside]
    with ThreadPoolExecutor(4) as pool:
        shown_all = list(pool.map(lambda entry: _show(client, entry["name"]), local))

    by_weights: dict[str, list[tuple[dict[str, Any], dict[str, Any]]]] = {}
    all_names: dict[str, list[str]] = {}
    for entry, shown in zip(local, shown_all):
        weights = details.weights_of(shown) or entry["digest"]
        all_names.setdefault(weights, []).append(names.normalize(entry["name"]))
        if reason := _why_unusable(entry["name"], shown, skipped):
            set_aside[entry["name"]] = reason
        else:
            by_weights.setdefault(weights, []).append((entry, shown))

    models = []
    for weights, twins in by_weights.items():
        kin = {names.normalize(entry["name"]): entry["digest"] for entry, _ in twins}
        (entry, shown), *duplicates = sorted(twins, key=lambda twin: _claim_to_name(twin[0], twin[1], kin))
        other_names = sorted(duplicate["name"] for duplicate, _ in duplicates)
        set_aside.update(dict.fromkeys(other_names, f"the same weights as {entry['name']}"))
        identity = {"weights": weights, "other_names": other_names, "runner_names": sorted(all_names[weights])}
        models.append({**_describe(entry, shown, settings), **identity})
    models.sort(key=lambda model: model["name"].lower())

    named = {_find(name, models, set_aside)["name"] for name in settings["benchmark_models"]}
    for model in models:
        model["named"] = model["name"] in named
    return {
        "models": [model for model in models if model["named"] or not named],
        "others": [model for model in models if named and not model["named"]],
        "set_aside": dict(sorted(set_aside.items())),
    }


def is_remote(entry: Mapping[str, Any]) -> bool:
    return bool(entry.get("remote_host") or entry.get("remote_model")) or names.is_cloud(entry.get("name", ""))


def _show(client: OllamaClient, name: str) -> dict[str, Any]:
    for _ in range(_TRIES):
        try:
            return OllamaClient(client.url, client.connection.api_key).show(name)
        except Unreachable:
            raise
        except ServerError as error:
            failure = str(error)
    return {"error": failure}


def _why_unusable(name: str, shown: Mapping[str, Any], skipped: Mapping[str, str]) -> str:
    if names.is_own_alias(name):
        return "an alias that 04_models.yml made"
    if names.normalize(name) in skipped:
        return f"an alias listed in {skipped[names.normalize(name)]}"
    if "error" in shown:
        return f"{UNREADABLE} ({shown['error']})"
    if is_remote(shown):
        return CLOUD
    capabilities = shown.get("capabilities") or []
    if "completion" not in capabilities:
        return f"cannot generate text (capabilities: {excerpt(', '.join(capabilities)) or 'none'})"
    return ""


def _claim_to_name(entry: dict[str, Any], shown: dict[str, Any], kin: Mapping[str, str]) -> tuple[Any, ...]:
    """Sorts the names of one set of weights: its own before an alias, a tag before `latest`, then the oldest."""
    parent = names.normalize((shown.get("details") or {}).get("parent_model") or "")
    is_alias = kin.get(parent, entry["digest"]) != entry["digest"]
    return (
        is_alias,
        names.tag(entry["name"]) == "latest",
        details.parameter_of(shown, "num_ctx") or 0,
        entry.get("modified_at") or "",
        len(entry["name"]),
        entry["name"],
    )


def _describe(entry: dict[str, Any], shown: dict[str, Any], settings: Mapping[str, Any]) -> dict[str, Any]:
    size_gb = entry["size"] / 1e9
    about = entry.get("details") or {}
    return {
        "name": entry["name"],
        "digest": entry["digest"],
        "size_gb": round(size_gb, 3),
        "ram_gb": round(estimated_ram_gb(size_gb, settings), 3),
        "tier": tier(size_gb, settings),
        "family": about.get("family") or "",
        "parameter_size": about.get("parameter_size") or "",
        "quantization": about.get("quantization_level") or "",
        "can_think": "thinking" in shown["capabilities"],
        "num_ctx": details.parameter_of(shown, "num_ctx"),
        "trained_context": details.trained_context(shown),
        "kv_bytes_per_token": details.kv_bytes_per_token(shown),
    }


def _find(name: str, models: Sequence[dict[str, Any]], set_aside: Mapping[str, str]) -> dict[str, Any]:
    for model in models:
        if names.answers_to(model, name):
            return model
    reasons = {names.normalize(other): reason for other, reason in set_aside.items()}
    if reason := CLOUD if names.is_cloud(name) else reasons.get(names.normalize(name)):
        raise InputError(f"benchmark_models names {excerpt(name)}, which cannot be measured: {reason}.")
    hint = did_you_mean(name, [model["name"] for model in models], cutoff=0.3)
    raise InputError(f"benchmark_models names {excerpt(name)}, which is not installed.{hint}")
