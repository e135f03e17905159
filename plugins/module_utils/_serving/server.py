"""One instance: what it has and holds, and every change that serving makes to it."""

from __future__ import annotations

import threading
import time
from collections.abc import Sequence
from typing import Any

from .._engine.job import Job
from .._errors import InputError
from .._servers.discovery import CLOUD
from .._servers.http import ServerError, TimedOut
from .._servers.messages import FOREVER, Installed, Loaded, Shown
from .._servers.names import is_cloud, is_own_alias, normalize
from .._servers.ollama import OllamaClient
from .._text import duration
from .._types.serving import PlannedSlot
from .models import InstalledModel, Runner

_UNLOAD_SECONDS = 120  # a runner first finishes the replies that it is writing
_ORPHAN_SECONDS = 2
_PROGRESS_SECONDS = 5


class ManagedServer:
    """Each change is said on the job, and sets `changed`. `timeout` bounds a load, and a pull's standstill.

    `earlier` are the slots of the last run, by which a runner is known after `ollama rm` or a new pull of its model.
    """

    def __init__(self, client: OllamaClient, job: Job, timeout: float, earlier: Sequence[PlannedSlot] = ()) -> None:
        self.client, self.job, self.timeout = client, job, timeout
        self.url = client.url
        self.changed = False
        self._earlier = {digest: slot.weights for slot in earlier for digest in slot.digests.values()}
        self._shown: dict[str, Shown] = {}  # by digest
        client.retry.stopped = job.cancelled
        job.on_cancel(client.connection.abort)

    def installed(self) -> dict[str, Installed]:
        return self.client.installed()

    def find(self, name: str) -> InstalledModel | None:
        """The installed model of that name. One in the cloud is an error, before any request names it."""
        entry = self.installed().get(normalize(name))
        if is_cloud(name) or (entry and entry.is_remote):
            raise InputError(f"{name} is {CLOUD}")
        return self._describe(entry) if entry else None

    def runners(self) -> list[Runner]:
        return self.identify(self.client.resident())

    def identify(self, resident: Sequence[Loaded]) -> list[Runner]:
        by_digest = {entry.digest: entry for entry in self.installed().values() if not is_cloud(entry.name)}

        def model_of(digest: str) -> InstalledModel | None:
            if digest in by_digest:
                return self._describe(by_digest[digest])
            ours = (entry for entry in by_digest.values() if is_own_alias(entry.name) and digest in self._earlier)
            return next((model for model in map(self._describe, ours) if model.weights == self._earlier[digest]), None)

        return [
            Runner(
                entry.name,
                entry.digest,
                model_of(entry.digest),
                entry.ram_gb,
                entry.context_length,
                entry.keep_alive_left() == FOREVER,
            )
            for entry in resident
        ]

    def runner(self, weights: str) -> Runner | None:
        return next((runner for runner in self.runners() if runner.weights == weights), None)

    def pull(self, name: str) -> None:
        self.job.say(f"Pulling {name} through {self.url}")
        self.client.retry.run(lambda: self._follow_pull(name))
        self._report(f"Pulled {name}")

    def create(self, alias: InstalledModel, base: InstalledModel, parameters: dict[str, int]) -> None:
        self.client.create(alias.name, base.name, parameters, alias.system)
        self._report(f"Made {alias.name} an alias of {base.name}")

    def copy(self, model: InstalledModel, name: str) -> None:
        self.client.copy(model.name, name)

    def delete(self, name: str, quietly: bool = False) -> None:
        self.client.delete(name)
        if not quietly:
            self._report(f"Removed the alias {name}")

    def load(self, model: InstalledModel, keep_alive: float = FOREVER) -> None:
        """Load as a plain client would, with no options."""
        started = time.monotonic()
        self.client.load(model.name, {}, self.timeout, keep_alive)
        self._report(f"Loaded {model.name} on {self.url} in {duration(time.monotonic() - started)}")

    def pin(self, model: InstalledModel, runner: Runner) -> None:
        """Take the expiry off a runner. This also undoes a client's own options, which /api/ps does not show."""
        self.client.load(model.name, {}, self.timeout, FOREVER)
        if self.runner(model.weights) != runner:
            self._report(f"Set {model.name} on {self.url} to stay loaded")

    def unload(self, runner: Runner) -> bool:
        """Whether it went. Ollama unloads by weights, so a runner whose weights have lost their name may not."""
        model = runner.model or self.find(runner.name)
        if model is None or (runner.model is None and self.runner(model.weights)):
            return False
        self.client.load(model.name, {}, self.timeout, keep_alive=0)
        deadline = time.monotonic() + min(self.timeout, _UNLOAD_SECONDS if runner.model else _ORPHAN_SECONDS)
        while any(entry.digest == runner.digest for entry in self.client.resident()):
            if time.monotonic() > deadline:
                if runner.model:
                    raise TimedOut(f"{runner.name} has to be unloaded first, but a client keeps it busy")
                return False
            self.client.retry.pause(0.05)
        self._report(f"Unloaded {runner.name} from {self.url}")
        return True

    def _describe(self, entry: Installed) -> InstalledModel:
        if entry.digest not in self._shown:
            self._shown[entry.digest] = self.client.show(entry.name)
        return InstalledModel.from_api(entry, self._shown[entry.digest])

    def _follow_pull(self, name: str) -> None:
        """Say how far it is now and then, and break it off when it stands still."""
        seen: set[tuple[Any, Any]] = set()
        said = advanced = time.monotonic()
        ended = threading.Event()

        def watch() -> None:
            while not ended.wait(advanced + self.timeout - time.monotonic()):
                if time.monotonic() >= advanced + self.timeout:
                    self.client.connection.abort()
                    return

        threading.Thread(target=watch, daemon=True).start()
        try:
            for message in self.client.pull(name):
                if (step := (message.get("status"), message.get("completed"))) not in seen:
                    seen.add(step)
                    advanced = time.monotonic()
                if advanced - said > _PROGRESS_SECONDS and (total := message.get("total")):
                    said = advanced
                    self.job.say(f"  {name}: {message.get('completed', 0) / total:.0%} of {total / 1e9:.1f} GB")
        except ServerError as error:
            if time.monotonic() >= advanced + self.timeout:
                stalled = TimedOut(f"no progress for {self.timeout:g} s; see benchmark_load_timeout")
                stalled.final = True
                raise stalled from error
            raise
        finally:
            ended.set()

    def _report(self, line: str) -> None:
        self.changed = True
        self.job.say(line)
