import json

import pytest

from plugins.module_utils._types.codec import encode
from plugins.module_utils._types.settings import AliasEntry, Settings
from plugins.plugin_utils._reports.benchmark.history import History
from plugins.plugin_utils._reports.benchmark.models import ranked_models
from plugins.plugin_utils._reports.benchmark.trends import trends
from plugins.plugin_utils._reports.records import read_record
from tests.unit.reports.runs import FLEET, everything_shown, finish

UNCHANGED = ["No slot changed."]


def history(done):
    return History(read_record(done.path), done.path)


def trend_of(done, name):
    return next(each for each in trends(ranked_models(done.record.selection), history(done)) if each.name == name)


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
        "small:3b is 50% slower than on 2026-01-05 12:00 UTC: 24.0 tok/s with Ollama 0.24.0, "
        "now 12.0 tok/s with Ollama 0.30.0.",
    ]
    assert history(done).changes() == changes
    terminal, *reports = everything_shown(done)
    assert all(change in text for text in reports for change in changes)
    assert "\n".join(changes[:2]) in terminal


def test_a_change_within_both_spreads_is_noise(tmp_path):
    noisy = {"small:3b": {"tok_per_sec_range": [18, 32]}}
    finish(tmp_path, figures=noisy)
    assert history(finish(tmp_path, {**FLEET, "small:3b": (30, 0.7)}, day=1, figures=noisy)).changes() == UNCHANGED


def test_new_weights_are_not_a_change_of_speed(tmp_path):
    finish(tmp_path)
    done = finish(tmp_path, {**FLEET, "small:3b": (48, 0.7)}, day=1, figures={"small:3b": {"weights": "new"}})
    assert history(done).changes() == [*UNCHANGED, "small:3b has other weights than on 2026-01-05 12:00 UTC."]


def test_simulated_and_later_runs_are_not_compared(tmp_path):
    finish(tmp_path, {"fake:1b": (50, 1)}, simulated=True)
    finish(tmp_path, day=9)
    assert history(finish(tmp_path, day=1)).earlier == []


def test_slots_are_compared_with_the_last_adopted_run(tmp_path):
    finish(tmp_path)
    failed = finish(tmp_path, day=1, failure="Lost.", figures={"a-coder:7b": {"avg_tok_per_sec": 1}})
    assert history(failed).slot_changes() == ["No slot changed.", "Slot 3 would go from a-coder:7b to none."]
    (tmp_path / "model_selection.json").unlink()
    assert history(finish(tmp_path, day=2)).slot_changes() == UNCHANGED


def test_slots_are_compared_with_a_selection_from_elsewhere(tmp_path):
    assert "This is the first selection." in finish(tmp_path).terminal
    selection = json.loads((path := tmp_path / "model_selection.json").read_text())
    path.write_text(json.dumps({**selection, "slot1_general": "old:7b", "slot2_general": "LARGE:8b"}))
    assert history(finish(tmp_path, day=1)).changes() == ["Slot 1 went from old:7b to small:3b."]


def test_quality_trends_leave_out_other_tasks_and_kept_figures(tmp_path):
    finish(tmp_path, basis={"profile": "verified", "suites": [], "fingerprint": "other"})
    finish(tmp_path, day=1, figures={"small:3b": {"source": "host"}})
    finish(tmp_path, day=2)
    trend = trend_of(finish(tmp_path, day=4), "small:3b")
    assert [[x for x, _ in line.points] for line in (trend.speed, trend.quality)] == [[4, 120, 236], [120, 236]]


def test_quality_is_compared_on_shared_tasks_even_across_ollama_versions(tmp_path):
    for day, letters in enumerate(["111111110---", "1-----------", "111111110000"]):
        figures = {"small:3b": {"outcomes": dict.fromkeys(("coding", "general"), letters)}}
        basis = {"profile": "verified", "fingerprint": f"version {day}", "questions": "same"}
        done = finish(tmp_path, tasks=24, day=day, figures=figures, basis=basis)
    shares = [(figure.text, figure.note) for figure in trend_of(done, "small:3b").quality.figures.values()]
    assert shares == [("89%", "8 of 9 shared tasks")] * 2
    assert "89% on 2026-01-05" in everything_shown(done)[2]


@pytest.mark.parametrize(
    ("speeds", "told"),
    [
        ([25, 23, 21], "16% slower than on 2026-01-05 12:00 UTC, 2 runs ago"),
        ([25, 23.6, 23.8, 22.2, 21], "16% slower than on 2026-01-05 12:00 UTC, 4 runs ago"),
        ([40, 25, 24.9], None),
        ([25, 26, 24, 25], None),
    ],
)
def test_small_changes_of_speed_add_up(tmp_path, speeds, told):
    for day, speed in enumerate(speeds):
        done = finish(tmp_path, {"only:1b": (speed, 0.9)}, day=day)
    assert [told in change for change in history(done).changes()[1:]] == [True] * bool(told)


def test_a_removed_holder_stays_in_the_history(tmp_path):
    finish(tmp_path)
    done = finish(tmp_path, {name: FLEET[name] for name in FLEET if name != "a-coder:7b"}, day=1)
    trend = trend_of(done, "a-coder:7b")
    assert (trend.note, len(trend.runs)) == ("no longer installed; held slot 3 on 2026-01-05 12:00 UTC", 1)
    assert "Who held the slots" in everything_shown(done)[2]


def test_our_own_aliases_are_no_new_models(tmp_path):
    finish(tmp_path)
    names = ("embedder:latest", "slotbench/slot1:latest", "Helper:latest", "coder-128k:latest")
    settings = encode(Settings(models_aliases=[AliasEntry("helper", slot=1)]))
    done = finish(tmp_path, day=1, left_out=dict.fromkeys(names, "is an alias"), settings=settings)
    assert history(done).changes() == UNCHANGED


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
