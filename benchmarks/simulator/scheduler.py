"""One instance's loaded models, kept and evicted by the rules of Ollama's scheduler."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from plugins.module_utils._errors import InputError
from plugins.module_utils._servers.names import display

from .client import ApiError, Client
from .fleet import Fleet
from .log import Event
from .model import GB, Model
from .runner import POLL, Runner, Turns

DEFAULT_KEEP_ALIVE = 300.0
_LOAD_OPTIONS = ("num_ctx", "num_batch", "num_thread", "use_mmap", "main_gpu", "num_gpu", "shift")
_LOAD_DEFAULTS = {"num_batch": 512, "num_thread": 0, "main_gpu": 0, "num_gpu": -1}
_UNLOAD_SECONDS = 0.1
_WARM_SECONDS = 0.02  # what `load_duration` reads when the model is loaded


class Scheduler:
    """Hands out runners, loading and evicting as needed."""

    def __init__(self, index: int, fleet: Fleet, log: list[Event]) -> None:
        self._index, self._fleet, self._log = index, fleet, log
        self._runners: dict[str, Runner] = {}
        self._lock = threading.RLock()
        self._loads = Turns()

    def resident(self) -> list[Runner]:
        """The runners, after dropping those whose time is up."""
        with self._lock:
            for runner in list(self._runners.values()):
                if not runner.users and runner.expires <= time.time():
                    self._drop(runner, "expired" if runner.keep_alive else "requested")
            return list(self._runners.values())

    def needs_load(self, model: Model, options: dict[str, Any]) -> bool:
        with self._lock:
            self.resident()
            runner = self._runners.get(model.blob(self._fleet.seed))
            if not runner or runner.dead or not (runner.keep_alive or runner.users):
                return True
            return not runner.ready or runner.options != self._load_options(model, options)

    def ram_bytes(self) -> int:
        return sum(runner.ram_bytes for runner in self.resident())

    def out_of_memory(self) -> bool:
        return self.ram_bytes() > self._fleet.memory_gb * GB

    def kill(self, model: Model) -> None:
        if not (runner := self._runners.get(model.blob(self._fleet.seed))):
            raise InputError(f"{model.name} is not loaded on instance {self._index}.")
        runner.dead = True

    def unload(self, model: Model) -> None:
        """Let a runner go soon after its last request ends."""
        with self._lock:
            if runner := self._runners.get(model.blob(self._fleet.seed)):
                runner.keep_alive, runner.expires = 0, time.time() + _UNLOAD_SECONDS * self._fleet.time_scale

    @contextmanager
    def runner(
        self, model: Model, options: dict[str, Any], keep_alive: float | None, client: Client, fails: bool = False
    ) -> Iterator[tuple[Runner, float]]:
        """A runner for one request, and the simulated seconds that it took to get. With `fails`, a load does."""
        seconds = _WARM_SECONDS
        client.spend(seconds)
        runner = self._reuse(model, options)
        if not runner:
            with self._loads.take(client) as waited:
                runner = self._reuse(model, options)
                seconds += waited
                if not runner:
                    runner = self._new_runner(model, options, keep_alive)
                    seconds += self._make_room(runner, client) + self._load(runner, client, fails)
        if keep_alive is not None:
            runner.keep_alive = keep_alive
        try:
            yield runner, seconds
        finally:
            with self._lock:
                runner.users -= 1
                runner.expires = time.time() + runner.keep_alive

    def _reuse(self, model: Model, options: dict[str, Any]) -> Runner | None:
        with self._lock:
            if self.needs_load(model, options):
                return None
            runner = self._runners[model.blob(self._fleet.seed)]
            runner.users += 1
            return runner

    def _new_runner(self, model: Model, options: dict[str, Any], keep_alive: float | None) -> Runner:
        seconds = DEFAULT_KEEP_ALIVE if keep_alive is None else keep_alive
        seed = self._fleet.seed
        size = model.resident_bytes(options["num_ctx"], self._fleet.instance(self._index).num_parallel)
        return Runner(model, model.blob(seed), model.digest(seed), self._load_options(model, options), seconds, size)

    def _load_options(self, model: Model, options: dict[str, Any]) -> dict[str, Any]:
        """The options that a runner is started with; asking for others reloads it."""
        given = {key: options[key] for key in _LOAD_OPTIONS if options.get(key) not in (None, _LOAD_DEFAULTS.get(key))}
        if self._fleet.runs_llama_server:
            given["num_ctx"] = min(given["num_ctx"], model.context_length)
        return given

    def _on_gpu(self, new: Runner, runners: list[Runner]) -> int:
        """The bytes of a new runner that go to the GPU."""
        if new.options.get("num_gpu") == 0:
            return 0
        if new.model.gpu_share is not None:
            return round(new.size * new.model.gpu_share)
        taken = sum(runner.size_vram for runner in runners if not runner.dead)
        return max(min(new.size, round(self._fleet.instance(self._index).vram_gb * GB) - taken), 0)

    def _make_room(self, new: Runner, client: Client) -> float:
        """Evict one runner after another, each when it falls idle, until the new one fits."""
        waited = 0.0
        while victim := self._victim(new):
            before = victim.turns.worked
            cause = "died" if victim.dead else "reloaded" if victim.blob == new.blob else "evicted"
            while not self._drop_if_idle(victim, cause):
                client.pause(POLL)
            waited += victim.turns.worked - before
        if new.ram_bytes > self._fleet.memory_gb * GB and not self._fleet.runs_llama_server:
            needed, free = new.ram_bytes / 2**30, self._fleet.memory_gb * GB / 2**30
            message = f"model requires more system memory ({needed:.1f} GiB) than is available ({free:.1f} GiB)"
            raise ApiError(500, message)
        return waited

    def _victim(self, new: Runner) -> Runner | None:
        runners = self.resident()
        twin = next((runner for runner in runners if runner.blob == new.blob), None)
        new.size_vram = self._on_gpu(new, runners)
        fits = self._fleet.runs_llama_server or self.ram_bytes() + new.ram_bytes <= self._fleet.memory_gb * GB
        if twin or (fits and len(runners) < self._fleet.max_loaded):
            return twin
        return min(runners, key=lambda runner: (runner.users > 0, runner.keep_alive, runner.blob), default=None)

    def _load(self, runner: Runner, client: Client, fails: bool) -> float:
        options = {**runner.options, "keep_alive": -1 if runner.keep_alive == math.inf else runner.keep_alive}
        event = Event(self._index, "load", display(runner.model.name), options=options)
        self._log.append(event)
        runner.expires = time.time() + runner.keep_alive
        with self._lock:
            self._runners[runner.blob] = runner
        try:
            client.spend(runner.model.load_time())
            if fails or self.out_of_memory():
                process = "llama-server" if self._fleet.runs_llama_server else "llama runner"
                cause = "error loading model" if fails else "signal: killed"
                raise ApiError(500, f"{process} process has terminated: {cause}")
        except (ConnectionError, ApiError) as error:
            with self._lock:
                del self._runners[runner.blob]
            event.finish("failed" if isinstance(error, ApiError) else "disconnected")
            raise
        self._loads.worked += runner.model.load_time()
        runner.ready = True
        event.finish("done")
        return runner.model.load_time()

    def _drop_if_idle(self, runner: Runner, cause: str) -> bool:
        with self._lock:
            if not runner.users and self._runners.get(runner.blob) is runner:
                self._drop(runner, cause)
            return not runner.users

    def _drop(self, runner: Runner, cause: str) -> None:
        del self._runners[runner.blob]
        event = Event(self._index, "unload", display(runner.model.name))
        event.finish(cause)
        self._log.append(event)
