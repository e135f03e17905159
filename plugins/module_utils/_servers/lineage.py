"""Which models are quantizations of one another."""

from __future__ import annotations

import re

from .messages import Installed, Shown
from .names import normalize

_QUANTIZATION = r"(ud-|i1-)?([it]?q\d(_[0-9a-z]{1,3})*|q\dk[sml]|b?fp?(4|8|16|32)|(mx|nv)fp\d|int[48]|qat)|gguf"
_SIZE = r"(\d+x|[ae])?\d+(\.\d+)?b|\d\d+m"  # 1m is a context length
_USUAL = r"latest|instruct|chat|it"  # what a short tag leaves unsaid
_QUANTIZATION_PART = re.compile(rf"[-_.:]({_QUANTIZATION})(?=$|[-_.:])")
_TELLS_NOTHING = re.compile(f"{_SIZE}|{_USUAL}")
_TAKES_TURNS = re.compile(r"system|messages", re.IGNORECASE)


def base_of(entry: Installed, shown: Shown) -> str:
    """Equal only where the architecture, size, name and GGUF identity all agree. Empty without the first two."""
    info = shown.model_info or {}
    count = info.get("general.parameter_count")
    if not (shown.architecture.name and isinstance(count, int) and 0 < count < 1e15):
        return ""
    words = re.split(r"[-_:]+", _QUANTIZATION_PART.sub("", normalize(entry.name)))
    identity = [str(info.get(f"general.{key}") or "").lower() for key in ("basename", "finetune", "version")]
    # A short tag may be a chat model or a plain one. Where the file does not say, its template does.
    kind = "" if info.get("general.finetune") else "chat" if _TAKES_TURNS.search(shown.template) else "plain"
    name = "-".join(word for word in words if not _TELLS_NOTHING.fullmatch(word))
    return "|".join([name, shown.architecture.name, f"{count:.3g}", *identity, kind])
