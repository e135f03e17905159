"""What a context costs, from a model's GGUF metadata: only some kinds of layer keep keys and values of every token."""

from __future__ import annotations

from typing import NamedTuple

from .._types.codec import Json

_VALUE_BYTES = 2  # f16, Ollama's default cache type
_USUAL_KV_HEADS = 8
_PER_LAYER = ("attention.head_count", "attention.head_count_kv", "attention.sliding_window_pattern")
# One layer in so many sees the whole context. These architectures have it in their code, and not in their files.
_WINDOW_PATTERNS = {"gemma2": 2, "gemma3": 6, "gemma3n": 5, "gptoss": 2, "gpt-oss": 2, "cohere2": 4, "olmo3": 4}


class CacheCost(NamedTuple):
    """Bytes for each token: in the layers that see all of the context, and in those that see the last `window`."""

    whole: int = 0
    windowed: int = 0
    window: int = 0


class Architecture:
    def __init__(self, model_info: Json) -> None:
        self.name = str(model_info.get("general.architecture") or "")
        prefix = f"{self.name}."
        self._values = {key.removeprefix(prefix): value for key, value in model_info.items() if key.startswith(prefix)}

    @property
    def lacks_layers(self) -> bool:
        """Ollama leaves out lists unless it is asked to be verbose."""
        return any(map(self._is_withheld, _PER_LAYER))

    def number(self, key: str, layer: int = 0) -> int:
        """0 where the model does not say."""
        value = self._values.get(key)
        if isinstance(value, list) and value:
            value = value[layer % len(value)]
        return int(value) if isinstance(value, (int, float)) and 0 < value < 2**32 else 0

    def cache_cost(self) -> CacheCost:
        layers = min(self.number("block_count"), 1000) - self.number("attention.shared_kv_layers")
        interval = self.number("full_attention_interval") or 1  # the layers between are recurrent
        cost = {False: 0, True: 0}
        for layer in range(interval - 1, layers, interval):
            cost[self._slides(layer)] += self._values_per_token(layer) * _VALUE_BYTES
        return CacheCost(cost[False], cost[True], self.number("attention.sliding_window") if cost[True] else 0)

    def _slides(self, layer: int) -> bool:
        key = "attention.sliding_window_pattern"
        if not self.number("attention.sliding_window"):
            return False
        if isinstance(self._values.get(key), list) and self._values[key]:
            return bool(self.number(key, layer))
        return (layer + 1) % (self.number(key) or _WINDOW_PATTERNS.get(self.name, 1)) != 0

    def _values_per_token(self, layer: int) -> int:
        if self.number("attention.key_length_mla"):  # latent attention keeps one compressed vector for all heads
            return self.number("attention.kv_lora_rank") + self.number("rope.dimension_count")
        heads = self.number("attention.head_count", layer)
        kv_heads = self.number("attention.head_count_kv", layer)  # 0 in a recurrent layer
        if "attention.head_count_kv" not in self._values:
            kv_heads = heads
        elif self._is_withheld("attention.head_count_kv"):
            kv_heads = min(heads or _USUAL_KV_HEADS, _USUAL_KV_HEADS)
        return kv_heads * sum(
            (self._slides(layer) and self.number(f"attention.{part}_length_swa"))
            or self.number(f"attention.{part}_length")
            or (heads and self.number("embedding_length") // heads)
            for part in ("key", "value")
        )

    def _is_withheld(self, key: str) -> bool:
        return key in self._values and self._values[key] in (None, [])
