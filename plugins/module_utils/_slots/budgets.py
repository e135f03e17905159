"""What each instance can keep warm: its memory, and its number of loaded models."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from .._libraries import library
from .._servers.names import answers_to
from .._servers.sizes import DEFAULT_MAX_LOADED, memory_needed_gb
from .._types.layout import SLOTS, Slot, instance_of
from .._types.model import Measurement, ModelInfo
from .._types.selection import InstanceSummary
from .._types.settings import Settings

with library("numpy"):
    import numpy as np


class Budgets:
    """By instance, what is left for the slots beside models_also_warm."""

    def __init__(
        self, instances: Sequence[InstanceSummary], settings: Settings, also_warm: Mapping[str, ModelInfo]
    ) -> None:
        self.instance = [instances.index(instance_of(slot, instances)) for slot in SLOTS]  # by slot
        self.memory_gb = np.array([each.memory_gb or np.inf for each in instances], float)
        self.max_loaded = [
            settings.ollama_max_loaded_models or each.max_loaded or DEFAULT_MAX_LOADED for each in instances
        ]
        self.places = np.array(self.max_loaded)
        for entry in settings.models_also_warm:
            at = next((at for at, each in enumerate(instances) if each.role == entry.instance), 0)
            # A limit that is only assumed costs no slot: 04_models.yml finds out whether there is a further place.
            self.places[at] -= bool(settings.ollama_max_loaded_models or instances[at].max_loaded)
            if model := also_warm.get(entry.model):
                self.memory_gb[at] -= memory_needed_gb(model, instances[at])


def slot_memory_gb(
    measured: Measurement, slot: Slot, instances: Sequence[InstanceSummary], settings: Settings
) -> float:
    """In this slot, at the largest context that a need or an alias would serve it with."""
    contexts = [
        alias.num_ctx or 0
        for alias in settings.models_aliases
        if alias.slot == slot.number or (alias.model and answers_to(measured.model, alias.model))
    ]
    context = max([settings.need(slot.category).served_context or 0, *contexts]) or None
    return memory_needed_gb(measured.model, instance_of(slot, instances), context, measured.footprint)
