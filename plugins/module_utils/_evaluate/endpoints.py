"""The servers of an evaluation: reached, and asked what they serve."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .._engine.crew import Lane
from .._engine.instances import Instance, place_instances
from .._engine.residency import Residency
from .._errors import InputError, SlotbenchError
from .._host.addresses import local_addresses, split_address
from .._host.topology import Host
from .._servers import names
from .._servers.discovery import CLOUD, discover
from .._servers.http import ServerError, TimedOut, Unreachable
from .._servers.ollama import OllamaClient
from .._servers.openai import OpenAIClient

OLLAMA, OPENAI = "ollama", "openai"
MAX_UNNAMED_MODELS = 30  # a longer list is a hosted catalogue, where asking every model costs money

_NO_CHAT_TYPES = ("embedding", "embeddings", "rerank", "image", "audio", "moderation", "transcribe", "video")
_NO_CHAT_NAME = re.compile(r"embed|rerank|minilm|whisper|moderation|dall-e|\b(bge|tts)\b", re.IGNORECASE)


@dataclass(eq=False)
class Endpoint:
    api: str
    client: OllamaClient | OpenAIClient
    instance: Instance | None = None  # the Ollama that serves it, where we can manage what is loaded
    models: list[dict[str, Any]] = field(default_factory=list)
    set_aside: dict[str, str] = field(default_factory=dict)

    @property
    def url(self) -> str:
        return self.client.url

    @property
    def simulated(self) -> bool:
        return self.instance.simulated if self.instance else getattr(self.client, "simulated", False)

    def open_lane(self, settings: Mapping[str, Any]) -> Lane:
        if not self.instance:
            return Lane(self.client)
        return Lane(
            self.client, Residency(self.instance.client, self.instance.memory_gb, settings["benchmark_load_timeout"])
        )

    def describe(self) -> dict[str, Any]:
        return {**(self.instance.describe() if self.instance else {}), "url": self.url, "api": self.api}


def from_instances(instances: Sequence[Instance], settings: Mapping[str, Any]) -> list[Endpoint]:
    """The host's own instances, as endpoints."""
    return [_stocked(Endpoint(OLLAMA, instance.client, instance), settings) for instance in instances]


def reach_endpoints(entries: Sequence[Mapping[str, Any]], settings: Mapping[str, Any], host: Host) -> list[Endpoint]:
    """An endpoint for each entry of `url`, `api` and `api_key`."""
    greeted = {entry["url"]: ollama for entry in entries if (ollama := _ollama_at(entry, host))}
    instances = dict(zip(greeted, place_instances(list(greeted.values()), settings, host)))
    endpoints = []
    for entry in entries:
        url = entry["url"]
        client = instances[url].client if entry["api"] == OLLAMA else OpenAIClient(url, entry["api_key"])
        endpoints.append(_stocked(Endpoint(entry["api"], client, instances.get(url)), settings))
    return endpoints


def unknown_model(name: str) -> dict[str, Any]:
    """A model of which only the name is known. It gets the longest timeout."""
    return {"name": name, "digest": None, "tier": "large"}


def _ollama_at(entry: Mapping[str, Any], host: Host) -> tuple[OllamaClient, dict[str, Any]] | None:
    """The entry's Ollama and its greeting. One behind a /v1 on this host counts, since its slots need our care."""
    url = entry["url"]
    if entry["api"] == OLLAMA:
        client = OllamaClient(url, entry["api_key"])
        try:
            return client, client.greet()
        except Unreachable as error:
            raise _unreachable(url, error.__cause__ or error) from error
        except SlotbenchError as error:
            raise SlotbenchError(str(error).replace("ollama_api_key", "its api_key in evaluate_endpoints")) from error
    if not local_addresses(split_address(url)[0], host.name, Path("/")):
        return None
    client = OllamaClient(url.removesuffix("/v1"), entry["api_key"])
    try:
        about = client.ping()
        return (client, about) if "version" in about and "models" in client.connection.call("/api/ps") else None
    except ServerError:
        return None


def _stocked(endpoint: Endpoint, settings: Mapping[str, Any]) -> Endpoint:
    client = endpoint.client
    if endpoint.instance:
        found = discover(endpoint.instance.client, {**settings, "benchmark_models": []})
        endpoint.models, endpoint.set_aside = found["models"], found["set_aside"]
    if isinstance(client, OpenAIClient):
        client.switchable = {model["name"] for model in endpoint.models if model["can_think"]}
        endpoint.models = [{**model, "digest": None} for model in endpoint.models]  # that API vouches for none
        if not endpoint.instance:
            _list_models(endpoint, client, settings["benchmark_models"])
    return endpoint


def _list_models(endpoint: Endpoint, client: OpenAIClient, wanted: Sequence[str]) -> None:
    named = set(map(names.normalize, wanted))
    for entry in _listing(client, wanted):
        name = entry["id"]
        if names.is_cloud(name):
            endpoint.set_aside[name] = CLOUD
        elif entry.get("type") in _NO_CHAT_TYPES:
            endpoint.set_aside[name] = f"cannot generate text (type: {entry['type']})"
        elif _NO_CHAT_NAME.search(name) and names.normalize(name) not in named:
            endpoint.set_aside[name] = "by its name no chat model; name it in benchmark_models if it is one"
        else:
            endpoint.models.append(unknown_model(name))
    if len(endpoint.models) > MAX_UNNAMED_MODELS and not wanted:
        raise InputError(f"{client.url} serves {len(endpoint.models)} models. Name those to ask in benchmark_models.")


def _listing(client: OpenAIClient, wanted: Sequence[str]) -> list[dict[str, Any]]:
    """What the server lists. One that lists nothing is taken to serve what is wanted."""
    try:
        listed, problem = client.models(), "the list is empty"
    except (Unreachable, TimedOut) as error:
        raise _unreachable(client.url, error) from error
    except ServerError as error:
        if error.status == 401:
            raise SlotbenchError(f"{client.url} refused access ({error}). Check its api_key.") from error
        listed, problem = [], str(error)
    if not (listed or wanted):
        raise InputError(f"{client.url} lists no models ({problem}). Check the URL, or name them in benchmark_models.")
    return listed or [{"id": name} for name in wanted]


def _unreachable(url: str, cause: BaseException) -> Unreachable:
    return Unreachable(f"Nothing answers at {url} ({cause}). Start the server there, or correct the URL.")
