"""Loading models on one instance within its memory. Ollama counts the whole host's, and from 0.30 none at all."""

from __future__ import annotations

import math
import time
from pathlib import Path

from .._servers.http import ServerError
from .._servers.messages import Loaded
from .._servers.sizes import cache_gb, runner_memory_gb
from .._types.model import Footprint, ModelInfo
from .._types.reply import Options
from .instances import Instance
from .restore import Restorer

_FEW_OLD_PROMPTS_GB = 0.25  # not worth a reload, and within what is left to the system


class Residency:
    """Remembers what an instance holds when it is made; `restore` brings that back."""

    def __init__(self, instance: Instance, state_dir: Path, load_timeout: float) -> None:
        self.instance, self.client, self.load_timeout = instance, instance.client, load_timeout
        self.load_seconds: dict[str, float] = {}  # by model, of its first real load
        self.footprints: dict[str, Footprint] = {}
        self._restorer = Restorer(instance, state_dir, load_timeout)
        self._current: tuple[str, Options] | None = None
        self._old_prompts_gb: dict[str, float] = {}  # by model, of our requests since it was loaded

    def ensure_loaded(self, model: ModelInfo, options: Options) -> float:
        """Load the model as a request with `options` needs it, apart from that request. Returns the seconds spent."""
        load_options: Options = {}
        for key in ("num_ctx", "num_thread"):  # a request that differs in these reloads the model
            if key in options:
                load_options[key] = options[key]
        overflows = self._old_prompts_overflow(model)
        if self._current == (model.name, load_options) and not overflows:
            return 0
        self._current, num_ctx = None, options.get("num_ctx")
        if lack := self.instance.lacks_memory_for(model, num_ctx, self.footprints.get(model.name)):
            raise ServerError(lack)
        self._restorer.before_loading(model)
        if overflows and (runner := self._runner_of(model)):
            self.instance.unload(runner)
        was_resident = self._make_room(model, num_ctx)
        started = time.monotonic()
        self.client.load(model.name, load_options, self.load_timeout)
        seconds = time.monotonic() - started
        if not was_resident:
            self.load_seconds.setdefault(model.name, seconds)
        if overflows or not was_resident:
            self._old_prompts_gb.pop(model.name, None)
        if runner := self._runner_of(model):
            self.footprints[model.name] = self.instance.observe(model, runner, num_ctx)
        self._current = (model.name, load_options)
        return seconds

    def note_exchange(self, model: ModelInfo, tokens: int) -> None:
        """From 0.30 the runner keeps the prompt and the reply."""
        kept_gb = self._old_prompts_gb.get(model.name, 0) + cache_gb(model, tokens)
        self._old_prompts_gb[model.name] = min(kept_gb, self.instance.prompt_cache_gb)

    def forget(self) -> None:
        """After a failure, nothing is known to be loaded."""
        self._current = None

    def restore(self) -> list[str]:
        return self._restorer.restore()

    def _old_prompts_overflow(self, model: ModelInfo) -> bool:
        """Only a model that nearly fills the instance alone comes to this, and only a new runner has none."""
        kept_gb = self._old_prompts_gb.get(model.name, 0)
        if kept_gb <= _FEW_OLD_PROMPTS_GB or model.name not in self.footprints:
            return False
        spare_gb = self._spare_gb(model, self.footprints[model.name].resident_context)
        return spare_gb < self.instance.prompt_cache_gb and kept_gb > spare_gb / 2  # the next may be as long

    def _spare_gb(self, model: ModelInfo, num_ctx: int | None) -> float:
        needed_gb = runner_memory_gb(model, self.instance.describe(), num_ctx, self.footprints.get(model.name))
        if model.name not in self.footprints and self.instance.learned.gpu:
            needed_gb = max(needed_gb - self.instance.learned.vram_gb, 0)
        return (self.instance.memory_gb or math.inf) - needed_gb

    def _make_room(self, model: ModelInfo, num_ctx: int | None) -> bool:
        """Unload until it fits, ours first, with room for every runner's old prompts. Says whether it is resident."""
        runners, note, hidden_gb = self.instance.runners(), self._restorer.note, self.instance.prompt_cache_gb
        others = sorted(
            (key for key in runners if key not in model.runner_names),
            key=lambda key: (key in note.found, key not in note.ours),
        )
        was_resident = len(others) < len(runners)
        room_gb = self._spare_gb(model, num_ctx) - hidden_gb
        while others and sum(runners[key].ram_gb + hidden_gb for key in others) > max(room_gb, 0):
            self.instance.unload(runners[others.pop(0)])
        return was_resident

    def _runner_of(self, model: ModelInfo) -> Loaded | None:
        return next((runner for key, runner in self.instance.runners().items() if key in model.runner_names), None)
