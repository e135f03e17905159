import json
import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plugins.filter.scoring import benchmark_composite, benchmark_tier
from plugins.module_utils._errors import InputError
from plugins.module_utils._slots.composite import pass_interval
from plugins.module_utils._slots.selection import score
from plugins.module_utils._types.codec import encode
from plugins.module_utils._types.layout import SLOTS
from plugins.module_utils._types.records import read_run
from plugins.module_utils._types.settings import Settings
from plugins.plugin_utils._settings.resolve import resolve
from tests.unit.reports.runs import make_run


def model(coding=0.9, general=0.9, speed=20, latency=1000, **more):
    return {"coding_form": coding, "general_form": general, "avg_tok_per_sec": speed, "latency_ms": latency, **more}


def scored(models, holders=None, memory_gb=None, profile="classic", **given):
    instances = [
        {"role": role, "url": f"http://127.0.0.1:{port}", "version": "1", "num_thread": None, "memory_gb": memory_gb}
        for role, port in (("general", 11434), ("coding", 11435))
    ]
    run = {
        **make_run({}),
        "basis": {"profile": profile},
        "models": {name: {"name": name, **figures} for name, figures in models.items()},
        "instances": instances,
        "holders": holders or {},
        "left_out": {},
        "task_counts": {"coding": 120, "general": 120},
    }
    return encode(score(read_run(run), resolve(Settings, {"benchmark_profile": profile, **given})))


def slots(result):
    return [result["selection"][slot.key] for slot in SLOTS]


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


@pytest.mark.parametrize(("speed", "winner", "too_close"), [(21, "holder:1", True), (22, "rival:1", False)])
def test_a_holder_stays_unless_beaten_by_more_than_the_margin(speed, winner, too_close):
    models = {"holder:1": model(other_names=["holder:latest"]), "rival:1": model(speed=speed)}
    first = scored(models, holders={"slot1_general": "holder"})["selection"]["decisions"][0]
    assert (first["model"], first["too_close"]) == (winner, too_close)


def test_a_nodes_models_fit_together_at_the_context_they_are_served_with():
    sizes = {"coder:a": 10, "coder:b": 9, "coder:c": 8, "coder:d": 3}
    models = {name: model(general=0, speed=3 * gb, ram_gb=gb, kv_bytes_per_token=10**5) for name, gb in sizes.items()}
    assert slots(scored(models, memory_gb=27))[3:] == ["coder:a", "coder:b", "coder:c"]
    result = scored(models, memory_gb=27, models_aliases=[{"name": "long", "slot": 3, "num_ctx": 32768}])
    assert slots(result)[3:] == ["coder:a", "coder:b", "coder:d"]
    assert "coder:c would have had this slot" in " ".join(result["notes"])


def test_a_lucky_few_answers_do_not_outrank_many_good_ones():
    def answered(passed, asked):
        return model(coding_passed=passed, general_passed=passed, coding_asked=asked, general_asked=asked)

    result = scored({"lucky:1": answered(3, 3), "proven:1": answered(112, 120)}, profile="verified")
    assert slots(result)[0] == "proven:1"
    assert result["selection"]["all_metrics"]["proven:1"]["general_quality"] == 0.925
    assert "still in doubt" in " ".join(result["notes"])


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
