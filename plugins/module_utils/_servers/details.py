"""What /api/show tells about a model."""

from __future__ import annotations

import re
from typing import Any

_WEIGHTS = re.compile(r"^FROM .*sha256[-:]([0-9a-f]{64})\s*$", re.MULTILINE)
_KV_BYTES = 2  # f16, Ollama's default cache type


def weights_of(shown: dict[str, Any]) -> str | None:
    """The hash of the weights blob, by which Ollama keys its runners."""
    match = _WEIGHTS.search(shown.get("modelfile") or "")
    return match.group(1) if match else None


def parameter_of(shown: dict[str, Any], name: str) -> int | None:
    """A whole-number PARAMETER of the model's Modelfile."""
    match = re.search(rf"^{name}\s+(\d[\d.e+]*)\s*$", shown.get("parameters") or "", re.MULTILINE)
    return int(float(match.group(1))) if match else None


def trained_context(shown: dict[str, Any]) -> int | None:
    return int(_architecture(shown, "context_length")) or None


def kv_bytes_per_token(shown: dict[str, Any]) -> int:
    """What one token of context costs in keys and values; 0 when the model does not say."""
    heads = _architecture(shown, "attention.head_count")
    if not heads:
        return 0
    width = _architecture(shown, "embedding_length") / heads
    both = sum(_architecture(shown, f"attention.{part}_length") or width for part in ("key", "value"))
    kv_heads = _architecture(shown, "attention.head_count_kv") or heads
    return int(_architecture(shown, "block_count") * kv_heads * both * _KV_BYTES)


def _architecture(shown: dict[str, Any], key: str) -> float:
    info = shown.get("model_info") or {}
    value = info.get(f"{info.get('general.architecture')}.{key}")
    return value if isinstance(value, (int, float)) else 0
