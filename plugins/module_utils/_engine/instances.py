"""The Ollama instances of a host: reached, located, and given their memory."""

from __future__ import annotations

import contextlib
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, repeat

from .._host.placement import Placement, locate
from .._servers.http import ServerError, Unreachable
from .._servers.messages import Loaded
from .._servers.ollama import OllamaClient
from .._servers.sizes import DEFAULT_CONTEXT, GB_PER_MIB, cache_gb, runner_memory_gb, runs_in_parallel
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
    learned: Learned = field(default_factory=Learned)  # from an earlier run, until this one's first load
    other_work: float | None = None
    _seen: Learned = field(default_factory=Learned)

    @property
    def url(self) -> str:
        return self.client.url

    @property
    def prompt_cache_gb(self) -> float:
        """The most that each runner keeps of old prompts."""
        version = tuple(int(part) for part in re.findall(r"\d+", self.client.version)[:2])
        if version < _KEEPS_OLD_PROMPTS and version != (0, 0):  # a build from source is taken to be new
            return 0
        mib = self.placement.cache_ram_mib
        return round((_OLLAMA_CACHE_MIB if mib is None else mib) * GB_PER_MIB, 2)

    def runners(self) -> dict[str, Loaded]:
        return {runner.key: runner for runner in self.client.resident()}

    def unload(self, runner: Loaded) -> None:
        """One that was removed from the store, or that another client keeps busy, is left to expire."""
        with contextlib.suppress(ServerError):
            self.client.unload(runner.name)

    def describe(self) -> InstanceRecord:
        """As it is known now. A record is an InstanceSummary, which is what `memory_needed_gb` takes."""
        place, learned = self.placement, self.learned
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
            prompt_cache_gb=self.prompt_cache_gb,
            prompt_cache_bounded=place.cache_ram_mib is not None,
            cpus=place.cpus,
            nodes=place.nodes,
            pinned=place.pinned,
            other_work=self.other_work,
        )

    def observe(self, model: ModelInfo, runner: Loaded, num_ctx: int | None) -> Footprint:
        """Learn from a runner that was just loaded with the option `num_ctx`."""
        seen, context, size_gb = self._seen, runner.context_length, runner.size / 1e9
        if context and not (num_ctx or model.num_ctx):
            is_clamped = context == model.trained_context  # the default is then no less than this
            if not is_clamped or context > (self.learned.num_ctx or DEFAULT_CONTEXT):
                seen.num_ctx = context
        # Where Ollama cannot read its runner's log it gives the file's size for both, even on a CPU.
        is_measured = not (runner.size_vram == runner.size and abs(size_gb - model.size_gb) < 0.002)
        if is_measured:
            seen.gpu = bool(seen.gpu or runner.size_vram)
            seen.gpu_was_full = seen.gpu_was_full or 0 < runner.size_vram < runner.size
            seen.vram_gb = max(seen.vram_gb, runner.size_vram / 1e9)
            one_gb = cache_gb(model, context or 0)
            is_telling = one_gb > max(_TELLING_CACHE_GB, 0.02 * model.size_gb) and "vision" not in model.capabilities
            if is_telling and runs_in_parallel(model):
                at_most = max(int((size_gb - model.size_gb) / one_gb + 0.1), 1)
                seen.parallel = min(seen.parallel or at_most, at_most)
        earlier = self.learned
        self.learned = replace(
            seen, num_ctx=seen.num_ctx or earlier.num_ctx, parallel=seen.parallel or earlier.parallel
        )
        if not is_measured:
            return Footprint()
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
