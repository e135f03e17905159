"""Frozen servers under the default timeouts. Only the silence that counts as usual is shortened."""

import threading

import pytest

from benchmarks.simulator import Fault, Fleet, Model, Simulator
from plugins.module_utils._engine import liveness
from plugins.module_utils._evaluate.evaluation import Evaluation
from plugins.module_utils._servers import http, retry
from plugins.module_utils._types.task import Task
from tests.playbooks import wait_for

TASKS = [
    Task(f"t/{n}", "general", f"What is {n} plus 0?", {"type": "number", "expect": str(n)}, str(n)) for n in (1, 2)
]


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(Evaluation, "needs_preflight", lambda *_: False)
    monkeypatch.setattr(http, "_LOOK_EVERY_S", 0.1)
    monkeypatch.setattr(retry, "_RESTART_GRACE", 0)
    for name, seconds in {"_QUIET_S": 1, "_GLANCE_TIMEOUT": 1, "_S_PER_GB": 0, "_S_PER_CHAR": 0}.items():
        monkeypatch.setattr(liveness, name, seconds)


def serve(*models, instances=1, time_scale=0, **fleet):
    return Simulator(Fleet(list(models), time_scale=time_scale, **fleet), instances=instances, tasks=TASKS)


@pytest.mark.parametrize(
    ("path", "fault"), [("", Fault("stall", during="load")), ("", Fault("stall", tokens=0)), ("/v1", None)]
)
def test_a_frozen_instance_is_named_and_no_model_is_blamed(evaluate, path, fault):
    with serve(Model("a"), Model("b"), faults=[fault] if fault else []) as simulator:
        simulator.fleet.instance(0).frozen = not fault and "generate"
        record = evaluate([simulator.urls[0] + path], TASKS)
    assert f"{simulator.urls[0]}{path} accepts connections but does not answer" in record["failure"]
    assert all(model["problem"].endswith("went away") for model in record["unranked"])


def test_the_twin_takes_over_from_an_instance_that_stops_answering_altogether(evaluate):
    def freeze():
        wait_for(lambda: stall.seen)
        simulator.fleet.instance(0).frozen = True

    stall = Fault("stall", instance=0)
    with serve(Model("a"), Model("b"), faults=[stall], instances=2) as simulator:
        threading.Thread(target=freeze, daemon=True).start()
        record = evaluate(simulator.urls, TASKS)
    assert ([model["total"] for model in record["leaderboard"]], record["failure"]) == ([2, 2], "")
    assert any(simulator.urls[0] in warning and "Restart it" in warning for warning in record["warnings"])


@pytest.mark.parametrize(("version", "others"), [("0.24.0", []), ("0.33.0", ["b"])])
@pytest.mark.parametrize("slow", [{"load_seconds": 250}, {"faults": [Fault("busy", seconds=250, prompt="1")]}])
def test_slow_work_is_waited_for(evaluate, version, others, slow):
    with serve(Model("a", **slow), *map(Model, others), version=version, time_scale=0.01) as simulator:
        record = evaluate(simulator.urls, TASKS)
    assert [model["total"] for model in record["leaderboard"]] == [2] * (1 + len(others))
    assert not (record["failure"] or record["warnings"])


def test_one_model_that_hangs_is_not_the_instance(evaluate):
    with serve(Model("a", faults=[Fault("stall", tokens=0, prompt="1")]), Model("b")) as simulator:
        record = evaluate(simulator.urls, TASKS, benchmark_small_timeout=1)
    assert {model["model"]: model["total"] for model in record["leaderboard"]} == {"a:latest": 1, "b:latest": 2}
    assert not record["failure"]
