import json

import pytest

from benchmarks.speed import racing
from benchmarks.speed.populations import read_outcomes
from plugins.module_utils._errors import InputError
from plugins.module_utils._slots.candidates import Conditions
from plugins.module_utils._slots.race import BATCH, Race
from plugins.module_utils._types.layout import NODES
from plugins.module_utils._types.model import Measurement, ModelInfo, Speed, Tally
from plugins.module_utils._types.selection import InstanceSummary
from plugins.module_utils._types.settings import Settings
from plugins.plugin_utils._settings.resolve import resolve


def coder(name, passed, asked, speed=10, **more):
    speed = Speed(speed, latency_ms=1000, prompt_tok_per_sec=20)
    return Measurement(ModelInfo(name, capabilities=["tools"]), speed, Tally(passed=passed, asked=asked), **more)


def race(*models, tasks=120, **given):
    conditions = Conditions(
        resolve(Settings, given), list(map(InstanceSummary, NODES)), {"coding": tasks, "general": tasks}
    )
    return Race({each.model.name: each for each in models}, conditions, hopeful=True)


def test_a_model_gets_a_whole_block_first_and_few_tasks_when_little_doubt_is_left():
    questions = race(coder("coder-new", 0, 0), coder("coder-good", 13, 16)).questions
    tasks = {each.name: each.tasks for each in questions if each.category == "coding"}
    assert tasks["coder-new"] == BATCH
    assert 2 <= tasks["coder-good"] < BATCH


def test_the_same_doubt_is_worth_more_tasks_of_a_faster_model():
    fast, slow = race(coder("coder-a", 12, 16, speed=24), coder("coder-b", 12, 16, speed=6)).urgency[:, 0]
    assert fast > 1.5 * slow > 0


def test_a_lasting_doubt_gets_larger_batches_in_a_long_suite():
    usual, long = (race(coder("coder-a", 39, 64), tasks=count).questions[0].tasks for count in (120, 1200))
    assert long >= 2 * usual


def test_the_time_left_counts_the_checks_of_likely_holders_only():
    needs = {"coding": {"prompt_tokens": 2000, "max_wait_s": 500}}
    good, bad = coder("coder-good", 110, 120), coder("coder-bad", 10, 120)
    assert race(good, bad).expected_check_seconds() == 0
    assert race(good, bad, benchmark_needs=needs).expected_check_seconds() == pytest.approx(2000 / 20)
    timed = coder("coder-good", 110, 120, waits={"2000": 90})
    assert race(timed, bad, benchmark_needs=needs).expected_check_seconds() == 0
    assert race(good, bad, benchmark_needs={"coding": {"tools": True}}).expected_check_seconds() > 60


def test_the_race_agrees_with_an_exhaustive_run_at_a_fraction_of_its_tasks():
    agreement = racing.measure(racing.POPULATIONS["pass rates of 70 to 90%"], fleets=12)
    assert agreement.fleets_within >= 11 / 12
    assert agreement.tasks_asked <= 0.25
    assert agreement.time_left_right >= 0.7


def test_the_race_runs_on_given_outcomes_and_names_a_bad_row(tmp_path):
    rows = [{"model": m, "example_id": f"t/{n}", "pass1": float(n % 10 < m)} for m in (3, 7, 9) for n in range(16)]
    (path := tmp_path / "a.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    assert racing.measure(read_outcomes([path, path], {}), fleets=2).fleets_within == 1
    path.write_text('{"model": "m"}')
    with pytest.raises(InputError, match="line 1"):
        read_outcomes([path, path], {})
