"""The operator's word, quantizations, one instance's budget, bad days, and what is said about them."""

import json
import shlex
from functools import partial

import pytest

from tests.unit.slots import scoring
from tests.unit.slots.scoring import decision, model, slots

scored = partial(scoring.scored, profile="verified")
CHATS = {"fast:1": model(0.7, 0.7, 30), "middle:1": model(0.8, 0.8, 20), "wise:1": model(0.9, 0.95, 8)}
HOLDERS = {"slot1_general": "fast:1", "slot2_general": "middle:1", "slot5_general_rotate": "wise:1"}


def test_quality_is_the_share_of_right_answers_whatever_the_form():
    result = scored({"half:1": {**model(0.5, 0.55, 50), "general_form": 1}, "able:1": model(0.6, 0.6)})
    assert slots(result) == ["able:1", *["none"] * 5]
    assert result["selection"]["all_metrics"]["half:1"]["general_quality"] == 0.55
    assert decision(result, 1)["near_threshold"]


def test_a_model_that_met_only_hard_tasks_is_not_the_worse_for_it():
    def answered(letters):
        return {**model(), "general_passed": letters.count("1"), "general_asked": 20, "outcomes": {"general": letters}}

    models = {"easy:1": answered("10" * 10 + "-" * 100), "hard:1": answered("-" * 100 + "10" * 10)}
    difficulties = {"general": [-2] * 20 + [0] * 80 + [2] * 20}
    metrics = scored(models, run={"difficulties": difficulties})["selection"]["all_metrics"]
    assert metrics["easy:1"]["general_quality"] < 0.45 < 0.55 < metrics["hard:1"]["general_quality"]


def test_weights_are_scaled_and_each_alternative_comes_with_its_option():
    result = scored(CHATS)
    assert slots(scored(CHATS, benchmark_weights={"quality": 45, "speed": 30, "latency": 25})) == slots(result)
    first = {}
    for alternative in result["selection"]["alternatives"]:
        other = scored(CHATS, **json.loads(shlex.split(alternative["option"])[1]))
        assert slots(other) == list(alternative["holders"].values())
        first[alternative["title"]] = slots(other)[0]
    assert first == {"Quality first": "wise:1", "Speed first": "fast:1"}


def test_the_others_are_chosen_around_pins():
    models = {**CHATS, "poor:1": model(0.1, 0.1, 2, other_names=["poor:latest"])}
    result = scored(models, slot1_model="POOR", slot2_model="none", slot3_model="absent:1", slot4_model="fast:1")
    assert slots(result) == ["poor:1", "none", "middle:1", "absent:1", "fast:1", "wise:1"]
    assert [decision(result, number)["pinned"] for number in range(1, 7)] == [True] * 4 + [False] * 2
    assert "absent:1, which is not installed" in " ".join(result["notes"])


@pytest.mark.parametrize(
    ("q4", "q8", "asked", "winner"),
    [(0.8, 0.82, 120, "q4"), (0.7, 0.9, 120, "q8"), (0.75, 1, 8, "q4"), (0.25, 0.9, 8, "q8")],
)
def test_quantizations_share_a_slot_and_the_faster_has_it_unless_it_is_clearly_worse(q4, q8, asked, winner):
    models = {"m:q4": model(q4, q4, 12, asked=asked, base="m"), "m:q8": model(q8, q8, 8, asked=asked, base="m")}
    result = scored(models)
    assert slots(result) == [f"m:{winner}", *["none"] * 5]
    assert next(name for name in models if name != f"m:{winner}") in decision(result, 1)["reason"]


def test_one_instance_has_one_budget_and_both_categories():
    sizes = {"chat:big": 20, "chat:small": 8, "chat:tiny": 4, "coder:a": 12, "coder:b": 11}
    models = {name: model(speed=10 + gb, ram_gb=gb) for name, gb in sizes.items()}
    assert slots(scored(models, memory_gb=28, instances=1)) == [
        "chat:small",
        "chat:tiny",
        "none",
        "coder:a",
        "none",
        "none",
    ]
    roomy = scored(models, memory_gb=99, instances=1)
    assert slots(roomy) == ["chat:big", "chat:small", "none", "coder:a", "none", "none"]
    assert "OLLAMA_MAX_LOADED_MODELS=6" in decision(roomy, 4)["reason"]
    assert slots(scored(models, memory_gb=99, instances=1, ollama_max_loaded_models=6)).count("none") == 1


