"""Which models are measured, on which workers and at what context, and why the others are not."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from .._engine.model_run import ModelRun
from .._engine.workers import ServerWorker
from .._errors import InputError
from .._servers.discovery import CLOUD, UNREADABLE
from .._servers.names import answers_to, is_cloud, normalize
from .._text import did_you_mean, excerpt
from .._types.layout import EMPTY, SLOTS
from .._types.model import Listing, ModelInfo, Unmeasured
from .._types.settings import Settings
from .._types.task import CATEGORIES
from .needs import known_lack


class Admission:
    """`left_out` has the models that cannot hold a slot, and `unmeasured` those that might but cannot be asked."""

    def __init__(self, listing: Listing, workers: Sequence[ServerWorker], settings: Settings) -> None:
        self.listing, self.workers, self.settings = listing, workers, settings
        self.left_out = dict(listing.set_aside)
        unreadable = {name: why for name, why in self.left_out.items() if why.startswith(UNREADABLE)}
        self.unmeasured = {name: Unmeasured(ModelInfo(name), why) for name, why in unreadable.items()}
        self.warnings = [f"{name} could not be measured: {why}." for name, why in unreadable.items()]
        self._pins = {slot.number: pin for slot in SLOTS if (pin := settings.pin(slot.number)) and pin != EMPTY}
        for number, pin in self._pins.items():
            self._check_pin(f"slot{number}_model", pin)

    def offers(self) -> Iterator[tuple[ModelInfo, list[ServerWorker]]]:
        """Each model that may meet some category's needs, with the workers that have it."""
        installed = {worker: worker.instance.client.installed() for worker in self.workers if worker.instance}
        for model in self.listing.models:
            entries = {worker: own.get(normalize(model.name)) for worker, own in installed.items()}
            having = [worker for worker, entry in entries.items() if entry and entry.digest == model.digest]
            lacks = [known_lack(model, self.settings.need(category)) for category in CATEGORIES]
            if all(lacks) or not having:
                self._leave_out(model, " and ".join(dict.fromkeys(lacks)) if having else "is not installed")
            else:
                yield model, having

    def fit(self, runs: Sequence[ModelRun], in_use: Sequence[ServerWorker]) -> list[ModelRun]:
        """Those that a worker in use can hold, each at the largest context that it needs and that fits."""
        fitting = []
        for run in runs:
            model, workers = run.model, [worker for worker in run.offers if worker in in_use]
            needs = (need for need in map(self.settings.need, CATEGORIES) if not known_lack(model, need))
            contexts = sorted({need.served_context or 0 for need in needs}, reverse=True)
            for context in contexts:
                if able := [worker for worker in workers if not worker.lacks_memory_for(model, context or None)]:
                    run.offers, run.options = dict.fromkeys(able, model), {"num_ctx": context} if context else {}
                    fitting.append(run)
                    break
            else:
                if workers:
                    self._leave_out(model, workers[0].lacks_memory_for(model, contexts[-1] or None))
                else:
                    self.unmeasured[model.name] = Unmeasured(model, "is installed only on an instance that is not used")
        return fitting

    def _leave_out(self, model: ModelInfo, reason: str) -> None:
        if any(answers_to(model, pin) for pin in self._pins.values()):  # its memory still counts
            self.unmeasured[model.name] = Unmeasured(model, reason)
        else:
            self.left_out[model.name] = reason

    def _check_pin(self, variable: str, pin: str) -> None:
        models = [*self.listing.models, *self.listing.others]
        if any(answers_to(model, pin) for model in models):
            return
        reasons = {normalize(name): why for name, why in self.left_out.items() if name not in self.unmeasured}
        if reason := CLOUD if is_cloud(pin) else reasons.get(normalize(pin)):
            raise InputError(f"{variable} names {excerpt(pin)}, which cannot hold a slot: {reason}.")
        if hint := did_you_mean(pin, [model.name for model in models], cutoff=0.85):
            self.warnings.append(f"{variable} names {excerpt(pin)}.{hint}")
