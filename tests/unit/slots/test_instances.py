"""The preflight, memory, and leaving each instance as it was found."""

import threading

import pytest

from benchmarks.simulator import Fault, Instance, Model
from plugins.module_utils._engine.job import Job
from plugins.module_utils._engine.restore import forget_residents
from plugins.module_utils._engine.workers import WorkerPool
from plugins.module_utils._servers.messages import FOREVER


def four():
    return [Model(f"model-{size}:1", size_gb=size, tokens_per_sec=20) for size in (1, 2, 3, 4)]


def speeds(bench):
    return [figures["avg_tok_per_sec"] for figures in bench.metrics.values()]


def test_an_oversubscribed_instance_is_measured_as_it_will_be_served(rig):
    bench = rig(*four(), settings=[Instance(), Instance(oversubscribed=True)], faults=[Fault("404", every=4)])
    selection = bench.run(ollama_num_thread=6)
    assert [instance["num_thread"] for instance in selection["instances"]] == [None, 6]
    assert speeds(bench) == pytest.approx([20] * 4, 0.01)
    assert "oversubscribed" in bench.notes


def test_a_small_gain_is_only_reported(rig):
    bench = rig(*four(), settings=[Instance(oversubscribed=1.5)] * 2)
    assert [instance["num_thread"] for instance in bench.run(ollama_num_thread=6)["instances"]] == [None, None]
    assert speeds(bench) == pytest.approx([20 / 1.5] * 4, 0.01)
    assert "could be faster" in bench.notes


def test_the_preflight_is_remembered_until_the_server_changes(rig):
    bench = rig(*four())
    for version, tried in (("0.24.0", True), ("0.24.0", False), ("0.24.1", True)):
        bench.fleet.version = version
        bench.run(job=(job := Job()))
        assert any("Preflight" in event["say"] for event in job.events) == tried


def test_no_model_is_judged_on_a_far_slower_twin(rig):
    bench = rig(*four(), settings=[Instance(speed=0.01)])
    bench.run()
    assert speeds(bench) == pytest.approx([20] * 4, 0.01)
    assert f"{bench.sim.urls[0]} is far slower" in bench.notes


def test_instances_that_slow_each_other_are_timed_alone(rig):
    bench = rig(*four()[:2], settings=[Instance(interference=1.5)] * 2, time_scale=0.1)
    bench.run(benchmark_num_predict=20)
    assert speeds(bench) == pytest.approx([20] * 2, 0.03)
    assert "slow each other" in bench.notes


def test_a_model_that_cannot_fit_is_never_loaded(rig):
    bench = rig(Model("small:1"), Model("giant:1", size_gb=40))
    assert "memory" in bench.run(ollama_instance_memory_gb=30)["left_out"]["giant:1"]
    assert "giant:1" not in {event.model for event in bench.sim.events("load")}


@pytest.mark.parametrize("interrupted", [False, True])
def test_residents_and_their_expiry_are_as_before(rig, interrupted):
    bench = rig(*four(), Model("last:1", size_gb=1.5, faults=["stall"] * interrupted), instances=1)
    bench.client.load("model-1:1", {}, 5, FOREVER)
    bench.client.load("model-2:1", {"num_ctx": 8192}, 5, FOREVER)
    bench.client.load("model-3:1", {}, 5, 3600)
    before = {runner.name: runner for runner in bench.client.resident()}
    job = Job()
    if interrupted:
        threading.Timer(2, job.cancel).start()
    bench.run(job=job)

    after = {runner.name: runner for runner in bench.client.resident()}
    assert after.keys() == before.keys()
    for name, runner in after.items():
        assert runner.context_length == before[name].context_length
        assert runner.keep_alive_left() == pytest.approx(before[name].keep_alive_left(), abs=3)


def test_an_evicted_embedding_model_comes_back_too(rig):
    bench = rig(Model("chat:1"), Model("embedder:1", capabilities=["embedding"]), instances=1, max_loaded=1)
    bench.client.load("embedder:1", {}, 5, FOREVER)
    bench.run()
    assert [(runner.name, runner.keep_alive_left()) for runner in bench.client.resident()] == [("embedder:1", FOREVER)]


