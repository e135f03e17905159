"""The Ollama instances of a host: reached, located, and given their memory."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, repeat

from .._host.placement import Placement, locate
from .._servers.http import Unreachable
from .._servers.messages import Loaded
from .._servers.ollama import OllamaClient
from .._servers.sizes import GB_PER_MIB, cache_gb, runner_memory_gb, runs_in_parallel
from .._types.host import Host
from .._types.layout import NODES
from .._types.model import Footprint, ModelInfo
from .._types.records import InstanceRecord
from .._types.settings import Settings
from .._types.state import Learned
from .lock import instance_key

_KEEPS_OLD_PROMPTS = (0, 30)  # from this version on
_OLLAMA_CACHE_MIB = 8192
_TELLING_CACHE_GB = 0.3  # a smaller one is lost among a runner's other buffers


@dataclass
class Instance:
    """What cannot be read from the server's environment is learned from the models that it loads."""

    role: str  # a key of NODES; a host's only instance has the first
    client: OllamaClient
    placement: Placement
    threads: int | None  # the count that fits
    memory_gb: float | None
    learned: Learned = field(default_factory=Learned)

    @property
    def url(self) -> str:
        return self.client.url

    def describe(self) -> InstanceRecord:
        """As it is known now. A record is an InstanceSummary, which is what `memory_needed_gb` takes."""
        place, learned = self.placement, self.learned
        version = tuple(int(part) for part in re.findall(r"\d+", self.client.version)[:2])
        keeps_prompts = version >= _KEEPS_OLD_PROMPTS or version == (0, 0)  # a build from source is taken to be new
        cache_mib = _OLLAMA_CACHE_MIB if place.cache_ram_mib is None else place.cache_ram_mib
        return InstanceRecord(
            role=self.role,
            url=self.url,
            version=self.client.version,
            threads=self.threads,
            memory_gb=self.memory_gb and round(self.memory_gb, 2),
            max_loaded=place.max_loaded,
            num_ctx=place.num_ctx or learned.num_ctx,
            parallel=place.parallel or learned.parallel,
            gpu=learned.gpu,
            prompt_cache_gb=round(cache_mib * GB_PER_MIB, 2) if keeps_prompts else 0,
            prompt_cache_bounded=keeps_prompts and place.cache_ram_mib is not None,
            cpus=place.cpus,
            nodes=place.nodes,
            pinned=place.pinned,
        )

    def observe(self, model: ModelInfo, runner: Loaded, num_ctx: int | None) -> Footprint:
        """Learn from a runner that was just loaded with the option `num_ctx`."""
        learned, context, size_gb = self.learned, runner.context_length, runner.size / 1e9
        if context and not (num_ctx or model.num_ctx) and context != model.trained_context:
            learned.num_ctx = context
        if runner.size_vram == runner.size and abs(size_gb - model.size_gb) < 0.002:
            return Footprint()  # Ollama could not read its runner's log, and gives the file's size for both
        learned.gpu = bool(learned.gpu or runner.size_vram)
        learned.gpu_was_full = learned.gpu_was_full or 0 < runner.size_vram < runner.size
        learned.vram_gb = max(learned.vram_gb, runner.size_vram / 1e9)
        one_gb = cache_gb(model, context or 0)
        is_telling = one_gb > max(_TELLING_CACHE_GB, 0.02 * model.size_gb) and "vision" not in model.capabilities
        if is_telling and runs_in_parallel(model):
            at_most = max(int((size_gb - model.size_gb) / one_gb + 0.1), 1)
            learned.parallel = min(learned.parallel or at_most, at_most)
        return Footprint(round(size_gb, 3), round(runner.size_vram / 1e9, 3), context, self.describe().parallel)

    def gpu_room_gb(self) -> float:
        """How much of a model a GPU may take. Where its size is unknown, Ollama's own test has to decide."""
        learned = self.learned
        if learned.gpu is False:
            return 0
        if learned.gpu and not learned.gpu_was_full:
            return self.placement.vram_gb or math.inf
        return self.placement.vram_gb or learned.vram_gb

    def lacks_memory_for(self, model: ModelInfo, num_ctx: int | None = None, seen: Footprint | None = None) -> str:
        """Why it cannot hold the model even alone, or nothing if it can, for all we know."""
        needed_gb = runner_memory_gb(model, self.describe(), num_ctx, seen)
        if not self.memory_gb or needed_gb <= self.memory_gb + (0 if seen and seen.vram_gb else self.gpu_room_gb()):
            return ""
        return f"needs about {needed_gb:.1f} GB of memory, and ollama_instance_memory_gb is {self.memory_gb:.1f}"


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
