"""Serving and the timer's round, against the simulator."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.simulator import Fault, Fleet, Model, Simulator
from plugins.module_utils._engine.job import Job
from plugins.module_utils._engine.lock import RunLock
from plugins.module_utils._servers.ollama import OllamaClient
from plugins.module_utils._serving import keep_warm
from plugins.module_utils._serving.bundle import bundle
from plugins.module_utils._serving.serving import Serving
from plugins.module_utils._types import stored
from plugins.module_utils._types.codec import decode
from plugins.module_utils._types.layout import SLOTS
from plugins.module_utils._types.selection import Selection
from plugins.module_utils._types.serving import Capacity, WarmPlan
from plugins.module_utils._types.settings import Settings
from plugins.plugin_utils._settings.resolve import resolve
from tests.playbooks import RELEASED, wait_for

SELECTION = {slot.key: f"m{slot.number}:1b" for slot in SLOTS}
THREADS = {"instances": [{"role": "general", "num_thread": 4}, {"role": "coding", "num_thread": None}]}


class Host:
    def __init__(self, simulator, folder):
        self.simulator, self.fleet, self.folder = simulator, simulator.fleet, folder
        self.general = OllamaClient(simulator.urls[0])

    def serve(self, selection=(), single=False, check=False, **variables):
        self.simulator.log.clear()
        urls = self.simulator.urls[: 1 if single else 2]
        places = {"ollama_general_url": urls[0], "ollama_coding_url": urls[-1], "benchmark_state_dir": self.folder}
        settings = resolve(Settings, {"ollama_instance_memory_gb": 64, **places, **variables})
        serving = Serving(settings, None, decode(Selection, {**SELECTION, **dict(selection)}), check)
        result = serving.run(Job())
        self.plan = serving.plan
        return {**result, "warm": [slot["slot"] for slot in result["slots"] if slot["state"] == "warm"]}

    def tick(self):
        self.simulator.log.clear()
        keep_warm.keep_warm(self.plan, Job())

    def loaded(self):
        return sorted(runner.name for runner in self.general.resident())

    def unloads(self):
        return [(event.model, event.outcome) for event in self.simulator.events("unload")]


@pytest.fixture
def host(tmp_path):
    models = [Model(f"m{number}:1b") for number in range(1, 9)]
    fleet = Fleet([*models, Model("huge:1b", size_gb=90)], registry=[Model("new:1b")], time_scale=0)
    with Simulator(fleet) as simulator:
        yield Host(simulator, tmp_path)


def test_rotation_pulls_once_and_unloads_only_the_old_holder(host):
    assert host.serve()["warm"] == [1, 2, 3, 4, 5, 6]
    assert not host.serve()["changed"]
    assert host.serve(slot6_model="new:1b")["warm"] == [1, 2, 3, 4, 5, 6]
    assert host.unloads() == [("m6:1b", "requested")]
    assert [event.instance for event in host.simulator.events("pull")] == [0]


def test_check_mode_touches_nothing(host):
    result = host.serve(THREADS, check=True, slot5_model="new:1b")
    assert (result["changed"], result["failure"], host.simulator.log) == (True, "", [])


@pytest.mark.parametrize(
    ("model", "cause"), [("absent:1b", "pull failed"), ("big:cloud", "cloud model"), ("huge:1b", "needs 108.0 GB")]
)
def test_a_model_that_cannot_be_served_cools_nothing(host, model, cause):
    host.serve()
    failure = host.serve(slot5_model=model)["failure"]
    assert "Slot 5" in failure
    assert cause in failure
    assert {event.kind for event in host.simulator.log} <= {"pull", "generate"}


def test_aliases_carry_the_thread_count_and_stale_ones_go(host):
    aliases = [{"name": "wide", "slot": 2, "num_ctx": 8192}]
    names = [slot["name"] for slot in host.serve(THREADS, models_aliases=aliases)["slots"]]
    assert names == ["slotbench/slot1", "wide", "m3:1b", "m4:1b", "slotbench/slot5", "m6:1b"]
    assert host.fleet["wide"].parameters == {"num_ctx": 8192, "num_thread": 4}
    assert not host.serve(THREADS, models_aliases=aliases)["changed"]
    host.general.load("slotbench/slot1", {}, 60)
    assert not host.simulator.events("load")
    host.serve()
    assert host.loaded() == ["m1:1b", "m2:1b", "m5:1b"]
    assert not host.fleet.find("slotbench/slot1")


def test_an_alias_is_repointed_but_a_model_is_not_overwritten(host):
    host.fleet.add(Model("old", weights="m7:1b", parameters={"num_ctx": 8192}))
    assert not host.serve(models_aliases=[{"name": "old", "slot": 4}])["failure"]
    assert host.fleet["old"].weights == "m4:1b"
    assert "not an alias" in host.serve(models_aliases=[{"name": "m7:1b", "slot": 4}])["failure"]
    assert not host.simulator.log


def test_shared_weights_empty_slots_and_changed_weights(host):
    selection = {"slot6_coding_rotate": "none", "all_metrics": {"m2:1b": {"weights": "other"}}}
    result = host.serve(selection, slot5_model="M1:1b")
    assert (result["warm"], host.loaded()) == ([1, 2, 3, 4, 5], ["m1:1b", "m2:1b"])
    assert "same weights" in result["notes"][0]
    assert "m2:1b has other weights" in result["notes"][1]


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
    assert (result["warm"], result["failure"]) == (warm, "")
    assert all("would make room" in slot["note"] for slot in result["slots"] if slot["state"] == "cold")
    again = host.serve(single=True, ollama_instance_memory_gb=budget_gb)
    assert (again["changed"], again["warm"], host.unloads()) == (False, warm, [])


@pytest.mark.parametrize("stage", ["load", "pull"])
@pytest.mark.parametrize("kind", ["error_line", "no_done", "404", "503", "html"])
def test_a_passing_fault_is_ridden_out(host, stage, kind):
    host.fleet.faults.append(fault := Fault(kind, during=stage, first=1))
    assert host.serve(slot5_model="new:1b")["warm"] == [1, 2, 3, 4, 5, 6]
    assert fault.seen > 1


@pytest.mark.parametrize("stage", ["load", "pull"])
@pytest.mark.parametrize("kind", ["error_line", "stall", "trickle"])
def test_a_lasting_fault_names_its_slot(host, stage, kind):
    host.fleet.registry[0].faults.append(Fault(kind, during=stage))
    assert "Slot 5 (new:1b" in host.serve(slot5_model="new:1b", benchmark_load_timeout=1)["failure"]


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
    assert run.result()["warm"] == ([1, 2, 3, 4, 6] if mishap == "remove" else [1, 2, 3, 4, 5, 6])
    assert ("removed during this run" in run.result()["failure"]) == (mishap == "remove")


def test_the_timer_waits_for_room_and_for_playbooks(host, tmp_path):
    host.serve()
    host.general.unload("m5:1b")
    host.general.load("m7:1b", {}, 60)
    host.tick()
    assert not host.simulator.log
    host.general.unload("m7:1b")
    lock = RunLock(host.simulator.urls, tmp_path)
    lock.announce(lambda: 0)
    host.tick()
    lock.release()
    assert not host.simulator.log
    (tmp_path / "program.zip").write_bytes(bundle(keep_warm))
    subprocess.run(
        [sys.executable, "-I", tmp_path / "program.zip", "-"], input=stored.dumps(host.plan), text=True, check=True
    )
    assert [event.model for event in host.simulator.events("load")] == ["m5:1b"]


def test_the_timer_gives_way_in_the_middle_of_a_load(host, tmp_path):
    host.serve()
    host.general.unload("m5:1b")
    host.fleet.faults.append(fault := Fault("stall", during="load"))
    with ThreadPoolExecutor() as pool:
        pool.submit(host.tick)
        wait_for(lambda: fault.seen)
        RunLock(host.simulator.urls, tmp_path).release()
    assert host.loaded() == ["m1:1b", "m2:1b"]


def test_weights_that_lost_their_name_never_cost_a_slot_its_place(host):
    host.serve()
    host.fleet.replace_weights("m2:1b")
    result = host.serve(benchmark_load_timeout=1)
    assert "restart the instance" in result["failure"]
    assert (result["warm"], host.unloads()) == ([1, 3, 4, 5, 6], [])


def test_the_released_plan_opens_whole():
    path = RELEASED / "state/keep_warm.json"
    old, plan = json.loads(path.read_text()), stored.read(WarmPlan, path)
    assert plan.timeout == old["timeout"]
    for before, now in zip(old["duties"], plan.instances, strict=True):
        assert (now.url, now.capacity, now.uses_host_memory) == (before["url"], Capacity(**before["room"]), False)
        for entry, slot in zip(before["seats"], now.slots, strict=True):
            assert all(getattr(slot, key) == entry[key] for key in ("slot", "model", "name", "weights", "memory_gb"))
