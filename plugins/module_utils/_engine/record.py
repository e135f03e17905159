"""What the record of every run on the host begins with."""

from __future__ import annotations

import platform
from collections.abc import Mapping
from dataclasses import asdict
from datetime import datetime, timezone
from typing import Any

from .._files import FORMAT_VERSION
from .._host.topology import Host


def moment(seconds: float) -> str:
    """A Unix time as records write it."""
    return datetime.fromtimestamp(seconds, timezone.utc).isoformat(timespec="seconds")


def record_head(kind: str, started: float, simulated: bool, settings: Mapping[str, Any], host: Host) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "kind": kind,
        "started": moment(started),
        "simulated": simulated,
        "settings": settings,
        "host": {**asdict(host), "python": platform.python_version()},
    }
