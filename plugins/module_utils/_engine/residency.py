"""Loading models on one instance within its memory, and putting back what was there."""

from __future__ import annotations

import contextlib
import re
import time
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from .._errors import SlotbenchError
from .._servers.http import ServerError
from .._servers.names import normalize
from .._servers.ollama import FOREVER, OllamaClient
from .._servers.sizes import memory_needed_gb

_LOAD_OPTIONS = ("num_ctx", "num_thread")  # a request that differs in these reloads the model
_YEAR = 365 * 86400


def keep_alive_left(runner: Mapping[str, Any]) -> float:
    """Seconds until an entry of /api/ps expires: FOREVER when it never does, 0 when it has."""
    stamp = re.sub(r"\.\d+", "", runner["expires_at"]).replace("Z", "+00:00")  # Python 3.9 reads neither
    left = datetime.fromisoformat(stamp).timestamp() - time.time()
    return FOREVER if left > 100 * _YEAR else max(left, 0)


class Residency:
    """Remembers what an instance holds when it is made; `restore` brings that back."""

    def __init__(self, client: OllamaClient, memory_gb: float | None, load_timeout: float) -> None:
        self.client = client
        self.memory_gb = memory_gb
        self.load_timeout = load_timeout
        self.load_seconds: dict[str, float] = {}  # by model, of its first real load
        self.resident_gb: dict[str, float] = {}
        self.seconds_loading = 0.0
        self._found = self._runners()
        self._ours: set[str] = set()  # the names that we loaded
        self._used: set[str] = set()  # all names of those weights, whose runners our requests may have shared
        self._current: tuple[str, dict[str, Any]] | None = None

    def fits(self, model: Mapping[str, Any], num_ctx: int | None = None) -> bool:
        return self.memory_gb is None or memory_needed_gb(model, num_ctx) <= self.memory_gb

    def ensure_loaded(self, model: Mapping[str, Any], options: Mapping[str, Any]) -> None:
        """Load the model as a request with `options` needs it, so that the request's time holds no load."""
        name = model["name"]
        load_options = {key: options[key] for key in _LOAD_OPTIONS if key in options}
        if self._current == (name, load_options):
            return
        self._current = None
        self._ours.add(normalize(name))
        self._used.update(model["runner_names"])
        was_resident = self._make_room(model, load_options.get("num_ctx"))
        started = time.monotonic()
        self.client.load(name, load_options, self.load_timeout)
        seconds = time.monotonic() - started
        self.seconds_loading += seconds
        if not was_resident:
            self.load_seconds.setdefault(name, seconds)
        for key, runner in self._runners().items():
            if key in model["runner_names"]:
                self.resident_gb[name] = runner["size"] / 1e9
        self._current = (name, load_options)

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
        except SlotbenchError as error:
            return [f"{self.client.url} could not be left as it was found ({error}). Run 04_models.yml."]
        for key in self._ours.intersection(runners).difference(self._found):
            self._unload(runners[key])
        for key, found in self._found.items():
            if key in runners and key not in self._used:
                continue  # any change in its expiry is another client's doing
            try:
                self._bring_back(found, runners.get(key))
            except SlotbenchError as error:
                problems.append(f"{found['name']} could not be loaded again on {self.client.url} ({error}).")
        return problems

    def _bring_back(self, found: Mapping[str, Any], now: Mapping[str, Any] | None) -> None:
        name, left, context = found["name"], keep_alive_left(found), found.get("context_length")
        if now and now.get("context_length") == context and abs(keep_alive_left(now) - left) < 2:
            return
        if left == 0:
            self.client.unload(name)
            return
        options: dict[str, Any] = {}
        self.client.load(name, options, self.load_timeout, left)
        if self._runners().get(normalize(name), found).get("context_length") != context:
            # Only now: /api/ps shows a clamped size, and asking for that would make the next plain client reload.
            options["num_ctx"] = context
        if options or left != FOREVER:  # the clock started when the load ended, so it is set once more
            self.client.load(name, options, self.load_timeout, keep_alive_left(found) or 1)

    def _make_room(self, model: Mapping[str, Any], num_ctx: int | None) -> bool:
        """Unload until the model fits, ours first: Ollama counts the whole host's memory, not the node's."""
        runners = self._runners()
        others = sorted(
            (key for key in runners if key not in model["runner_names"]),
            key=lambda key: (key in self._found, key not in self._ours),
        )
        was_resident = len(others) < len(runners)
        room_gb = float("inf") if self.memory_gb is None else self.memory_gb - memory_needed_gb(model, num_ctx)
        while others and sum(runners[key]["size"] for key in others) / 1e9 > room_gb:
            self._unload(runners[others.pop(0)])
        return was_resident

    def _unload(self, runner: Mapping[str, Any]) -> None:
        """One that was removed from the store, or that another client keeps busy, is left to expire."""
        with contextlib.suppress(ServerError):
            self.client.unload(runner["name"])

    def _runners(self) -> dict[str, dict[str, Any]]:
        return {normalize(runner["name"]): runner for runner in self.client.resident()}
