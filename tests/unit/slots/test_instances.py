"""The preflight, memory, and leaving each instance as it was found."""

import threading

import pytest

from benchmarks.simulator import Fault, Instance, Model
from plugins.module_utils._engine.job import Job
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
