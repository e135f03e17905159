"""What Ollama says about its models, in /api/tags, /api/ps and /api/show."""

from __future__ import annotations

import re
import time
from dataclasses import dataclass, field
from datetime import datetime
from typing import Optional

from .._types.codec import Json, ShapeError
from .architecture import Architecture
from .names import is_cloud, normalize

FOREVER = -1

_WEIGHTS = re.compile(r"^FROM .*sha256[-:]([0-9a-f]{64})\s*$", re.MULTILINE)
_YEAR = 365 * 86400


@dataclass(frozen=True)
class Details:
    family: str = ""
    parameter_size: str = ""
    quantization_level: str = ""
    parent_model: str = ""


@dataclass(frozen=True)
class Installed:
    name: str
    digest: str
    size: int
    modified_at: str = ""
    remote_host: str = ""
    remote_model: str = ""
    details: Details = Details()

    @property
    def is_remote(self) -> bool:
        return bool(self.remote_host or self.remote_model) or is_cloud(self.name)


@dataclass(frozen=True)
class Loaded:
    """One runner, under the name that loaded it."""

    name: str
    digest: str
    size: int
    expires_at: str
    context_length: Optional[int] = None
    size_vram: int = 0  # the part of `size` that is on a GPU

    def __post_init__(self) -> None:
        try:
            self.keep_alive_left()
        except (ValueError, OverflowError) as error:
            raise ShapeError("must be a time", "expires_at") from error

    @property
    def key(self) -> str:
        return normalize(self.name)

    @property
    def ram_gb(self) -> float:
        """What it takes of the host's own memory."""
        return max(self.size - self.size_vram, 0) / 1e9

    def keep_alive_left(self) -> float:
        """Seconds until it expires: FOREVER when it never does, 0 when it has."""
        stamp = re.sub(r"\.\d+", "", self.expires_at).replace("Z", "+00:00")  # Python 3.9 reads neither
        left = datetime.fromisoformat(stamp).timestamp() - time.time()
        return FOREVER if left > 100 * _YEAR else max(left, 0)


@dataclass(frozen=True)
class Shown:
    modelfile: str = ""
    parameters: str = ""
    system: str = ""
    template: str = ""
    remote_host: str = ""
    capabilities: list[str] = field(default_factory=list)
    details: Details = Details()
    model_info: Optional[Json] = None

    @property
    def weights(self) -> str | None:
        """The hash of the weights blob, by which Ollama keys its runners."""
        match = _WEIGHTS.search(self.modelfile)
        return match.group(1) if match else None

    def parameter(self, name: str) -> int | None:
        """A whole-number PARAMETER of the Modelfile."""
        match = re.search(rf"^{name}\s+(\d[\d.e+]*)\s*$", self.parameters, re.MULTILINE)
        return int(float(match.group(1))) if match else None

    @property
    def architecture(self) -> Architecture:
        return Architecture(self.model_info or {})

    @property
    def trained_context(self) -> int | None:
        return self.architecture.number("context_length") or None
