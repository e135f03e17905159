"""The settings of one instance: its health, its environment and its GPU."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt
from pydantic.dataclasses import dataclass

from .schema import CHECKED

_CONTEXT_BY_VRAM_GIB = {47: 262144, 23: 32768}


def _switch(when_true: float) -> BeforeValidator:
    """Accept true and false for a factor."""
    return BeforeValidator(lambda value: (when_true if value else 1) if isinstance(value, bool) else value)


@dataclass(config=CHECKED)
class Instance:
    """How one instance differs from a healthy one. A slowdown is a factor, or true for a typical one."""

    speed: PositiveFloat = 1.0
    oversubscribed: Annotated[float, Field(ge=1), _switch(50)] = 1.0  # unless num_thread is given, and fits
    cores: PositiveInt | None = None
    interference: Annotated[float, Field(ge=1), _switch(2)] = 1.0  # while another instance generates
    frozen: bool | Literal["generate"] = False
    num_ctx: PositiveInt | None = None  # OLLAMA_CONTEXT_LENGTH
    num_parallel: PositiveInt = 1  # OLLAMA_NUM_PARALLEL
    cache_ram_mib: NonNegativeInt = 8192  # LLAMA_ARG_CACHE_RAM
    vram_gb: NonNegativeFloat = 0.0

    def pace(self, num_thread: int | None, disturbed: bool) -> float:
        """The factor on every speed."""
        fits = bool(num_thread and num_thread <= (self.cores or num_thread))
        return self.speed / (1 if fits else self.oversubscribed) / (self.interference if disturbed else 1)

    def default_context(self, otherwise: int) -> int:
        by_vram = (context for gib, context in _CONTEXT_BY_VRAM_GIB.items() if self.vram_gb * 1e9 >= gib * 2**30)
        return self.num_ctx or next(by_vram, otherwise)
