import json

import pytest

from plugins.plugin_utils._reports.benchmark.charts import trends
from plugins.plugin_utils._reports.benchmark.history import History
from plugins.plugin_utils._reports.benchmark.models import ranked_models
from plugins.plugin_utils._reports.records import read_record
from tests.unit.reports.runs import FLEET, finish

UNCHANGED = ["Nothing changed beyond noise."]


def history(done):
    return History(read_record(done.path), done.path.parent)


def test_both_reports_tell_of_slots_models_speed_and_version(tmp_path):
    finish(tmp_path)
    fleet = {"small:3b": (12, 0.7), "large:8b": (12.5, 0.9), "a-coder:7b": (13, 0.8), "new:1b": (2, 0.5)}
    done = finish(tmp_path, fleet, day=7, version="0.30.0")
    changes = [
        "Slot 1 went from small:3b to large:8b.",
        "Slot 2 went from large:8b to small:3b.",
        "New: new:1b.",
        "Removed: slow:34b.",
        "Ollama went from 0.24.0 to 0.30.0.",
        "small:3b is 50% slower: 24.0 tok/s on Ollama 0.24.0, now 12.0 on 0.30.0.",
    ]
    assert history(done).changes() == changes
    for suffix in (".md", ".html"):
        assert all(change in done.path.with_suffix(suffix).read_text() for change in changes)


def test_a_change_within_both_spreads_is_noise(tmp_path):
    noisy = {"small:3b": {"tok_per_sec_range": [18, 32]}}
    finish(tmp_path, figures=noisy)
    assert history(finish(tmp_path, {**FLEET, "small:3b": (30, 0.7)}, day=1, figures=noisy)).changes() == UNCHANGED


def test_new_weights_are_not_a_change_of_speed(tmp_path):
    finish(tmp_path)
    done = finish(tmp_path, {**FLEET, "small:3b": (48, 0.7)}, day=1, figures={"small:3b": {"weights": "new"}})
    assert history(done).changes() == ["small:3b has other weights than on 2026-01-05 12:00 UTC."]


def test_simulated_and_later_runs_are_not_compared(tmp_path):
    finish(tmp_path, {"fake:1b": (50, 1)}, simulated=True)
    finish(tmp_path, day=9)
    assert history(finish(tmp_path, day=1, holders={"slot1_general": "fake:1b"})).changes() == []


def test_slots_are_compared_with_the_last_adopted_run(tmp_path):
    finish(tmp_path)
    failed = finish(tmp_path, day=1, failure="Lost.", figures={"a-coder:7b": {"coding_passed": 0, "general_passed": 0}})
    assert history(failed).changes() == ["Slot 3 would go from a-coder:7b to none."]
    assert history(finish(tmp_path, day=2)).changes() == UNCHANGED


def test_slots_are_compared_with_a_selection_from_elsewhere(tmp_path):
    for day in (0, 1):
        done = finish(tmp_path, day=day, holders={"slot1_general": "old:7b"})
        assert history(done).changes() == ["Slot 1 went from old:7b to small:3b."]


def test_quality_trends_leave_out_other_tasks_and_kept_figures(tmp_path):
    finish(tmp_path, basis={"profile": "verified", "suites": [], "fingerprint": "other"})
    finish(tmp_path, day=1, figures={"small:3b": {"source": "host"}})
    finish(tmp_path, day=2)
    done = finish(tmp_path, day=4)
    runs, speed, quality = trends(ranked_models(read_record(done.path)["selection"])[0], history(done))
    assert (runs, [x for x, _ in speed.points], [x for x, _ in quality.points]) == (3, [4, 120, 236], [120, 236])


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:-300],
        lambda text: "",
        lambda text: json.dumps({**json.loads(text), "selection": None}),
        lambda text: text.replace('"avg_tok_per_sec": 24', '"avg_tok_per_sec": NaN'),
        lambda text: text.replace('"started": "', '"started": "x'),
    ],
)
def test_a_damaged_record_is_named_and_passed_over(tmp_path, damage):
    finish(tmp_path)
    damaged = finish(tmp_path, day=1).path
    damaged.write_text(damage(damaged.read_text()))
    done = finish(tmp_path, day=2)
    assert history(done).changes() == UNCHANGED
    for text in (done.terminal, *(done.path.with_suffix(suffix).read_text() for suffix in (".md", ".html"))):
        assert f"{damaged.name} is damaged" in text
