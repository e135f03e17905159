"""The Ollama instances of a host: reached, located, and given their memory."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, repeat

from .._host.placement import Placement, locate
from .._servers.http import Unreachable
from .._servers.ollama import OllamaClient
from .._types.host import Host
from .._types.layout import NODES
from .._types.records import InstanceRecord
from .._types.settings import Settings
from .lock import instance_key


@dataclass
class Instance:
    role: str  # a key of NODES; a host's only instance has the first
    client: OllamaClient
    placement: Placement
    threads: int | None  # the count that fits
    memory_gb: float | None

    @property
    def url(self) -> str:
        return self.client.url

    def describe(self) -> InstanceRecord:
        return InstanceRecord(
            role=self.role,
            url=self.url,
            version=self.client.version,
            threads=self.threads,
            memory_gb=self.memory_gb and round(self.memory_gb, 1),
            cpus=self.placement.cpus,
            nodes=self.placement.nodes,
            pinned=self.placement.pinned,
        )


def reach_instances(settings: Settings, api_key: str | None, host: Host) -> list[Instance]:
    """One for each distinct URL. A host with one NUMA node may lack the second, if that is at its default URL."""
    clients: dict[str, OllamaClient] = {}
    for role, url in settings.urls.items():
        if instance_key(url) in clients:
            continue
        client = OllamaClient(url, api_key)
        try:
            client.greet()
            clients[instance_key(url)] = client
        except Unreachable as error:
            if not clients:
                raise
            if not (url == Settings().urls[role] and len(host.nodes) == 1):
                raise Unreachable(f"{error} To use one instance, give both variables the same value.") from error
    return place_instances(list(clients.values()), settings, host)


def place_instances(clients: Sequence[OllamaClient], settings: Settings, host: Host) -> list[Instance]:
    """An instance for each client that has been greeted. Any beyond the roles in NODES have none."""
    return [
        Instance(
            role,
            client,
            placement,
            settings.ollama_num_thread or placement.threads,
            settings.ollama_instance_memory_gb or (None if client.simulated else placement.memory_gb),
        )
        for role, client, placement in zip(chain(NODES, repeat("")), clients, locate([c.url for c in clients], host))
    ]
