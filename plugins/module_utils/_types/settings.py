"""The collection's variables, once they are converted and checked. docs/variables.md says what they mean."""

from __future__ import annotations

import math
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Optional

LARGEST = 1e9  # far above any count, size or span, and still a valid timeout


class Range(NamedTuple):
    low: float
    high: float = LARGEST
    above_low: bool = False


def between(default: Any, low: float, high: float = LARGEST) -> Any:
    return field(default=default, metadata={"range": Range(low, high)})  # pylint: disable=invalid-field-call


def positive(default: Any, high: float = LARGEST) -> Any:
    # pylint: disable-next=invalid-field-call
    return field(default=default, metadata={"range": Range(0, high, above_low=True)})


def listing(*default: Any) -> Any:
    return field(default_factory=lambda: list(default))  # pylint: disable=invalid-field-call


@dataclass(frozen=True)
class Thresholds:
    min_tokens_per_sec: float = between(5.0, 0)
    min_quality_score: float = between(0.6, 0, 1)
    min_composite_score: float = between(0.55, 0, 1)


@dataclass(frozen=True)
class Weights:
    quality: float = between(0.45, 0)
    speed: float = between(0.30, 0)
    latency: float = between(0.25, 0)

    def scaled(self) -> Weights:
        """To a sum of 1."""
        total = self.quality + self.speed + self.latency
        return Weights(self.quality / total, self.speed / total, self.latency / total)


@dataclass(frozen=True)
class Need:
    """What the models of one category must have."""

    tools: bool = False
    vision: bool = False
    context: Optional[int] = between(None, 512)
    prompt_tokens: Optional[int] = positive(None)
    max_wait_s: Optional[float] = positive(None)

    @property
    def served_context(self) -> Optional[int]:
        """`context`, or one that holds a prompt which is too long for Ollama's usual context."""
        least = (self.prompt_tokens or 0) + 64
        return self.context or (math.ceil(least / 1024) * 1024 if least > 4096 else None)


@dataclass(frozen=True)
class AlsoWarm:
    model: str
    instance: str = "general"


@dataclass(frozen=True)
class AliasEntry:
    name: str
    slot: Optional[int] = None
    model: Optional[str] = None
    num_ctx: Optional[int] = between(None, 1)
    system: Optional[str] = None


@dataclass(frozen=True)
class Settings:
    """What every playbook has. Keys are never among them."""

    ollama_general_url: str = "http://127.0.0.1:11434"
    ollama_coding_url: str = "http://127.0.0.1:11435"
    ollama_num_thread: Optional[int] = positive(None)
    ollama_instance_memory_gb: Optional[float] = positive(None)
    ollama_max_loaded_models: Optional[int] = positive(None)

    benchmark_profile: str = "verified"
    benchmark_models: list[str] = listing()
    benchmark_exclude: list[str] = listing()
    benchmark_suites: list[str] = listing()
    benchmark_num_predict: int = positive(500)
    benchmark_think: bool = False
    benchmark_exhaustive: bool = False
    benchmark_fresh: bool = False
    benchmark_time_budget: Optional[float] = positive(None)
    benchmark_results_dir: str = "benchmarks/results"
    benchmark_state_dir: str = "~/.local/state/slotbench"

    benchmark_thresholds: Thresholds = Thresholds()
    benchmark_weights: Weights = Weights()
    benchmark_needs: dict[str, Need] = field(default_factory=dict)
    benchmark_adopt: str = "auto"
    benchmark_toks_norm_ceiling: float = positive(40)
    benchmark_coding_threshold: float = between(0.1, -1, 1)
    benchmark_coding_patterns: list[str] = listing(
        "coder", "codestral", "codellama", "starcoder", "codegemma", "devstral"
    )
    model_category_overrides: dict[str, str] = field(default_factory=dict)

    benchmark_small_max_gb: float = positive(10)
    benchmark_medium_max_gb: float = positive(15)
    benchmark_size_overhead_factor: float = positive(1.2)
    benchmark_small_timeout: float = positive(300)
    benchmark_medium_timeout: float = positive(900)
    benchmark_large_timeout: float = positive(1200)
    benchmark_load_timeout: float = positive(900)
    benchmark_skip_aliases: list[str] = listing(
        "coder-128k", "coder-32k", "coder-rotate", "llama-family", "gemma-family"
    )

    models_aliases: list[AliasEntry] = listing()
    slot1_model: Optional[str] = None
    slot2_model: Optional[str] = None
    slot3_model: Optional[str] = None
    slot4_model: Optional[str] = None
    slot5_model: Optional[str] = None
    slot6_model: Optional[str] = None
    models_also_warm: list[AlsoWarm] = listing()
    models_keep_warm_service: bool = True
    status_metrics_file: Optional[str] = None

    @property
    def urls(self) -> dict[str, str]:
        """By the instance's role."""
        return {"general": self.ollama_general_url, "coding": self.ollama_coding_url}

    @property
    def state_dir(self) -> Path:
        return Path(os.path.expandvars(self.benchmark_state_dir)).expanduser()

    @property
    def verified(self) -> bool:
        return self.benchmark_profile == "verified"

    def pin(self, slot: int) -> Optional[str]:
        """A model's name, "none" for a slot that is to stay empty, or None."""
        return getattr(self, f"slot{slot}_model")

    def need(self, category: str) -> Need:
        return self.benchmark_needs.get(category, Need())


@dataclass(frozen=True)
class EvaluateSettings(Settings):
    benchmark_runs: int = between(4, 1, 1000)
    evaluate_limit: Optional[int] = positive(None)
    evaluate_temperature: Optional[float] = between(None, 0, 2)
    evaluate_top_p: Optional[float] = positive(None, 1)
    evaluate_top_k: Optional[int] = positive(None)
    evaluate_repeat_penalty: Optional[float] = positive(1.0)
    evaluate_seed: int = between(42, 0)


@dataclass(frozen=True)
class SummarySettings(Settings):
    summary_chat: str = ""
    summary_url: Optional[str] = None
    summary_runs: int = positive(2)
    summary_threads: Optional[int] = positive(None)
    summary_max_context: int = between(8192, 1024)
    summary_facts: Optional[str] = None
    summary_prompt: Optional[str] = None
    summary_prompts_dir: Optional[str] = None
    summary_skip_current: bool = False
    summary_results_dir: str = "bench-out"
    summary_omit_text: bool = False
    summary_candidates: int = positive(40)


@dataclass(frozen=True)
class ReportSettings(Settings):
    report_file: Optional[str] = None
    report_adopt: bool = False


@dataclass(frozen=True)
class EndpointEntry:
    """An entry of evaluate_endpoints, or evaluate_judge. It holds a key, so it is no setting."""

    url: str
    api: str
    api_key: Optional[str] = field(default=None, repr=False)
    model: str = ""
