"""Where the record of what is served lies on the host."""

from __future__ import annotations

from pathlib import Path

from .._engine.lock import instance_key
from .._errors import InputError
from .._text import excerpt
from .._types import stored
from .._types.serving import WarmPlan
from .._types.settings import Settings

SERVED = "served.json"
FOR_TIMER = "keep_warm.json"  # the same, and only where a timer is to act on it


def last_plan(settings: Settings) -> WarmPlan | None:
    """What 04_models.yml last served on the instances of these settings."""
    known = set(map(instance_key, settings.urls.values()))
    plans = (stored.recall(WarmPlan, settings.state_dir / name) for name in (SERVED, FOR_TIMER))
    return next((plan for plan in plans if plan and {instance_key(each.url) for each in plan.instances} <= known), None)


def metrics_path(settings: Settings) -> str | None:
    if not settings.status_metrics_file:
        return None
    path = Path(settings.status_metrics_file).expanduser()
    if not (path.is_absolute() and str(path).isprintable()) or path.is_dir():
        raise InputError(f"status_metrics_file must be the full path of a file on the host, not {excerpt(str(path))}.")
    return str(path)
