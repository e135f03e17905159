"""Serving against the simulator."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.simulator import Fault, Model
from plugins.module_utils._servers.ollama import OllamaClient
from tests.playbooks import wait_for

THREADS = {"instances": [{"role": "general", "num_thread": 4}, {"role": "coding", "num_thread": None}]}


def test_rotation_pulls_once_and_unloads_only_the_old_holder(host):
    assert host.serve().warm == [1, 2, 3, 4, 5, 6]
    assert not host.serve().changed
    assert host.serve(slot6_model="new:1b").warm == [1, 2, 3, 4, 5, 6]
    assert host.unloads() == [("m6:1b", "requested")]
    assert [event.instance for event in host.simulator.events("pull")] == [0]


def test_check_mode_touches_nothing(host):
    result = host.serve(THREADS, check=True, slot5_model="new:1b")
    assert (result.changed, result.failure, host.simulator.log) == (True, "", [])


@pytest.mark.parametrize(
    ("model", "cause"), [("absent:1b", "pull failed"), ("big:cloud", "cloud model"), ("huge:1b", "needs 108.0 GB")]
)
def test_a_model_that_cannot_be_served_cools_nothing(host, model, cause):
    host.serve()
    failure = host.serve(slot5_model=model).failure
    assert "Slot 5" in failure
    assert cause in failure
    assert {event.kind for event in host.simulator.log} <= {"pull", "generate"}


def test_aliases_carry_the_thread_count_and_stale_ones_go(host):
    aliases = [{"name": "wide", "slot": 2, "num_ctx": 8192}]
    names = [slot.other_names for slot in host.serve(THREADS, models_aliases=aliases).slots]
    assert names == [[], ["wide"], ["m3:1b"], ["m4:1b"], [], ["m6:1b"]]
    assert host.fleet["wide"].parameters == {"num_ctx": 8192, "num_thread": 4}
    assert not host.serve(THREADS, models_aliases=aliases).changed
    host.general.load("slotbench/slot1", {}, 60)
    assert not host.simulator.events("load")
    host.serve(slot5_model="none")
    assert host.loaded() == ["m1:1b", "m2:1b"]
    assert not host.fleet.find("slotbench/slot5")


def test_an_alias_is_repointed_but_a_model_is_not_overwritten(host):
    host.fleet.add(Model("old", weights="m7:1b", parameters={"num_ctx": 8192}))
    assert not host.serve(models_aliases=[{"name": "old", "slot": 4}]).failure
    assert host.fleet["old"].weights == "m4:1b"
    assert "not an alias" in host.serve(models_aliases=[{"name": "m7:1b", "slot": 4}]).failure
    assert not host.simulator.log


def test_shared_weights_empty_slots_and_changed_weights(host):
    selection = {"slot6_coding_rotate": "none", "all_metrics": {"m2:1b": {"weights": "other"}}}
    result = host.serve(selection, slot5_model="M1:1b")
    assert (result.warm, host.loaded()) == ([1, 2, 3, 4, 5], ["m1:1b", "m2:1b"])
    assert "m2:1b has other weights" in result.notes[0]
    assert "same weights" in result.notes[1]


@pytest.mark.parametrize(
    ("max_loaded", "real_gb", "budget_gb", "warm"),
    [
        (3, 64, 64, [1, 2, 3]),
        (2, 64, 64, [1, 3]),
        (4, 64, 64, [1, 2, 3, 4]),
        (6, 64, 64, [1, 2, 3, 4, 5, 6]),
        (6, 64, 5, [1, 3]),
        (6, 6, 64, [1, 3]),
    ],
)
def test_a_single_instance_fills_in_order_and_then_rests(host, max_loaded, real_gb, budget_gb, warm):
    host.fleet.max_loaded, host.fleet.memory_gb = max_loaded, real_gb
    result = host.serve(single=True, ollama_instance_memory_gb=budget_gb)
    assert (result.warm, result.failure) == (warm, "")
    assert all("would make room" in slot.note for slot in result.slots if slot.state == "cold")
    again = host.serve(single=True, ollama_instance_memory_gb=budget_gb)
    assert (again.changed, again.warm, host.unloads()) == (False, warm, [])


@pytest.mark.parametrize("stage", ["load", "pull"])
@pytest.mark.parametrize("kind", ["error_line", "no_done", "404", "503", "html"])
def test_a_passing_fault_is_ridden_out(host, stage, kind):
    host.fleet.faults.append(fault := Fault(kind, during=stage, first=1))
    assert host.serve(slot5_model="new:1b").warm == [1, 2, 3, 4, 5, 6]
    assert fault.seen > 1


@pytest.mark.parametrize("stage", ["load", "pull"])
@pytest.mark.parametrize("kind", ["error_line", "stall", "trickle"])
def test_a_lasting_fault_names_its_slot(host, stage, kind):
    host.fleet.registry[0].faults.append(Fault(kind, during=stage))
    assert "Slot 5 (new:1b" in host.serve(slot5_model="new:1b", benchmark_load_timeout=1).failure


@pytest.mark.parametrize("mishap", ["restart", "remove"])
def test_a_mishap_during_a_load(host, mishap):
    host.fleet["m2:1b"].faults.append(fault := Fault("stall", during="load", first=1))
    with ThreadPoolExecutor() as pool:
        run = pool.submit(host.serve)
        wait_for(lambda: fault.seen)
        if mishap == "remove":
            host.fleet.remove("m5:1b")
        host.simulator.stop_instance(0)
        host.simulator.start_instance(0)
    assert run.result().warm == ([1, 2, 3, 4, 6] if mishap == "remove" else [1, 2, 3, 4, 5, 6])
    assert ("removed during this run" in run.result().failure) == (mishap == "remove")


def test_new_weights_under_an_old_name_replace_the_old_runner(host):
    host.serve()
    host.fleet.replace_weights("m2:1b")
    assert (host.serve().warm, host.unloads()) == ([1, 2, 3, 4, 5, 6], [("m2:1b", "requested")])
    assert host.weights("slotbench/slot2") == host.weights("m2:1b")


def test_weights_that_lost_every_name_never_cost_a_slot_its_place(host):
    host.serve()
    host.fleet.replace_weights("m2:1b")
    host.fleet.remove("slotbench/slot2")
    result = host.serve(benchmark_load_timeout=1)
    assert "restart the instance" in result.failure
    assert (result.warm, host.unloads()) == ([1, 3, 4, 5, 6], [])


def test_lasting_names_follow_their_slots_and_own_names_still_work(host):
    host.serve()
    result = host.serve(slot1_model="m2:1b", slot2_model="m1:1b")
    assert [slot.name for slot in result.slots] == [f"slotbench/slot{number}" for number in range(1, 7)]
    assert host.weights("slotbench/slot1") == host.weights("m2:1b")
    for name in ("slotbench/slot1", "slotbench/slot2", "m1:1b"):
        host.general.load(name, {}, 60)
    assert not host.simulator.events("load")
    assert len(host.own_names()) == 6


@pytest.mark.parametrize("fate", ["pulled again", "replaced in the selection"])
@pytest.mark.parametrize("has_record", [True, False])
def test_an_alias_stays_ours_when_its_model_is_removed(host, fate, has_record):
    aliases = [{"name": "mine", "slot": 5}]
    host.serve({"slot5_general_rotate": "new:1b"}, models_aliases=aliases)
    host.general.delete("new:1b")
    if not has_record:
        (host.folder / "served.json").unlink()
    model = "new:1b" if fate == "pulled again" else "m7:1b"
    selection = {"slot5_general_rotate": model, "all_metrics": {} if has_record else {"new:1b": {}}}
    result = host.serve(selection, models_aliases=aliases)
    assert (result.failure, len(result.warm), host.weights("mine")) == ("", 6, host.weights(model))


def test_a_removed_models_runner_makes_way(host):
    host.serve()
    host.general.delete("m5:1b")
    assert host.serve(slot5_model="m7:1b").failure == ""
    assert host.loaded() == ["m1:1b", "m2:1b", "m7:1b"]


@pytest.mark.parametrize("single", [False, True])
@pytest.mark.parametrize("model", ["broken:1b", "huge:1b"])
def test_a_model_that_will_not_load_leaves_the_slot_as_it_was(host, model, single):
    aliases = [{"name": "mine", "slot": 2, "num_ctx": 8192, "system": "Be brief."}]
    first = host.serve(THREADS, single, models_aliases=aliases)
    before = host.general.installed(), host.loaded(), host.plan
    result = host.serve(THREADS, single, slot2_model=model, models_aliases=[*aliases, {"name": "more", "slot": 2}])
    assert f"Slot 2 ({model}" in result.failure
    assert "It keeps m2:1b." in result.failure
    assert (result.warm, result.slots[1].model, result.slots[1].context) == (first.warm, "m2:1b", 8192)
    assert {name: entry.digest for name, entry in host.general.installed().items()} == {
        name: entry.digest for name, entry in before[0].items()
    }
    assert host.loaded() == before[1]
    assert [slot.digests for slot in host.plan.slots] == [slot.digests for slot in before[2].slots]


def test_a_former_model_is_put_back_although_it_was_removed(host):
    host.serve()
    old = host.weights("m5:1b")
    host.general.delete("m5:1b")
    assert host.serve(slot5_model="broken:1b").warm == [1, 2, 3, 4, 5, 6]
    assert host.weights("slotbench/slot5") == old


def test_a_former_model_that_had_no_lasting_name_gets_it(host):
    for name in ("m1:1b", "m2:1b", "m5:1b"):
        host.general.load(name, {}, 60, -1)
    assert "It keeps m5:1b" in host.serve(slot5_model="broken:1b").failure
    assert (host.loaded(), host.weights("slotbench/slot5")) == (["m1:1b", "m2:1b", "m5:1b"], host.weights("m5:1b"))


def test_slots_have_the_needed_context_or_say_that_they_cannot(host):
    decision = {"slot": 1, "key": "", "category": "", "role": "", "socket": "", "model": "", "context": 8192}
    result = host.serve(
        {"decisions": [decision]},
        benchmark_needs={"coding": {"context": 16384}},
        slot4_model="short:1b",
        models_aliases=[{"name": "plain", "slot": 3}, {"name": "vast", "slot": 6, "num_ctx": 131072}],
    )
    assert [slot.context for slot in result.slots] == [8192, 4096, 16384, 2048, 4096, 32768]
    assert result.notes == [
        "Slot 4 has a context of 2048, not 16384: short:1b is trained for no more.",
        "Slot 6 has a context of 32768, not 131072: m6:1b is trained for no more.",
    ]
    host.simulator.log.clear()
    for slot in result.slots:
        for name in (slot.name, *slot.other_names):
            OllamaClient(slot.url).load(name, {}, 60)
    assert ([slot.other_names for slot in result.slots][2], host.simulator.events("load")) == (["plain"], [])


@pytest.mark.parametrize("after_the_slots", [False, True])
@pytest.mark.parametrize("max_loaded", [3, 4])
def test_a_further_model_is_kept_warm_but_never_in_a_slots_place(host, max_loaded, after_the_slots):
    host.fleet.max_loaded = max_loaded
    if after_the_slots:
        host.serve()
    for _ in range(2):
        result = host.serve(models_also_warm=[{"model": "embed:1b"}])
        assert (result.warm, result.also_warm[0].state) == ([1, 2, 3, 4, 5, 6], "warm" if max_loaded == 4 else "cold")
        assert ("OLLAMA_MAX_LOADED_MODELS=4" in result.failure) == (max_loaded == 3)
    assert (result.changed, host.unloads()) == (False, [])


def test_check_mode_says_how_the_slots_stand_now(host):
    host.serve()
    assert not host.serve(check=True).changed
    host.general.unload("m1:1b")
    host.general.load("m2:1b", {}, 60, 300)
    host.general.load("m5:1b", {"num_ctx": 8192}, 60, -1)
    result = host.serve(check=True)
    assert [slot.state for slot in result.slots] == ["cold", "expiring", "warm", "warm", "other options", "warm"]
    assert result.changed
    assert len(host.serve().warm) == 6
    assert set(host.states().values()) == {"warm"}


def test_the_operators_limit_and_a_long_prompts_context_are_honoured(host):
    host.serve(single=True)
    host.fleet.max_loaded = 6
    result = host.serve(single=True, ollama_max_loaded_models=5)
    assert (result.warm, host.unloads()) == ([1, 2, 3, 4, 5], [])
    result = host.serve(benchmark_needs={"coding": {"prompt_tokens": 9000}})
    assert result.slots[2].context == host.settings.need("coding").served_context > 9000
