"""Invented figures, scored by the real rules."""

import json

from plugins.module_utils._slots.selection import score
from plugins.module_utils._types.codec import encode
from plugins.module_utils._types.layout import SLOTS
from plugins.module_utils._types.records import read_run
from plugins.module_utils._types.settings import Settings
from plugins.plugin_utils._settings.resolve import resolve
from tests.playbooks import RELEASED

RUN = json.loads((RELEASED / "results" / "benchmark_20270104_193113.json").read_text())


def model(coding=0.9, general=0.9, speed=20, latency=1000, asked=120, **more):
    """The qualities serve as form scores, and as shares of `asked` tasks."""
    figures = {"avg_tok_per_sec": speed, "latency_ms": latency, "source": "run", **more}
    for category, quality in (("coding", coding), ("general", general)):
        tally = {"form": quality, "passed": round(quality * asked), "asked": asked}
        figures.update({f"{category}_{key}": value for key, value in tally.items()})
    return figures


def scored(models, holders=None, memory_gb=None, profile="classic", instances=2, run=(), **given):
    roles = [("general", 11434), ("coding", 11435)][:instances]
    run = {
        **RUN,
        "basis": {"profile": profile},
        "models": {name: {"name": name, **figures} for name, figures in models.items()},
        "instances": [
            {"role": role, "url": f"http://127.0.0.1:{port}", "memory_gb": memory_gb} for role, port in roles
        ],
        "holders": holders or {},
        "task_counts": {"coding": 120, "general": 120, "tools": 40},
        **dict(run),
    }
    result = encode(score(read_run(run), resolve(Settings, {"benchmark_profile": profile, **given})))
    return json.loads(json.dumps(result, allow_nan=False))


def slots(result):
    return [result["selection"][slot.key] for slot in SLOTS]


def decision(result, number):
    return next(entry for entry in result["selection"]["decisions"] if entry["slot"] == number)
