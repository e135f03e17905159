"""An instance in check mode."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from .._engine.job import Job
from .._servers.messages import FOREVER
from .._servers.names import normalize
from .._servers.ollama import OllamaClient
from .._types.serving import PlannedSlot
from .models import InstalledModel, Runner
from .server import ManagedServer


class DryRunServer(ManagedServer):
    """Says each change, and then acts as if it had been made. All instances share `pending`."""

    def __init__(
        self,
        client: OllamaClient,
        job: Job,
        timeout: float,
        earlier: Sequence[PlannedSlot],
        pending: dict[str, InstalledModel | None],
    ) -> None:
        super().__init__(client, job, timeout, earlier)
        self._pending = pending
        self.found = super().runners()
        self._runners = list(self.found)

    def find(self, name: str) -> InstalledModel | None:
        return self._pending[normalize(name)] if normalize(name) in self._pending else super().find(name)

    def runners(self) -> list[Runner]:
        return list(self._runners)

    def pull(self, name: str) -> None:
        self._pending[normalize(name)] = InstalledModel(name, normalize(name))
        self._report(f"Would pull {name}")

    def create(self, alias: InstalledModel, base: InstalledModel, parameters: dict[str, int]) -> None:
        self._pending[normalize(alias.name)] = alias
        self._report(f"Would make {alias.name} an alias of {base.name}")

    def copy(self, model: InstalledModel, name: str) -> None:
        self._pending[normalize(name)] = model.named(name)

    def delete(self, name: str, quietly: bool = False) -> None:
        self._pending[normalize(name)] = None
        if not quietly:
            self._report(f"Would remove the alias {name}")

    def load(self, model: InstalledModel, keep_alive: float = FOREVER) -> None:
        self._runners.append(Runner(model.name, model.weights, model, model.size_gb, None, pinned=True))
        self._report(f"Would load {model.name} on {self.url}")

    def pin(self, model: InstalledModel, runner: Runner) -> None:
        if not runner.pinned:
            self._runners[self._runners.index(runner)] = replace(runner, pinned=True)
            self._report(f"Would set {model.name} on {self.url} to stay loaded")

    def unload(self, runner: Runner) -> bool:
        self._runners.remove(runner)
        self._report(f"Would unload {runner.name} from {self.url}")
        return True