def test_models_also_warm_get_their_memory_and_their_place():
    models = {name: {**figures, "ram_gb": 5} for name, figures in CHATS.items()}
    also = {"models_also_warm": [{"model": "embed"}], "run": {"also_warm": {"embed": {"name": "embed", "ram_gb": 2}}}}
    assert slots(scored(models, memory_gb=99, ollama_max_loaded_models=3, **also))[:3] == ["fast:1", "middle:1", "none"]
    assert slots(scored(models, memory_gb=16, ollama_max_loaded_models=4, **also))[:3] == ["fast:1", "middle:1", "none"]
    assert slots(scored(models, memory_gb=17, ollama_max_loaded_models=4, **also))[:3] == list(CHATS)


@pytest.mark.parametrize(("memory_gb", "size"), [(64, "12 GB"), (12, "5 GB")])
def test_an_empty_slot_says_what_would_fill_it(memory_gb, size):
    result = scored({"a:1": model(speed=12, size_gb=5, ram_gb=6)}, memory_gb=memory_gb)
    assert f"up to about {size}" in decision(result, 2)["reason"]


def test_a_reason_gives_the_cause_of_the_gap():
    models = {f"good:{n}": model(0.88, 0.88, 13) for n in range(3)} | {"quick:1": model(0.3, 0.71, 15)}
    entry = decision(scored(models), 1)
    assert entry["reason"] == "88% right at 13.0 tok/s; the runner-up, quick:1, is faster but gets 71%."
    assert not entry["too_close"]


def test_no_chance_is_claimed_against_a_rival_that_was_never_measured():
    unmeasured = {"lost:1": {"model": {"name": "lost:1"}, "reason": "it failed"}}
    entry = decision(scored({"a:1": model()}, run={"unmeasured": unmeasured}), 1)
    assert entry["confidence"] is None
    assert "not compared with lost:1" in entry["reason"]


def test_a_nearest_miss_has_a_measured_quality():
    models = {"slow:1": model(speed=4.9, asked=0), "poor:1": model(0.3, 0.3)}
    assert "nearest miss is poor:1" in scored(models)["failure"]
    assert "nearest miss" not in scored({"slow:1": models["slow:1"]})["failure"]


def slowed(share, names=CHATS):
    models = {
        **CHATS,
        **{name: {**CHATS[name], "avg_tok_per_sec": CHATS[name]["avg_tok_per_sec"] * share} for name in names},
    }
    return models, {"usual_speeds": {name: each["avg_tok_per_sec"] for name, each in CHATS.items()}}


def test_a_slowdown_matters_only_when_it_is_general_and_costs_a_slot():
    models, run = slowed(0.35)
    assert "35% of their earlier speed" in scored(models, HOLDERS, run=run)["failure"]
    assert not scored(models, HOLDERS, run=run, benchmark_adopt="always")["failure"]
    models, run = slowed(0.8)
    assert not scored(models, HOLDERS, run=run)["failure"]
    models, run = slowed(0.35, ["wise:1"])
    alone = scored(models, HOLDERS, run=run)
    assert (alone["failure"], slots(alone)[2]) == ("", "none")


def test_a_better_model_wins_on_a_slow_day_too():
    models, run = slowed(0.8)
    result = scored({**models, "new:1": model(1, 1, 32)}, HOLDERS, run=run)
    assert (result["failure"], slots(result)[0]) == ("", "new:1")


def test_a_time_budget_costs_no_holder_its_slot():
    models = {**CHATS, "fast:1": model(speed=30, asked=0)}
    assert "benchmark_time_budget" in scored(models, HOLDERS, run={"out_of_time": True})["failure"]
    assert not scored(CHATS, HOLDERS, run={"out_of_time": True})["failure"]


def test_the_only_model_that_meets_a_need_serves_it():
    models = {**CHATS, "fast:1": {**CHATS["fast:1"], "capabilities": ["vision"]}}
    chosen = slots(scored(models, benchmark_needs={"coding": {"vision": True}}))
    assert chosen == ["middle:1", "wise:1", "none", "fast:1", "none", "none"]
