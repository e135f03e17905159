"""The servers of an evaluation: reached, and asked what they serve."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

from .._engine.instances import place_instances
from .._engine.workers import ServerWorker
from .._errors import InputError, SlotbenchError
from .._host.addresses import local_addresses, split_address
from .._servers import names
from .._servers.discovery import CLOUD, discover, why_excluded
from .._servers.http import ServerError, TimedOut, Unreachable
from .._servers.ollama import OllamaClient
from .._servers.openai import OpenAIClient
from .._types.codec import Json
from .._types.host import Host
from .._types.model import Listing, ModelInfo
from .._types.settings import EndpointEntry, Settings

MAX_UNNAMED_MODELS = 30  # a longer list is a hosted catalogue, where asking every model costs money

_NO_CHAT_TYPES = ("embedding", "embeddings", "rerank", "image", "audio", "moderation", "transcribe", "video")
_NO_CHAT_NAME = re.compile(r"embed|rerank|minilm|whisper|moderation|dall-e|\b(bge|tts)\b", re.IGNORECASE)


def reach_endpoints(entries: Sequence[EndpointEntry], settings: Settings, host: Host) -> list[ServerWorker]:
    ollamas = {entry.url: client for entry in entries if (client := _ollama_at(entry, host))}
    instances = dict(zip(ollamas, place_instances(list(ollamas.values()), settings, host)))
    return [
        ServerWorker(
            ollamas[entry.url] if entry.api == OllamaClient.api else OpenAIClient(entry.url, entry.api_key),
            instances.get(entry.url),
        )
        for entry in entries
    ]


def served_by(worker: ServerWorker, settings: Settings) -> Listing:
    """All its models, whatever benchmark_models says."""
    server = worker.server
    if not worker.instance:
        return _openai_listing(cast(OpenAIClient, server), settings)
    listing = discover(worker.instance.client, replace(settings, benchmark_models=[]))
    if isinstance(server, OpenAIClient):
        server.ollama = worker.instance.client
        server.switchable = {model.name for model in listing.models if model.can_think}
        listing.models = [replace(model, digest=None) for model in listing.models]  # that API vouches for none
    return listing


def refusal_warnings(workers: Sequence[ServerWorker]) -> list[str]:
    return [warning for each in workers if isinstance(each.server, OpenAIClient) for warning in each.server.warnings()]


def _ollama_at(entry: EndpointEntry, host: Host) -> OllamaClient | None:
    """The entry's Ollama. One behind a /v1 on this host counts, since its slots need our care."""
    if entry.api == OllamaClient.api:
        client = OllamaClient(entry.url, entry.api_key)
        try:
            client.greet()
        except Unreachable as error:
            raise _unreachable(entry.url, error.__cause__ or error) from error
        except SlotbenchError as error:
            raise SlotbenchError(str(error).replace("ollama_api_key", "its api_key in evaluate_endpoints")) from error
        return client
    if not local_addresses(split_address(entry.url)[0], host.name, Path("/")):
        return None
    client = OllamaClient(entry.url.removesuffix("/v1"), entry.api_key)
    try:
        client.ping()
        return client if client.version and "models" in client.connection.call("/api/ps") else None
    except ServerError:
        return None


def _openai_listing(client: OpenAIClient, settings: Settings) -> Listing:
    wanted = settings.benchmark_models
    named, listing = set(map(names.normalize, wanted)), Listing([], [], {})
    for entry in _entries(client, wanted):
        name = entry["id"]
        if names.is_cloud(name):
            listing.set_aside[name] = CLOUD
        elif excluded := why_excluded([name], settings):
            listing.set_aside[name] = excluded
        elif entry.get("type") in _NO_CHAT_TYPES:
            listing.set_aside[name] = f"cannot generate text (type: {entry['type']})"
        elif _NO_CHAT_NAME.search(name) and names.normalize(name) not in named:
            listing.set_aside[name] = "by its name no chat model; name it in benchmark_models if it is one"
        else:
            listing.models.append(ModelInfo(name))
    if len(listing.models) > MAX_UNNAMED_MODELS and not wanted:
        raise InputError(f"{client.url} serves {len(listing.models)} models. Name those to ask in benchmark_models.")
    return listing


def _entries(client: OpenAIClient, wanted: Sequence[str]) -> list[Json]:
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
