"""Figures from earlier runs, for installed models that this run does not measure."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .._errors import InputError
from .._files import FORMAT_VERSION, PRIVATE, read_json, write_atomically
from .._servers.names import answers_to
from .._types.task import CATEGORIES
from .layout import SLOTS

_MAX_BYTES = 50_000_000
_BASES_KEPT = 8


class Earlier:
    """The host's own figures come first, then the previous selection's. `basis` says what is comparable."""

    def __init__(self, state_dir: Path, selection: Mapping[str, Any], basis: Mapping[str, Any]) -> None:
        self.path = state_dir / "figures.json"
        self.selection = selection
        self.basis = basis
        self._by_basis: dict[str, dict[str, Any]] = {}
        with contextlib.suppress(InputError, KeyError, TypeError, ValueError):  # lost figures are measured again
            self._by_basis = dict(read_json(self.path, _MAX_BYTES)["by_basis"])
        self._by_digest = self._by_basis.pop(basis["fingerprint"], {})

    def holders(self) -> dict[str, str]:
        return {slot.key: self.selection[slot.key] for slot in SLOTS if slot.key in self.selection}

    def measurement(self, model: Mapping[str, Any]) -> dict[str, Any] | None:
        """The model's comparable figures, if there are any."""
        if stored := self._by_digest.get(model["digest"]):
            return {**stored, **model, "source": "host"}
        metrics = self._selected(model)
        if not metrics or not self._selection_is_comparable():
            return None
        forms = {f"{category}_form": metrics.get(f"{category}_quality") for category in CATEGORIES}
        return {**forms, **metrics, **model, "source": "selection"}

    def is_incomparable(self, model: Mapping[str, Any]) -> bool:
        """Whether the previous selection ranks this model by figures that cannot stand beside this run's."""
        return bool(self._selected(model)) and self.measurement(model) is None

    def speed(self, model: Mapping[str, Any]) -> float | None:
        """Its last known speed, under any profile."""
        known = (figures.get(model["digest"]) for figures in (self._by_digest, *self._by_basis.values()))
        return next((each["avg_tok_per_sec"] for each in (*known, self._selected(model)) if each), None)

    def remember(self, measured: Mapping[str, Mapping[str, Any]], installed_digests: set[str]) -> None:
        figures = {**self._by_digest, **{measurement["digest"]: measurement for measurement in measured.values()}}
        by_basis = dict(list(self._by_basis.items())[1 - _BASES_KEPT :])
        by_basis[self.basis["fingerprint"]] = {key: each for key, each in figures.items() if key in installed_digests}
        write_atomically(self.path, json.dumps({"format_version": FORMAT_VERSION, "by_basis": by_basis}), PRIVATE)

    def _selected(self, model: Mapping[str, Any]) -> dict[str, Any] | None:
        for name, metrics in self.selection.get("all_metrics", {}).items():
            if answers_to(model, name) and metrics.get("weights", model["weights"]) == model["weights"]:
                return metrics
        return None

    def _selection_is_comparable(self) -> bool:
        if "format_version" not in self.selection:  # the predecessor's format, whose method is `classic`
            return self.basis["profile"] == "classic"
        return self.selection.get("basis", {}).get("fingerprint") == self.basis["fingerprint"]
