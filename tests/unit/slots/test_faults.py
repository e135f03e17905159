"""An outage is never a score."""

import threading

import pytest

from benchmarks.simulator import Fault, Model
from plugins.module_utils._engine.job import Job
from plugins.module_utils._servers import retry

OUTAGES = ["error_line", "no_done", "stall", "trickle", "404", "500", "503", "html"]
IMPATIENT = {"benchmark_medium_timeout": 0.3}


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(retry, "_PAUSES", (0, 0))
    monkeypatch.setitem(retry._PAUSES_BY_STATUS, 503, (0, 0))
    monkeypatch.setattr(retry, "_RESTART_GRACE", 1)


@pytest.mark.parametrize("kind", OUTAGES)
def test_a_passing_fault_changes_no_score(rig, kind):
    bench = rig(Model("steady:1"), Model("shaky:1", size_gb=9, faults=[Fault(kind, prompt="GIL", first=1)]))
    bench.run(benchmark_medium_timeout=1)
    assert bench.metrics["shaky:1"]["general_unmeasured"] == 0
    assert bench.metrics["shaky:1"]["general_quality"] == bench.metrics["steady:1"]["general_quality"]


@pytest.mark.parametrize("kind", [*OUTAGES, "missing_metrics"])
def test_a_lasting_fault_costs_that_model_its_slot_and_nothing_else(rig, kind):
    bench = rig(Model("steady:1"), Model("broken:1", size_gb=9, faults=[kind]))
    selection = bench.run(**IMPATIENT)
    assert (selection["slot1_general"], selection["slot2_general"]) == ("steady:1", "none")
    assert list(selection["left_out"]) == ["broken:1"]
    assert "broken:1 could not be measured" in bench.notes


def test_a_task_that_keeps_failing_is_unmeasured_but_a_loop_is_wrong(rig):
    faults = [Fault("500", prompt="general, what is 1 +"), Fault("loop", prompt="general, what is 2 +")]
    bench = rig(Model("a:1", success_rate=1, faults=faults))
    bench.run("verified", benchmark_exhaustive=True)
    figures = bench.metrics["a:1"]
    assert (figures["general_passed"], figures["general_asked"], figures["general_unmeasured"]) == (58, 59, 1)


class AtFirstModel(Job):
    """Does something once the first model has been measured."""

    def __init__(self, action):
        super().__init__()
        self.action = action

    def say(self, line):
        if line.startswith("[1/"):
            self.action()


def test_a_lost_instance_fails_the_run_and_loses_no_reply(rig):
    bench = rig(Model("a:1"), Model("b:1"), instances=1)
    bench.run(job=AtFirstModel(lambda: bench.sim.stop_instance(0)))
    assert f"{bench.sim.urls[0]} went away" in bench.scored["failure"]

    bench.sim.start_instance(0)
    bench.run()
    assert bench.last["time"]["replies_reused"] == 6


def test_an_instance_that_fails_with_every_model_fails_the_run(rig):
    models = [Model(f"model-{n}:1") for n in range(4)]
    bench = rig(*models, faults=[Fault("500", instance=1)], time_scale=0.01)
    bench.run()
    assert f"{bench.sim.urls[1]} fails with every model" in bench.scored["failure"]


def test_a_spell_of_errors_on_an_instance_costs_no_model_anything(rig):
    bench = rig(Model("a:1"), Model("b:1"), Model("c:1"), instances=1, faults=[Fault("500", after=12, first=14)])
    bench.run()
    assert (bench.scored["failure"], list(bench.metrics)) == ("", ["a:1", "b:1", "c:1"])
    assert all(reply["status"] != "not_measured" for reply in bench.replies() if "status" in reply)


def test_a_restarted_instance_is_waited_for(rig):
    def restart():
        bench.sim.stop_instance(0)
        threading.Timer(0.3, bench.sim.start_instance, [0]).start()

    bench = rig(Model("a:1"), Model("b:1"), instances=1)
    bench.run(job=AtFirstModel(restart))
    assert (bench.scored["failure"], list(bench.metrics)) == ("", ["a:1", "b:1"])


@pytest.mark.parametrize(("change", "reason"), [("remove", "removed"), ("replace_weights", "replaced")])
def test_a_model_that_changes_mid_run_gets_no_slot(rig, change, reason):
    bench = rig(Model("a:1", size_gb=5), Model("b:1"), instances=1)
    selection = bench.run(job=AtFirstModel(lambda: getattr(bench.fleet, change)("b:1")))
    assert reason in selection["left_out"]["b:1"]
    assert list(bench.metrics) == ["a:1"]


def test_a_full_disk_is_named(rig):
    def fill():
        for path in (bench.state_dir / "replies").iterdir():
            path.unlink()
            path.symlink_to("/dev/full")

    bench = rig(Model("a:1"), Model("b:1"), instances=1)
    bench.run()
    bench.run(job=AtFirstModel(fill), benchmark_fresh=True)
    assert "No space left on device" in bench.scored["failure"]


def test_another_clients_requests_are_no_part_of_a_latency(rig):
    bench = rig(
        Model("used:1", tokens_per_sec=400, faults=[Fault("busy", first=30, seconds=2)]), instances=1, time_scale=0.1
    )
    bench.run("verified", benchmark_thresholds={"min_tokens_per_sec": 5000})
    assert bench.metrics["used:1"]["latency_ms"] < 150  # each request waits 200 ms


def test_a_slow_day_that_was_adopted_is_not_the_measure_of_the_next(rig):
    bench = rig(*(Model(f"m{speed}:1", tokens_per_sec=speed, success_rate=1) for speed in (30, 20, 9)))
    selection = bench.run("verified")
    for speed, adopted in ((0.6, True), (0.53, False)):
        bench.fleet.speed = speed
        selection = bench.run("verified", selection)
        assert ("slowdown" not in bench.scored["failure"]) == adopted


def test_a_holder_that_the_server_cannot_describe_keeps_its_slot_and_its_memory(rig):
    bench = rig(
        *(
            Model(f"m{speed}:1", size_gb=20, tokens_per_sec=speed, success_rate={"coding": 0, "general": 1})
            for speed in (30, 20)
        )
    )
    first = bench.run("verified", ollama_instance_memory_gb=32)
    bench.fleet.update("m30:1", faults=[Fault("500", during="show")])
    second = bench.run("verified", first, ollama_instance_memory_gb=32)
    assert (second["slot1_general"], second["slot2_general"]) == ("m30:1", "none")
