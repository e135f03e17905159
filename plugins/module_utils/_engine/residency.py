"""Loading models on one instance within its memory, and putting back what was there."""

from __future__ import annotations

import contextlib
import time

from .._errors import SlotbenchError
from .._servers.http import ServerError
from .._servers.messages import FOREVER, Loaded
from .._servers.names import normalize
from .._servers.sizes import memory_needed_gb
from .._types.model import Footprint, ModelInfo
from .._types.reply import Options
from .instances import Instance


class Residency:
    """Remembers what an instance holds when it is made; `restore` brings that back."""

    def __init__(self, instance: Instance, load_timeout: float) -> None:
        self.instance, self.client, self.memory_gb = instance, instance.client, instance.memory_gb
        self.load_timeout = load_timeout
        self.load_seconds: dict[str, float] = {}  # by model, of its first real load
        self.footprints: dict[str, Footprint] = {}
        self._found = self._runners()
        self._ours: set[str] = set()  # the names that we loaded
        self._used: set[str] = set()  # all names of those weights, whose runners our requests may have shared
        self._current: tuple[str, Options] | None = None

    def ensure_loaded(self, model: ModelInfo, options: Options) -> float:
        """Load the model as a request with `options` needs it, apart from that request. Returns the seconds spent."""
        load_options: Options = {}
        for key in ("num_ctx", "num_thread"):  # a request that differs in these reloads the model
            if key in options:
                load_options[key] = options[key]
        if self._current == (model.name, load_options):
            return 0
        self._current = None
        self._ours.add(normalize(model.name))
        self._used.update(model.runner_names)
        was_resident = self._make_room(model, options.get("num_ctx"))
        started = time.monotonic()
        self.client.load(model.name, load_options, self.load_timeout)
        seconds = time.monotonic() - started
        if not was_resident:
            self.load_seconds.setdefault(model.name, seconds)
        for key, runner in self._runners().items():
            if key in model.runner_names:
                self.footprints[model.name] = self.instance.observe(model, runner, options.get("num_ctx"))
        self._current = (model.name, load_options)
        return seconds

    def forget(self) -> None:
        """After a failure, nothing is known to be loaded."""
        self._current = None

    def restore(self) -> list[str]:
        """Unload what we loaded and bring back what we displaced, with its expiry. Returns what went wrong."""
        if not self._ours:
            return []
        problems = []
        try:
            runners = self._runners()
            for key in self._ours.intersection(runners).difference(self._found):
                self._unload(runners[key])
        except SlotbenchError as error:
            return [f"{self.client.url} could not be left as it was found ({error}). Run 04_models.yml."]
        for key, found in self._found.items():
            if key in runners and key not in self._used:
                continue  # any change in its expiry is another client's doing
            try:
                self._bring_back(found, runners.get(key))
            except SlotbenchError as error:
                problems.append(f"{found.name} could not be loaded again on {self.client.url} ({error}).")
        return problems

    def _bring_back(self, found: Loaded, now: Loaded | None) -> None:
        left, context = found.keep_alive_left(), found.context_length
        if now and now.context_length == context and abs(now.keep_alive_left() - left) < 2:
            return
        if left == 0:
            self.client.unload(found.name)
            return
        options: Options = {}
        self.client.load(found.name, options, self.load_timeout, left)
        if context and self._runners().get(found.key, found).context_length != context:
            # Only now: /api/ps shows a clamped size, and asking for that would make the next plain client reload.
            options["num_ctx"] = context
        if options or left != FOREVER:  # the clock started when the load ended, so it is set once more
            self.client.load(found.name, options, self.load_timeout, found.keep_alive_left() or 1)

    def _make_room(self, model: ModelInfo, num_ctx: int | None) -> bool:
        """Unload until the model fits, ours first: Ollama counts the whole host's memory, not the node's."""
        runners = self._runners()
        others = sorted(
            (key for key in runners if key not in model.runner_names),
            key=lambda key: (key in self._found, key not in self._ours),
        )
        was_resident = len(others) < len(runners)
        room_gb = (
            float("inf")
            if self.memory_gb is None
            else self.memory_gb - memory_needed_gb(model, self.instance.describe(), num_ctx)
        )
        while others and sum(runners[key].size for key in others) / 1e9 > room_gb:
            self._unload(runners[others.pop(0)])
        return was_resident

    def _unload(self, runner: Loaded) -> None:
        """One that was removed from the store, or that another client keeps busy, is left to expire."""
        with contextlib.suppress(ServerError):
            self.client.unload(runner.name)

    def _runners(self) -> dict[str, Loaded]:
        return {runner.key: runner for runner in self.client.resident()}
