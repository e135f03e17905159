import json
import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plugins.filter.scoring import benchmark_composite, benchmark_tier
from plugins.module_utils._errors import InputError
from plugins.module_utils._slots.composite import pass_interval
from plugins.module_utils._types.layout import SLOTS
from tests.unit.slots.scoring import model, scored, slots


def test_the_predecessors_figures_give_its_composites_and_slots(shared_data):
    theirs = json.loads((shared_data / "predecessor_model_selection.json").read_text())
    keys = ("coding_quality", "general_quality", "avg_tok_per_sec", "latency_ms")
    ours = scored({name: model(*map(each.get, keys)) for name, each in theirs["all_metrics"].items()})["selection"]
    for name, figures in theirs["all_metrics"].items():
        keys = ("category", "coding_composite", "general_composite")
        assert [ours["all_metrics"][name][key] for key in keys] == pytest.approx([figures[k] for k in keys], abs=0.002)
        assert figures.keys() <= ours["all_metrics"][name].keys()
    for ranking in ("general_ranking", "coding_ranking"):
        assert [entry["name"] for entry in ours[ranking]] == [entry["name"] for entry in theirs[ranking]]
    assert [ours[slot.key] for slot in SLOTS] == [theirs[slot.key] for slot in SLOTS]


@pytest.mark.parametrize(
    ("size", "tier"), [(8.3, "small"), (10 / 1.2, "medium"), ("9", "medium"), (12.5, "medium"), (12.6, "large")]
)
def test_tiers(size, tier):
    assert benchmark_tier(size) == tier


def test_filters_take_other_bounds_and_refuse_nonsense():
    assert benchmark_tier(9, small_max_gb=12) == "small"
    assert benchmark_composite(0.833, tokens_per_sec=23.5, latency_ms=1568.5) == 0.723
    assert benchmark_composite(1, 80, 9000) == benchmark_composite(1, 10, 5000, ceiling=10) == 0.75
    with pytest.raises(InputError, match="latency_ms"):
        benchmark_composite(1, 10, "nan")
    with pytest.raises(ValueError, match="size"):
        benchmark_tier("big")


def test_category_goes_by_override_then_lead_then_name():
    models = {"a-coder:1": model(), "B-Coder:1": model(0.6, 1), "lead:1": model(0.9, 0.67), "near:1": model(0.9, 0.68)}
    metrics = scored(models, model_category_overrides={"A-CODER:1": "General"})["selection"]["all_metrics"]
    assert [metrics[name]["category"] for name in models] == ["general", "coding", "coding", "general"]


def test_empty_slots_take_stand_ins_that_are_eligible_there():
    models = {f"chat:{n}": model(speed=30 - 3 * n) for n in range(4)}
    result = scored({**models, "poor-at-code:1": model(coding=0.5, speed=6), "slow:1": model(speed=4.9)})
    assert slots(result) == ["chat:0", "chat:1", "chat:2", "chat:3", "none", "none"]
    assert [entry["stand_in"] for entry in result["selection"]["decisions"]] == [False] * 3 + [True, False, False]


@pytest.mark.parametrize(("speed", "winner"), [(21, "holder:1"), (22, "rival:1")])
def test_a_holder_stays_unless_beaten_by_more_than_the_margin(speed, winner):
    models = {"holder:1": model(other_names=["holder:latest"]), "rival:1": model(speed=speed)}
    first = scored(models, holders={"slot1_general": "holder"})["selection"]["decisions"][0]
    assert (first["model"], first["too_close"]) == (winner, False)  # since both stay warm


def test_a_call_is_close_only_against_a_model_that_gets_no_slot():
    models = {f"coder:{n}": model(general=0, speed=speed) for n, speed in enumerate((30, 25, 20, 19.5))}
    assert [entry["too_close"] for entry in scored(models)["selection"]["decisions"][3:]] == [False, False, True]


def test_a_nodes_models_fit_together_at_the_context_they_are_served_with():
    sizes = {"coder:a": 10, "coder:b": 9, "coder:c": 8, "coder:d": 3}
    models = {name: model(general=0, speed=3 * gb, ram_gb=gb, kv_bytes_per_token=10**5) for name, gb in sizes.items()}
    assert slots(scored(models, memory_gb=27))[3:] == ["coder:a", "coder:b", "coder:c"]
    result = scored(models, memory_gb=27, models_aliases=[{"name": "long", "slot": 3, "num_ctx": 32768}])
    assert slots(result)[3:] == ["coder:a", "coder:b", "coder:d"]
    assert "coder:c would have had this slot" in " ".join(result["notes"])


def test_a_lucky_few_answers_do_not_outrank_many_good_ones():
    result = scored({"lucky:1": model(1, 1, asked=3), "proven:1": model(0.925, 0.925)}, profile="verified")
    assert slots(result)[0] == "proven:1"
    assert result["selection"]["all_metrics"]["proven:1"]["general_quality"] == 0.925
    assert "Run again" not in " ".join(result["notes"])


def test_the_nearest_miss_comes_with_an_option_that_admits_it():
    models = {"far:1": model(0.1, 0.1), "near:1": model(0.5, 0.55)}
    failure = scored(models)["failure"]
    assert "near:1" in failure
    assert "min_quality_score" in failure
    admitted = scored(models, **json.loads(shlex.split(failure.partition("-e ")[2])[0]))
    assert (admitted["failure"], slots(admitted)[0]) == ("", "near:1")


def test_an_empty_field_is_a_failure():
    assert "No model is eligible" in scored({}, profile="verified")["failure"]


def test_wilson_interval():
    assert pass_interval(8, 10) == pytest.approx((0.490, 0.943), abs=0.001)


@settings(max_examples=50)
@given(st.lists(st.tuples(st.floats(0, 1), st.floats(0, 1), st.floats(0.1, 60), st.floats(1, 20)), max_size=10))
def test_slots_hold_distinct_eligible_models_that_fit(figures):
    models = {f"m:{n}": model(*each[:3], ram_gb=each[3]) for n, each in enumerate(figures)}
    chosen = slots(scored(models, memory_gb=30))
    filled = [(slot, name) for slot, name in zip(SLOTS, chosen, strict=True) if name != "none"]
    assert len({name for _, name in filled}) == len(filled)
    for slot, name in filled:
        assert models[name]["avg_tok_per_sec"] >= 5 - 1e-6
        assert models[name][f"{slot.category}_form"] >= 0.6 - 1e-6
        assert sum(models[other]["ram_gb"] for at, other in filled if at.category == slot.category) <= 30 + 1e-6
