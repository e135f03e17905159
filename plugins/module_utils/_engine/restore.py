"""Leaving an instance as it was found, even if the worker that changed it was killed."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from .._errors import SlotbenchError
from .._servers.http import ServerError, TimedOut
from .._servers.messages import FOREVER, Loaded
from .._servers.names import normalize
from .._servers.retry import lacks_memory
from .._servers.sizes import DEFAULT_MAX_LOADED
from .._types import stored
from .._types.model import ModelInfo
from .._types.reply import Options
from .instances import Instance
from .lock import instance_key
from .store import fingerprint


@dataclass
class StoredResidents(stored.Stored):
    """Kept from a run's first load until the instance is restored. Names are normalized."""

    found: dict[str, Loaded] = field(default_factory=dict)
    ours: list[str] = field(default_factory=list)  # the names that we loaded
    used: list[str] = field(default_factory=list)  # all names of those weights, whose runners we may have shared


def forget_residents(state_dir: Path, urls: Iterable[str]) -> None:
    """Once the slots have been arranged anew, what an unfinished run found there must not come back."""
    for url in urls:
        with contextlib.suppress(OSError):
            _path(state_dir, url).unlink()


def _path(state_dir: Path, url: str) -> Path:
    return state_dir / "restore" / f"{fingerprint(instance_key(url))}.json"


class Restorer:
    """Notes what an instance holds when it is made, together with what an unfinished run had found there."""

    def __init__(self, instance: Instance, state_dir: Path, load_timeout: float) -> None:
        self.instance, self.client = instance, instance.client
        self.state_dir, self.load_timeout = state_dir, load_timeout
        unfinished = stored.recall(StoredResidents, _path(state_dir, instance.url))
        self.note = unfinished or StoredResidents()
        self.found = self.note.found
        for key, runner in instance.runners().items():
            if not unfinished or (key not in (*self.found, *self.note.ours) and self._fits_beside_found(runner)):
                self.found[key] = runner
        self._errors: dict[str, str] = {}

    def before_loading(self, model: ModelInfo) -> None:
        if normalize(model.name) not in self.note.ours:
            self.note.ours.append(normalize(model.name))
            self.note.used += model.runner_names
            with contextlib.suppress(SlotbenchError):  # the reply store reports a folder that cannot be written
                stored.write(_path(self.state_dir, self.instance.url), self.note)

    def restore(self) -> list[str]:
        """Unload what we loaded, bring back what is missing with its expiry, and check. Returns what is amiss."""
        if not (self.found or self.note.ours):
            return []
        try:
            cold = self._restore()
        except SlotbenchError as error:
            return [
                f"{self.client.url} could not be left as it was found ({error}), so its slots may be cold. "
                "Run 04_models.yml."
            ]
        forget_residents(self.state_dir, [self.instance.url])
        return [
            f"{self.found[key].name} was warm before the run and is now cold on {self.client.url} "
            f"({self._errors.get(key, 'other models took its place')}). Run 04_models.yml."
            for key in cold
        ]

    def _restore(self) -> list[str]:
        for key, runner in self.instance.runners().items():
            if key in self.note.ours and key not in self.found:
                self.instance.unload(runner)
        newcomers = self._newcomers()
        for key in self.found:
            self._bring_back(key)
        # What other clients loaded meanwhile gives way, but only where it keeps an earlier model out.
        for __ in range(len(newcomers) + 1):
            if not (crowded_out := [key for key in self._cold() if key not in self._errors]):
                break
            for runner in self._newcomers()[:1]:
                self.instance.unload(runner)
            for key in crowded_out:
                self._bring_back(key)
        return self._cold()

    def _newcomers(self) -> list[Loaded]:
        """Those that would expire first come first."""
        runners = [runner for key, runner in self.instance.runners().items() if key not in self.found]
        return sorted(runners, key=lambda runner: (runner.keep_alive_left() == FOREVER, runner.keep_alive_left()))

    def _cold(self) -> list[str]:
        runners = self.instance.runners()
        return [key for key, found in self.found.items() if key not in runners and found.keep_alive_left()]

    def _bring_back(self, key: str) -> None:
        found, now = self.found[key], self.instance.runners().get(key)
        left = found.keep_alive_left()
        if now and now.context_length == found.context_length and abs(now.keep_alive_left() - left) < 2:
            return
        if now and key not in self.note.used and (left != FOREVER or now.keep_alive_left() == FOREVER):
            return  # another client's doing, which is undone only where it would let a slot expire
        try:
            if left:
                self._load(found, is_resident=now is not None)
            elif now:
                self.instance.unload(now)
        except TimedOut:
            raise  # each of the others would take as long
        except ServerError as error:
            if not (lacks_memory(error) and self._newcomers()):
                self._errors[key] = str(error)

    def _load(self, found: Loaded, is_resident: bool) -> None:
        if not (is_resident or self._has_room_for(found)):
            raise ServerError("other models have taken its memory")
        options: Options = {}
        left, context = found.keep_alive_left(), found.context_length
        self.client.load(found.name, options, self.load_timeout, left or 1)
        if context and self.instance.runners().get(found.key, found).context_length != context:
            # Only now: /api/ps shows a clamped size, and asking for that would make the next plain client reload.
            options["num_ctx"] = context
        if options or left != FOREVER:  # the clock started when the load ended, so it is set once more
            self.client.load(found.name, options, self.load_timeout, found.keep_alive_left() or 1)

    def _fits_beside_found(self, runner: Loaded) -> bool:
        """A model that came after a run was killed may have taken the place of one that it had found."""
        together = [runner, *(found for found in self.found.values() if found.keep_alive_left())]
        has_place = len(together) <= (self.instance.placement.max_loaded or DEFAULT_MAX_LOADED)
        return has_place and sum(each.ram_gb for each in together) <= (self.instance.memory_gb or math.inf)

    def _has_room_for(self, found: Loaded) -> bool:
        """The models that were found fitted together, whatever we take the instance's memory to be."""
        taken_gb = sum(runner.ram_gb for runner in self.instance.runners().values())
        return not (self._newcomers() and self.instance.memory_gb and taken_gb + found.ram_gb > self.instance.memory_gb)
