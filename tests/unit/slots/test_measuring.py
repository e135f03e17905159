"""What is asked, what is spared, and the figures that follow."""

import itertools
import json
import shutil

import pytest

from benchmarks.simulator import Fault, Model
from plugins.module_utils._types.layout import SLOTS
from plugins.plugin_utils._suites.loader import load_suites
from tests.playbooks import RELEASED


def six():
    speeds = {"a": 30, "b": 20, "c": 10}
    kinds = ("chat", "coder")
    return [
        Model(f"{kind}-{n}:1", tokens_per_sec=speed, success_rate=0.85) for kind in kinds for n, speed in speeds.items()
    ]


def slots(selection):
    return [selection[slot.key] for slot in SLOTS]


@pytest.mark.parametrize("profile", ["classic", "verified"])
def test_fills_the_slots_best_first_and_a_second_run_costs_a_tenth(rig, profile):
    bench = rig(*six())
    first = bench.run(profile)
    assert slots(first) == [model.name for model in six()]
    assert [figures["avg_tok_per_sec"] for figures in bench.metrics.values()] == pytest.approx([30, 20, 10] * 2, 0.01)
    tokens = bench.tokens()

    assert slots(bench.run(profile, previous=first)) == slots(first)
    assert bench.tokens() <= 0.1 * tokens


def test_both_instances_work_with_one_request_at_a_time_on_each(rig):
    bench = rig(*six(), time_scale=0.001)
    bench.run(benchmark_exhaustive=True)
    lanes = [[event for event in bench.generations() if event.instance == instance] for instance in (0, 1)]
    for events in lanes:
        assert len(events) >= 7
        assert all(earlier.end <= later.start for earlier, later in itertools.pairwise(events))


def test_stopping_early_changes_no_score(rig):
    bench = rig(Model("plain:1"), Model("marked:1", all_markers=True))
    bench.run()
    early, tokens = bench.metrics, bench.tokens()
    assert "settled" in {reply["end"] for reply in bench.replies()}

    bench.run(benchmark_exhaustive=True)
    assert "settled" not in {reply["end"] for reply in bench.replies()}
    for name, key in itertools.product(early, ("coding_quality", "general_quality")):
        assert bench.metrics[name][key] == early[name][key]
    bench.run(benchmark_exhaustive=True, benchmark_fresh=True)
    assert bench.last["time"]["replies_reused"] == 0
    assert bench.tokens() > 1.2 * tokens


def test_a_new_model_costs_that_model_and_new_weights_are_asked_again(rig):
    bench = rig(Model("old:1"), Model("pulled:1"))
    bench.run()
    bench.fleet.add(Model("new:1"))
    bench.fleet.replace_weights("pulled:1")
    bench.run(benchmark_thresholds={"min_quality_score": 0.1})
    assert {event.model for event in bench.generations() if "merge sort" in event.prompt} == {"new:1", "pulled:1"}


def test_a_second_run_reports_the_new_speed(rig):
    bench = rig(Model("a:1", tokens_per_sec=20, greeting_tokens=200))
    bench.run()
    latency = bench.metrics["a:1"]["latency_ms"]
    bench.run()
    assert "Hi" not in [event.prompt for event in bench.generations()]

    bench.fleet.update("a:1", tokens_per_sec=10)
    bench.run()
    assert bench.metrics["a:1"]["avg_tok_per_sec"] == pytest.approx(10, 0.01)
    assert bench.metrics["a:1"]["latency_ms"] == pytest.approx(2 * latency, 0.05)


def test_markers_and_speed_do_not_make_up_for_wrong_answers(rig):
    bench = rig(Model("bluffer:1", tokens_per_sec=90, success_rate=0, all_markers=True), Model("honest:1"))
    assert "bluffer:1" not in slots(bench.run("verified"))
    assert "min_quality_score" in bench.metrics["bluffer:1"]["ineligible_because"]
    assert bench.metrics["bluffer:1"]["general_asked"] == 8


def test_a_slow_model_is_screened_out_unless_it_was_named(rig):
    bench = rig(Model("slow:1", size_gb=19, tokens_per_sec=3), Model("fast:1"))
    bench.run("verified")
    assert bench.metrics["slow:1"]["avg_tok_per_sec"] == pytest.approx(3, 0.01)
    assert sum(event.tokens for event in bench.generations("slow:1")) <= 32

    bench.run("verified", benchmark_models=["SLOW:1"])
    assert bench.metrics["slow:1"]["general_asked"] >= 8
    assert not bench.metrics["slow:1"]["eligible"]


def test_a_model_just_under_the_speed_threshold_gets_more_timing_and_no_task(rig):
    bench = rig(Model("near:1", size_gb=9, tokens_per_sec=4.8), Model("fast:1", tokens_per_sec=9))
    bench.run("verified")
    assert not any(event.task for event in bench.generations("near:1"))
    assert sum(event.tokens for event in bench.generations("near:1")) > 120


