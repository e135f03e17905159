"""Figures from earlier runs, for installed models that this run does not measure."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from .._engine.model_run import ModelRun
from .._servers.names import answers_to
from .._types import stored
from .._types.codec import decode, encode
from .._types.layout import SLOTS
from .._types.model import Measurement, ModelInfo
from .._types.selection import Basis, Selection
from .._types.state import StoredFigures
from .._types.task import CATEGORIES

_BASES_KEPT = 8


class Earlier:
    """The host's own figures come first, then the previous selection's. `basis` says what is comparable."""

    def __init__(self, state_dir: Path, selection: Selection | None, basis: Basis, simulated: bool) -> None:
        self.path = state_dir / "figures.json"
        self.selection, self.basis = selection, basis
        if selection and selection.basis.fingerprint and selection.simulated != simulated:
            self.selection = replace(selection, all_metrics={})
        self.holders = {slot.key: selection.holder(slot.key) for slot in SLOTS} if selection else {}
        self._by_basis = (stored.recall(StoredFigures, self.path) or StoredFigures()).by_basis
        self._by_digest = self._by_basis.pop(basis.fingerprint, {})

    def measurements(self, models: Iterable[ModelInfo]) -> dict[str, Measurement]:
        """Of those that have comparable figures."""
        return {model.name: kept for model in models if (kept := self._measurement(model))}

    def is_incomparable(self, model: ModelInfo) -> bool:
        """Whether the previous selection ranks this model by figures that cannot stand beside this run's."""
        return bool(self._selected(model)) and self._measurement(model) is None

    def completed(self, measured: Measurement, untested: Sequence[str]) -> Measurement:
        """With its earlier results in the categories that this run cannot test."""
        kept = self._measurement(measured.model) if untested else None
        if kept is None:
            return measured
        outcomes = {**measured.outcomes, **{name: kept.outcomes.get(name, "") for name in untested}}
        coding, general = ((kept if name in untested else measured).tally(name) for name in CATEGORIES)
        return replace(measured, coding=coding, general=general, outcomes=outcomes)

    def usual_speeds(self, models: Iterable[ModelInfo]) -> dict[str, float]:
        """Those in the previous selection or, if that was made on a slow day, those that it remembers."""
        remembered = self.selection.usual_speeds if self.selection else {}
        selected = ((model.name, self._selected(model)) for model in models)
        return {name: remembered.get(name, each.speed.avg_tok_per_sec) for name, each in selected if each}

    def described(self, model: ModelInfo) -> ModelInfo:
        """As the previous selection knew it, if the server can give only its name."""
        metrics = self.selection and not model.digest and self.selection.all_metrics.get(model.name)
        return replace(metrics.model, name=model.name) if metrics else model

    def last_speeds(self, runs: Sequence[ModelRun]) -> dict[ModelRun, float]:
        return {run: speed for run in runs if (speed := self._speed(run.model))}

    def _speed(self, model: ModelInfo) -> float | None:
        """Its last known speed, under any profile."""
        known = (figures.get(model.digest or "") for figures in (self._by_digest, *self._by_basis.values()))
        return next((each.speed.avg_tok_per_sec for each in (*known, self._selected(model)) if each), None)

    def remember(self, measured: Iterable[Measurement], installed: Iterable[ModelInfo]) -> None:
        figures = {**self._by_digest, **{each.model.digest or "": each for each in measured}}
        digests = {model.digest for model in installed}
        by_basis = dict(list(self._by_basis.items())[1 - _BASES_KEPT :])
        by_basis[self.basis.fingerprint] = {digest: each for digest, each in figures.items() if digest in digests}
        stored.write(self.path, StoredFigures(by_basis))

    def _measurement(self, model: ModelInfo) -> Measurement | None:
        if kept := self._by_digest.get(model.digest or ""):
            return replace(kept, model=model, source="host")
        if (kept := self._selected(model)) and self._selection_is_comparable():
            return replace(kept, model=model, source="selection")
        return None

    def _selected(self, model: ModelInfo) -> Measurement | None:
        for name, metrics in self.selection.all_metrics.items() if self.selection else ():
            if answers_to(model, name) and metrics.model.weights in ("", model.weights):
                return decode(Measurement, encode(metrics))
        return None

    def _selection_is_comparable(self) -> bool:
        theirs = self.selection.basis if self.selection else Basis(profile="")
        return (
            theirs.fingerprint == self.basis.fingerprint if theirs.fingerprint else theirs.profile == self.basis.profile
        )
