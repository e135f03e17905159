"""A slot changes hands only because of what a model showed, never because of what befell the run."""

import os
import shutil

import pytest

from benchmarks.simulator import Fault, Fleet, Instance, Model, Simulator, load_fleet
from plugins.module_utils._types.layout import SLOTS
from tests.playbooks import ROOT, Operator

SPEEDS = {"a:1": 14, "b:1": 10, "c:1": 7, "coder:1": 12}
GOOD = ["a:1", "b:1", "c:1", "coder:1", "none", "none"]


def slots(operator):
    return [operator.selection()[slot.key] for slot in SLOTS]


def serve():
    models = [Model(name, tokens_per_sec=speed, success_rate=1) for name, speed in SPEEDS.items()]
    return Simulator(Fleet(models, time_scale=0))


@pytest.fixture(scope="module")
def good_day(tmp_path_factory):
    with serve() as sim:
        operator = Operator(tmp_path_factory.mktemp("good"), sim.urls)
        operator.play("03_benchmark")
    assert slots(operator) == GOOD
    return operator.folder


@pytest.fixture
def sim():
    with serve() as simulator:
        yield simulator


@pytest.fixture
def operator(sim, good_day, tmp_path):
    shutil.copytree(good_day, tmp_path, dirs_exist_ok=True)
    return Operator(tmp_path, sim.urls)


def test_holders_that_fail_or_do_not_load_keep_their_slots_on_earlier_figures(sim, operator):
    sim.fleet.update("a:1", faults=[Fault("500")])
    sim.fleet.update("coder:1", faults=[Fault("load_fails")])
    played = operator.play("03_benchmark")
    assert slots(operator) == GOOD
    assert "a:1 keeps slot 1" in played.text
    assert operator.selection()["all_metrics"]["a:1"]["source"] == "host"
    assert [entry["slot"] for entry in operator.selection()["decisions"] if entry["kept_because"]] == [1, 3]


def test_a_general_slowdown_is_not_adopted_until_the_operator_accepts_it(sim, operator):
    sim.fleet.speed = 0.4
    played = operator.play("03_benchmark", fails=True)
    assert "Not adopted" in played.text
    assert "40% of their earlier speed" in played.text
    assert slots(operator) == GOOD
    operator.play("03_benchmark", benchmark_adopt="always")
    assert slots(operator) == ["a:1", *["none"] * 5]


def test_without_a_sandbox_coding_slots_stand_still_and_general_ones_are_decided(sim, operator):
    (bwrap := operator.folder / "bwrap").write_text(
        "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2\nexit 1\n"
    )
    bwrap.chmod(0o755)
    operator.env["PATH"] = f"{operator.folder}{os.pathsep}{operator.env['PATH']}"
    sim.fleet.add(Model("bluffer-coder:1", tokens_per_sec=60, success_rate={"coding": 1, "general": 0}))
    sim.fleet.add(Model("new:1", tokens_per_sec=30, success_rate=1))
    played = operator.play("03_benchmark")
    assert slots(operator) == ["new:1", "a:1", "b:1", "coder:1", "none", "none"]
    assert "-e benchmark_suites=predict" in played.text
    operator.play("03_benchmark", benchmark_suites="predict")
    assert slots(operator)[3] == "bluffer-coder:1"


def test_a_time_budget_and_another_ollama_version_cost_no_holder_its_slot(sim, operator):
    sim.fleet.version = "0.24.1"
    sim.fleet.update("b:1", faults=[Fault("stall")])
    operator.play("03_benchmark", benchmark_time_budget=8, benchmark_suites="predict")
    assert slots(operator) == GOOD
    assert "b:1" not in operator.selection()["all_metrics"]


def test_a_frozen_instance_is_named_and_the_run_is_not_adopted(sim, operator):
    sim.fleet.instances = [Instance(), Instance(frozen="generate")]
    played = operator.play("03_benchmark", fails=True, benchmark_load_timeout=20)
    assert "Not adopted" in played.text
    assert f"The instance at {sim.urls[1]}" in played.text
    assert slots(operator) == GOOD


def test_todays_fleet_gets_the_six_that_a_careful_operator_would_choose(tmp_path):
    fleet = load_fleet(ROOT / "tests" / "fixtures" / "fleet-2026.yml")
    fleet.time_scale = 0
    models = {model.name: model for model in fleet.models}
    with Simulator(fleet) as sim:
        operator = Operator(tmp_path, sim.urls)
        operator.play("03_benchmark")
        holders = {slot: operator.selection()[slot.key] for slot in SLOTS}
        holders = {slot: name for slot, name in holders.items() if name != "none"}  # the sixth is near the threshold
        metrics = operator.selection()["all_metrics"]
        assert all(metrics[name][f"{slot.category}_quality"] >= 0.6 for slot, name in holders.items())
        assert all(models[name].success_rate[slot.category] > 0.55 for slot, name in holders.items())
        assert len({name.partition("-instruct")[0] for name in holders.values()}) == len(holders) >= 5

        operator.play("03_benchmark", benchmark_needs={"coding": {"tools": True, "context": 32768}})
        coders = [entry for entry in operator.selection()["decisions"] if entry["category"] == "coding"]
        coders = [entry for entry in coders if entry["model"] != "none"]
        assert [entry["context"] for entry in coders] in ([32768] * 2, [32768] * 3)
        assert all(operator.selection()["all_metrics"][entry["model"]]["tools_passed"] for entry in coders)
