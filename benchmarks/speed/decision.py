"""03_benchmark.yml beside the baseline, on the same instances in the same run."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from benchmarks.stage import Stage
from plugins.module_utils._types.layout import SLOTS

from .baseline import Baseline, run_baseline
from .playbook import time_playbook

HEADINGS = ("Run", "Seconds", "Speed-up", "Tokens", "Outside inference", "Worker", "Result")


def compare(urls: Sequence[str], folder: Path, profiles: Sequence[str], **variables: Any) -> Iterator[Sequence[str]]:
    runs = {}
    for profile in profiles:
        stage = Stage(folder / profile, urls)
        for label in (profile, f"{profile}, again"):
            timed = time_playbook(stage, "03_benchmark", benchmark_profile=profile, **variables)
            runs[label] = stage.record(), timed.seconds
    baseline = run_baseline(urls[0], runs[profiles[0]][0]["instances"][0]["num_thread"])
    yield "baseline", f"{baseline.seconds:.1f}", "1.00x", str(baseline.tokens), "", "", ""
    for label, (record, wall) in runs.items():
        spent, first = record["time"], runs[record["basis"]["profile"]][0]
        yield (
            label,
            f"{spent['measuring_s']:.1f}",
            f"{baseline.seconds / spent['measuring_s']:.2f}x",
            str(_tokens(record)),
            f"{wall - spent['measuring_s'] - spent['preflight_s']:.1f} s",
            f"{spent['worker_memory_mb']} MB",
            _first_result(record, baseline) if record is first else _repeated_result(record, first),
        )


def _tokens(record: Mapping[str, Any]) -> int:
    return sum(server["tokens"] for server in record["time"]["lanes"])


def _first_result(record: Mapping[str, Any], baseline: Baseline) -> str:
    metrics = record["selection"]["all_metrics"]
    if record["basis"]["profile"] == "verified":
        return f"{sum(each['coding_asked'] + each['general_asked'] for each in metrics.values())} tasks checked"
    gaps = [
        abs(metrics[name][f"{category}_quality"] - quality)
        for (name, category), quality in baseline.quality.items()
        if name in metrics
    ]
    return f"{sum(gap < 0.001 for gap in gaps)} of {len(gaps)} quality scores equal"


def _repeated_result(record: Mapping[str, Any], first: Mapping[str, Any]) -> str:
    same = all(record["selection"][slot.key] == first["selection"][slot.key] for slot in SLOTS)
    return f"{_tokens(record) / _tokens(first):.1%} of the tokens, {'the same' if same else 'other'} slots"
