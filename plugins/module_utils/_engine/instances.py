"""The one or two Ollama instances of a host: reached, located, and given their memory."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import chain, repeat
from typing import Any

from .._host.placement import Placement, locate
from .._host.topology import Host
from .._servers.http import Unreachable
from .._servers.ollama import OllamaClient
from .._slots.layout import NODES
from .crew import Lane
from .lock import instance_key
from .residency import Residency


@dataclass
class Instance:
    role: str  # general or coding; a host's only instance is the general one
    client: OllamaClient
    version: str
    simulated: bool
    placement: Placement
    threads: int | None  # the count that fits
    memory_gb: float | None

    @property
    def url(self) -> str:
        return self.client.url

    def open_lane(self, settings: Mapping[str, Any]) -> Lane:
        return Lane(self.client, Residency(self.client, self.memory_gb, settings["benchmark_load_timeout"]))

    def describe(self) -> dict[str, Any]:
        where = {key: value for key, value in asdict(self.placement).items() if key in ("cpus", "nodes", "pinned")}
        return {
            "role": self.role,
            "url": self.url,
            "version": self.version,
            "threads": self.threads,
            "memory_gb": self.memory_gb and round(self.memory_gb, 1),
            **where,
        }


def reach_instances(
    urls: Sequence[str], api_key: str | None, settings: Mapping[str, Any], host: Host
) -> list[Instance]:
    """The general instance and, unless the host has only one, the coding instance."""
    clients: dict[str, OllamaClient] = {}
    for url in urls:
        clients.setdefault(instance_key(url), OllamaClient(url, api_key))
    greeted = []
    for position, client in enumerate(clients.values()):
        try:
            greeted.append((client, client.greet()))
        except Unreachable as error:
            if not position:
                raise
            if not (settings["coding_url_is_default"] and len(host.nodes) == 1):
                raise Unreachable(f"{error} To use one instance, give both variables the same value.") from error
    return place_instances(greeted, settings, host)


def place_instances(
    greeted: Sequence[tuple[OllamaClient, Mapping[str, Any]]], settings: Mapping[str, Any], host: Host
) -> list[Instance]:
    """An instance for each client and its `version` message. Any beyond the first two have no role."""
    placements = locate([client.url for client, _ in greeted], host)
    return [
        Instance(
            role,
            client,
            str(about["version"]),
            bool(about.get("simulated")),
            placement,
            settings["ollama_num_thread"] or placement.threads,
            settings["ollama_instance_memory_gb"] or (None if about.get("simulated") else placement.memory_gb),
        )
        for role, (client, about), placement in zip(chain(NODES, repeat("")), greeted, placements)
    ]