def test_a_model_that_is_warm_under_our_alias_is_measured_where_it_is(rig):
    bench = rig(Model("big:1", size_gb=10), Model("slotbench/slot1", weights="big:1"), instances=1)
    bench.client.load("slotbench/slot1", {}, 5, FOREVER)
    bench.run(ollama_instance_memory_gb=14)
    bench.run(ollama_instance_memory_gb=14)  # the first had a preflight, which tries other thread counts
    assert not bench.sim.events("load")
    assert bench.metrics["big:1"]["load_s"] is None
    assert bench.metrics["big:1"]["resident_gb"] > 10


def preflight_ran(bench):
    bench.run(job=(job := Job()))
    return any("Preflight" in event.get("say", "") for event in job.events)


def test_a_preflight_from_a_bad_day_is_forgotten(rig):
    bench = rig(*four()[:2], speed=0.35)
    bench.run()
    bench.fleet.speed = 1
    bench.run(benchmark_num_predict=100)  # other replies than the stored ones
    assert [preflight_ran(bench), preflight_ran(bench)] == [True, False]


def test_on_a_gpu_no_thread_count_is_tried_and_the_node_is_not_charged(rig):
    bench = rig(*four()[:2], settings=[Instance(vram_gb=20, oversubscribed=1.5)], instances=1)
    selection = bench.run(ollama_num_thread=6, ollama_instance_memory_gb=3)
    assert {figures["ran_on"] for figures in bench.metrics.values()} == {"GPU"}
    assert [entry["memory_gb"] for entry in selection["decisions"] if entry["model"] != "none"][:2] == [0, 0]
    assert "thread" not in bench.notes


def test_a_split_model_says_so(rig):
    bench = rig(Model("split:1", gpu_share=0.6), instances=1)
    bench.run()
    assert bench.metrics["split:1"]["ran_on"] == "60% GPU"


def test_our_own_old_prompts_never_cost_a_runner_its_life(rig):
    wide = Model("wide:1", size_gb=2, block_count=256, head_count_kv=32)  # 4 MB for each token
    bench = rig(wide, instances=1, version="0.33.0", memory_gb=20)
    bench.run(ollama_instance_memory_gb=20)
    assert {event.outcome for event in bench.sim.events("unload")} <= {"requested", "reloaded"}
    assert bench.metrics["wide:1"]["eligible"]


def test_what_a_killed_run_found_comes_back_unless_the_slots_were_arranged_since(rig, monkeypatch):
    for arranged in (False, True):
        bench = rig(*four(), instances=1, max_loaded=1)
        bench.client.load("model-2:1", {}, 5, FOREVER)
        with monkeypatch.context() as killed:
            killed.setattr(WorkerPool, "close", lambda _: [])
            bench.run(benchmark_models=["model-4:1"], benchmark_fresh=True)
        if arranged:
            forget_residents(bench.state_dir, bench.sim.urls)
        bench.run(benchmark_models=["model-4:1"])
        assert [runner.name for runner in bench.client.resident()] == ["model-4:1" if arranged else "model-2:1"]


@pytest.mark.parametrize("limit", [{"max_loaded": 2}, {"memory_gb": 7, "version": "0.33.0"}])
def test_another_clients_model_gives_way_to_those_that_were_found(rig, monkeypatch, limit):
    bench = rig(*four(), instances=1, **limit)
    for name in ("model-1:1", "model-2:1"):
        bench.client.load(name, {}, 5, FOREVER)
    close = WorkerPool.close

    def another_client_comes(pool):
        for runner in bench.client.resident():
            bench.client.unload(runner.name)
        bench.client.load("model-4:1", {}, 5, FOREVER)
        bench.client.load("model-1:1", {}, 5, 300)
        return close(pool)

    monkeypatch.setattr(WorkerPool, "close", another_client_comes)
    bench.run(benchmark_models=["model-3:1"], ollama_instance_memory_gb=limit.get("memory_gb", 64))
    warm = {runner.name: runner.keep_alive_left() for runner in bench.client.resident()}
    assert warm == {"model-1:1": FOREVER, "model-2:1": FOREVER}
    assert "cold" not in bench.notes
