"""What a model file says of itself, and the memory that follows from it."""

import re
from collections.abc import Mapping
from typing import Any

SIZE_LABEL = r"(?i)\d+(\.\d+)?[bm]"

_QUANTIZATION = re.compile(r"i?q\d\w*|b?f16|fp16|f32|mxfp4")
_FILE_TYPES = {"F32": 0, "F16": 1, "Q4_0": 2, "Q8_0": 7, "Q4_K_S": 14, "Q4_K_M": 15, "Q5_K_M": 17, "Q6_K": 18}
_CHAT_TUNES = ("instruct", "it", "chat", "latest")  # a tag with none of these is the chat model too
_SCALE_BITS = 0.85  # for each parameter, beyond the bits that a quantization is named for
_VALUE_BYTES = 2  # the cache is in half precision
_BATCH = 512  # a sliding-window layer holds one batch beyond its window
# Of so many layers, the last sees the whole context. The files of these architectures do not say so.
_WINDOW_PATTERNS = {"gemma2": 2, "gemma3": 6, "gemma3n": 5, "gptoss": 2, "gpt-oss": 2, "cohere2": 4}


def read_name(name: str) -> tuple[str, str, str, str]:
    """The base name, size label, fine-tune and quantization in a name such as `coder:7b-instruct-q8_0`."""
    base, _, tag = name.lower().rpartition("/")[2].partition(":")
    words = tag.split("-")
    size = next((word for word in words if re.fullmatch(SIZE_LABEL, word)), "")
    quantization = next((word for word in words if _QUANTIZATION.fullmatch(word)), "")
    finetune = "-".join(word for word in words if word not in ("", size, quantization, *_CHAT_TUNES))
    return base.title(), size.upper(), finetune or "Instruct", quantization.upper().replace("FP16", "F16") or "Q4_K_M"


def parameter_count(size_label: str, size_gb: float, quantization: str) -> int:
    """From the label, or else from the size of the file."""
    if size_label:
        return round(float(size_label[:-1]) * (1e9 if size_label[-1] in "bB" else 1e6))
    bits = int(next(iter(re.findall(r"\d+", quantization)), 4))
    return round(size_gb * 8e9 / (bits + _SCALE_BITS * (bits < 16)))


def file_type(quantization: str) -> dict[str, int]:
    return {"general.file_type": _FILE_TYPES[quantization]} if quantization in _FILE_TYPES else {}


def cache_bytes(info: Mapping[str, Any], tokens: int) -> int:
    """The keys and values of one sequence. Recurrent layers have none, and sliding-window layers few."""
    architecture = info["general.architecture"]

    def value(key: str, layer: int = 0) -> Any:
        found = info.get(f"{architecture}.{key}")
        return found[layer % len(found)] if isinstance(found, list) else found

    def slides(layer: int) -> bool:
        pattern = value("attention.sliding_window_pattern", layer)
        if pattern is None:
            pattern = _WINDOW_PATTERNS.get(architecture, False)
        return bool(window and (pattern if isinstance(pattern, bool) else pattern and (layer + 1) % pattern))

    window, interval = value("attention.sliding_window"), value("full_attention_interval") or 1
    total = 0.0
    for layer in range(interval - 1, value("block_count") - (value("attention.shared_kv_layers") or 0), interval):
        heads, sliding = value("attention.head_count", layer) or 1, slides(layer)
        width = sum(
            (sliding and value(f"attention.{part}_length_swa"))
            or value(f"attention.{part}_length")
            or value("embedding_length") / heads
            for part in ("key", "value")
        )
        kv_heads = value("attention.head_count_kv", layer)
        held = min(tokens, window + _BATCH) if sliding else tokens
        total += held * width * (heads if kv_heads is None else kv_heads)
    return round(total * _VALUE_BYTES)