def test_a_slower_quantization_gets_only_a_short_paired_check(rig):
    twins = {"q4_K_M": 12, "q5_K_M": 11, "q8_0": 8}
    bench = rig(
        *(Model(f"m:7b-instruct-{tag}", tokens_per_sec=speed, success_rate=1) for tag, speed in twins.items()),
        instances=1,
    )
    assert slots(bench.run("verified")) == ["m:7b-instruct-q4_K_M", *["none"] * 5]
    assert [each["general_asked"] for each in bench.metrics.values()][1:] == [0, 8]


def test_the_race_spends_its_tasks_on_the_close_call(rig):
    rivals = [Model(f"rival-{n}:1", tokens_per_sec=15, success_rate=0.8) for n in (1, 2)]
    leaders = [Model(f"leader-{speed}:1", tokens_per_sec=speed, success_rate=1) for speed in (30, 40)]
    bench = rig(*rivals, *leaders, *six()[3:], Model("hopeless:1", tokens_per_sec=6, success_rate=0.1))
    bench.run("verified")
    asked = {name: figures["general_asked"] for name, figures in bench.metrics.items()}
    assert min(asked["rival-1:1"], asked["rival-2:1"]) > max(asked["leader-40:1"], asked["hopeless:1"])
    for name, count in asked.items():
        tasks = {reply["task"] for reply in bench.replies(name) if reply["task"].startswith("sums/general")}
        assert tasks == {f"sums/general-{n}" for n in range(count)}


def test_latency_is_to_the_first_token_of_prompts_that_no_cache_has_seen(rig):
    bench = rig(Model("rambler:1", tokens_per_sec=9, prompt_tokens_per_sec=20, greeting_tokens=400))
    bench.run("verified")
    probes = [event.prompt for event in bench.generations() if "lighthouse" in event.prompt]
    assert len({prompt.split()[0] for prompt in probes}) == len(probes) >= 3
    assert 400 < bench.metrics["rambler:1"]["latency_ms"] < 3000


def test_a_sample_that_waited_is_taken_again(rig):
    bench = rig(Model("a:1", faults=[Fault("busy", prompt="Hi", first=1)]))
    bench.run()
    assert [event.prompt for event in bench.generations()].count("Hi") == 2


@pytest.mark.parametrize(
    ("think", "always", "label", "limit"),
    [(False, False, "off", 100), (True, False, "on", 2148), (False, True, "always", 2148)],
)
def test_thinking_gets_its_own_tokens(rig, think, always, label, limit):
    bench = rig(Model("thinker:1", capabilities=["thinking"], always_thinks=always, success_rate=1))
    bench.run("verified", benchmark_think=think, benchmark_num_predict=100)
    figures = bench.metrics["thinker:1"]
    assert (figures["thinking"], figures["general_passed"]) == (label, figures["general_asked"])
    assert {event.options["num_predict"] for event in bench.generations() if event.task} == {limit}


def test_a_time_budget_ends_the_run_with_what_is_known(rig):
    bench = rig(Model("quick:1"), Model("stuck:1", size_gb=9, faults=["stall"]))
    assert bench.run(benchmark_time_budget=2)["slot1_general"] == "quick:1"
    assert "benchmark_time_budget" in bench.last["left_out"]["stuck:1"]
    assert not bench.scored["failure"]


def test_named_models_join_the_earlier_figures_of_the_others(rig):
    bench = rig(*six())
    first = bench.run("verified")
    for source in ("host", "selection"):
        assert slots(bench.run("verified", previous=first, benchmark_models=["chat-b:1"])) == slots(first)
        assert {event.model for event in bench.generations()} == {"chat-b:1"}
        assert bench.metrics["coder-a:1"]["source"] == source
        assert bench.metrics["coder-a:1"]["coding_passed"] == first["all_metrics"]["coder-a:1"]["coding_passed"]
        (bench.state_dir / "figures.json").write_text("damaged")


def test_figures_of_another_profile_are_never_ranked_along(rig):
    bench = rig(Model("a:1"), Model("b:1"))
    bench.run("verified", previous=bench.run("classic"), benchmark_models=["a:1"])
    assert list(bench.metrics) == ["a:1"]
    assert "full run" in bench.scored["needs_full_run"]


def test_after_an_upgrade_stored_replies_are_reused_and_old_figures_are_not_ranked(rig):
    bench = rig(Model("chat:1b", size_gb=1, success_rate=1), Model("coder:3b", size_gb=2, success_rate=0.9))
    shutil.copytree(RELEASED / "state", bench.state_dir)
    previous = json.loads((RELEASED / "results" / "model_selection.json").read_text())
    tasks = load_suites(["own.yml"], RELEASED)
    bench.run("verified", previous, tasks=tasks, benchmark_models=["chat:1b"])
    assert [reply["reused"] for reply in bench.replies() if reply["task"].startswith("own/")] == [True] * 6
    assert "coder:3b" not in bench.metrics
    assert "full run" in bench.scored["needs_full_run"]


def test_a_second_run_takes_one_sample_of_each_model_and_keeps_its_latency(rig):
    bench = rig(Model("a:1", tokens_per_sec=10), Model("near:1", tokens_per_sec=4.8), instances=1)
    first = bench.run("verified")
    bench.run("verified", first)
    assert sorted(event.model for event in bench.generations()) == ["a:1", "near:1"]
    assert bench.metrics["a:1"]["latency_ms"] == first["all_metrics"]["a:1"]["latency_ms"]
