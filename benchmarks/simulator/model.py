"""One installed name: its weights, how fast and how well they answer, and what Ollama says of them."""

import copy
import hashlib
import json
from dataclasses import field
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt
from pydantic.dataclasses import dataclass

from . import gguf
from .faults import Faults
from .schema import CHECKED

Share = Annotated[float, Field(ge=0, le=1)]
Skill = Literal["coding", "general", "tools"]
ReplyKind = Literal["code", "prose", "checked_code", "checked_other", "greeting", "thinking"]

GB = 10**9
SUCCESS_RATE = 0.8
PROMPT_SHARE_OF_LATENCY = 0.25
_PROMPT_SPEEDUP = 8  # reading a prompt against generating, on a CPU
_LOAD_SECONDS_PER_GB = 0.5
_NEVER_PARALLEL = (
    *("mllama", "qwen3vl", "qwen3vlmoe", "qwen35", "qwen35moe", "qwen3next", "lfm2", "lfm2moe"),
    *("nemotron_h", "nemotron_h_moe", "nemotron_h_omni"),
)


def fingerprint(*parts: Any) -> str:
    """A SHA-256 of plain values, the same in every process."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


@dataclass(config=CHECKED)
class Model:
    """A model of a fleet. docs/simulator.md explains each field."""

    name: Annotated[str, Field(min_length=1)]
    size_gb: PositiveFloat = 2.0
    tokens_per_sec: PositiveFloat = 20.0
    prompt_tokens_per_sec: PositiveFloat | None = None
    latency_ms: PositiveFloat | None = None  # prompt time plus generation time of "Hi"
    greeting_tokens: PositiveInt | None = None
    load_seconds: NonNegativeFloat | None = None
    weights: str = ""  # a label or a model's name; whoever has it first gives the others size, speed and skill
    copy_of: str = ""
    parent: str = ""
    parameters: dict[str, Any] = field(default_factory=dict)
    system: str = ""
    capabilities: list[Literal["completion", "embedding", "thinking", "tools", "vision", "insert"]] = field(
        default_factory=list
    )
    always_thinks: bool = False
    remote: bool = False
    family: str = "llama"
    context_length: PositiveInt = 32768
    block_count: PositiveInt = 32
    head_count: PositiveInt = 32
    head_count_kv: PositiveInt = 8
    embedding_length: PositiveInt = 4096
    success_rate: Share | dict[Skill, Share] = SUCCESS_RATE
    all_markers: bool = False
    faults: Faults = field(default_factory=list)
    reply_tokens: dict[ReplyKind, NonNegativeInt] = field(default_factory=dict)
    verbosity: PositiveFloat = 1.0  # a factor on the length of answers to tasks
    ramble_tokens: NonNegativeInt = 0
    reasoning_markers: Literal["think", "unopened", "gemma", "harmony"] | None = None
    parameter_size: Annotated[str, Field(pattern=f"^({gguf.SIZE_LABEL})?$")] = ""
    quantization: str = ""
    basename: str = ""
    finetune: str = ""
    model_info: dict[str, Any] = field(default_factory=dict)
    gpu_share: Share | None = None

    def __post_init__(self) -> None:
        """Read the name once, so that copies and aliases describe the same file."""
        basename, size, finetune, quantization = gguf.read_name(self.name)
        self.parameter_size = self.parameter_size or size
        self.quantization = self.quantization or quantization
        if self.parameter_size:
            self.basename, self.finetune = self.basename or basename, self.finetune or finetune
        self.family = self.model_info.get("general.architecture", self.family)
        self.context_length = self.model_info.get(f"{self.family}.context_length") or self.context_length

    def named(self, name: str, **changes: Any) -> Model:
        """The same model under another name. Its faults go on counting for both."""
        twin = copy.copy(self)
        for key, value in {"name": name, "faults": self.faults, "parameters": self.parameters, **changes}.items():
            setattr(twin, key, value)
        return twin

    def blob(self, seed: int) -> str:
        """The hash of the weights. Whatever changes their answers changes it."""
        return fingerprint(self.weights, seed, self.success_rate, self.all_markers)

    def digest(self, seed: int) -> str:
        """The hash of the manifest: equal for a copied tag, different for an alias."""
        return fingerprint(self.blob(seed), self.parent, self.parameters, self.system)

    def abilities(self) -> list[str]:
        """The capabilities, with those that go without saying."""
        implied = ["completion"] * ("embedding" not in self.capabilities)
        return list(dict.fromkeys([*implied, *self.capabilities, *["thinking"] * self.always_thinks]))

    def rate(self, category: str, tools: bool = False) -> float:
        """The share of a category's tasks that it answers rightly."""
        if not isinstance(self.success_rate, dict):
            return self.success_rate
        if tools and "tools" in self.success_rate:
            return self.success_rate["tools"]
        return self.success_rate.get("coding" if category == "coding" else "general", SUCCESS_RATE)

    def load_time(self) -> float:
        return self.size_gb * _LOAD_SECONDS_PER_GB if self.load_seconds is None else self.load_seconds

    def prompt_time(self, uncached_tokens: int) -> float:
        """Seconds to the first token. A prompt that is cached whole costs one token."""
        seconds = max(uncached_tokens, 1) / (self.prompt_tokens_per_sec or self.tokens_per_sec * _PROMPT_SPEEDUP)
        least = (self.latency_ms or 0) / 1000 * PROMPT_SHARE_OF_LATENCY if uncached_tokens else 0
        return max(seconds, least)

    def greeting_length(self, default: int) -> int:
        """Tokens said to "Hi": as many as `latency_ms` leaves time for."""
        if self.greeting_tokens or not self.latency_ms:
            return self.greeting_tokens or default
        return max(round(self.latency_ms / 1000 * (1 - PROMPT_SHARE_OF_LATENCY) * self.tokens_per_sec), 1)

    def info(self) -> dict[str, Any]:
        """The whole `model_info`: what the other fields say, unless it is given."""
        names = {"basename": self.basename, "finetune": self.finetune, "size_label": self.parameter_size}
        shape = {
            "context_length": self.context_length,
            "block_count": self.block_count,
            "embedding_length": self.embedding_length,
            "attention.head_count": self.head_count,
            "attention.head_count_kv": self.head_count_kv,
        }
        return {
            "general.architecture": self.family,
            "general.parameter_count": gguf.parameter_count(self.parameter_size, self.size_gb, self.quantization),
            **gguf.file_type(self.quantization),
            **{f"general.{key}": value for key, value in names.items() if value},
            **{f"{self.family}.{key}": value for key, value in shape.items()},
            **self.model_info,
        }

    def cache_bytes(self, tokens: int) -> int:
        return gguf.cache_bytes(self.info(), min(tokens, self.context_length))

    def resident_bytes(self, num_ctx: int, parallel: int = 1) -> int:
        """Weights plus the KV cache."""
        single = self.family in _NEVER_PARALLEL or "embedding" in self.capabilities
        return round(self.size_gb * GB) + self.cache_bytes(num_ctx) * (1 if single else parallel)
