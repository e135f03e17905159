"""The timer's round, its metrics, and the status that both rest on."""

import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.simulator import Fault
from plugins.module_utils._engine.lock import RunLock
from plugins.module_utils._errors import InputError
from plugins.module_utils._servers.ollama import OllamaClient
from plugins.module_utils._serving import keep_warm
from plugins.module_utils._serving.bundle import bundle
from plugins.module_utils._serving.metrics import Repair, write_metrics
from plugins.module_utils._serving.named_slots import plans_from_names
from plugins.module_utils._serving.status import read_status
from plugins.module_utils._types import stored
from plugins.module_utils._types.reply import Request
from plugins.module_utils._types.serving import Capacity, InstanceStatus, SlotStatus, WarmPlan
from tests.conftest import require
from tests.playbooks import RELEASED, wait_for

ALL_WARM = dict.fromkeys(range(1, 7), "warm")


def samples(path, family):
    pairs = (line.rsplit(" ", 1) for line in path.read_text().splitlines() if line.startswith(f"slotbench_{family}"))
    return {labels: int(value) for labels, value in pairs}


def test_the_timer_waits_for_room_and_for_playbooks(host, tmp_path):
    host.serve(status_metrics_file=tmp_path / "slots.prom")
    host.general.unload("m5:1b")
    host.general.load("m7:1b", {}, 60)
    assert "no room" in host.tick()
    host.general.unload("m7:1b")
    lock = RunLock(host.simulator.urls, tmp_path)
    lock.announce(lambda: 0)
    (tmp_path / "slots.prom").unlink()
    host.tick()
    lock.release()
    assert not host.simulator.log
    assert sum(samples(tmp_path / "slots.prom", "slot_warm").values()) == 5
    (tmp_path / "program.zip").write_bytes(bundle(keep_warm))
    command = [sys.executable, "-I", tmp_path / "program.zip", "-"]
    subprocess.run(command, input=stored.dumps(host.plan), text=True, check=True)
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


@pytest.mark.parametrize("version", ["0.24.0", "0.33.0"])
def test_each_kind_of_repair_is_made_and_counted(host, tmp_path, version):
    host.fleet.version, host.fleet.max_loaded, path = version, 4, tmp_path / "slots.prom"
    host.serve(status_metrics_file=path, models_also_warm=[{"model": "embed:1b"}])
    for count in (1, 2):
        host.general.unload("m1:1b")
        host.general.load("slotbench/slot2", {}, 60, 300)
        host.simulator.kill_runner(0, "m5:1b")
        host.general.load("embed:1b", {}, 60, 300)
        host.tick()
        assert [event.model for event in host.simulator.events("load")] == ["m1:1b", "m5:1b"]
        assert host.states() == {**ALL_WARM, "embed:1b": "warm"}
        made = {labels.split('"')[1] + labels.split('"')[7]: n for labels, n in samples(path, "repairs").items() if n}
        assert made == dict.fromkeys(("1loaded", "2pinned", "5revived", "pinned"), count)
    assert (host.tick(), host.simulator.events("load")) == ("", [])


def test_the_timer_neither_waits_for_a_client_nor_reloads_its_runner(host):
    host.serve()
    host.general.load("m1:1b", {}, 60, 300)
    host.general.load("m2:1b", {"num_ctx": 8192}, 60)
    host.fleet["m1:1b"].faults.append(fault := Fault("stall"))
    client = OllamaClient(host.general.url)
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(client.generate, Request("m1:1b", "Hi", {}), 600)
        wait_for(lambda: fault.seen)
        said = host.tick()
        assert not reply.done()
        client.connection.abort()
    assert "other options" in said
    assert not host.simulator.events("load")
    wait_for(lambda: host.states() == {**ALL_WARM, 2: "other options"})


def test_the_timer_keeps_to_the_served_weights_whatever_becomes_of_the_models_name(host):
    host.serve()
    host.general.unload("m1:1b")
    host.general.unload("m2:1b")
    host.fleet.replace_weights("m1:1b")
    host.fleet.remove("m2:1b")
    host.tick()
    assert host.loaded() == ["m5:1b", "slotbench/slot1:latest", "slotbench/slot2:latest"]


def test_status_tells_each_state_and_changes_nothing(host):
    host.serve(models_aliases=[{"name": "plain", "slot": 4}, {"name": "wide", "slot": 4, "num_ctx": 8192}])
    assert host.states() == host.states(plans_from_names(host.settings, None)) == ALL_WARM
    coding = OllamaClient(host.simulator.urls[1])
    host.general.unload("m1:1b")
    host.general.load("m7:1b", {}, 60)
    host.general.load("m2:1b", {}, 60, 300)
    host.general.load("m5:1b", {"num_ctx": 8192}, 60, -1)
    coding.load("wide", {}, 60, -1)
    coding.delete("slotbench/slot6")
    host.simulator.log.clear()
    assert host.states() == {
        1: "cold",
        2: "expiring",
        3: "warm",
        4: "other options",
        5: "other options",
        6: "name lost",
    }
    assert [[each.name for each in found.strangers] for found in read_status(host.plan.instances)] == [["m7:1b"], []]
    assert not host.simulator.log
    host.simulator.stop_instance(1)
    assert [bool(found.error) for found in read_status(host.plan.instances)] == [False, True]


def test_status_of_a_host_that_was_never_served(host):
    host.serve(check=True)
    with pytest.raises(InputError, match=r"Run 04_models\.yml"):
        plans_from_names(host.settings, None)


def test_promtool_accepts_the_metrics_whatever_a_name_holds(tmp_path):
    require(shutil.which("promtool"), "promtool is not on PATH")
    name, path = 'a"b\\c\nd e', tmp_path / "slots.prom"
    slots = [SlotStatus(1, "url", "m", "slotbench/slot1", "warm"), SlotStatus(None, "url", name, name, "cold")]
    for _ in range(2):
        write_metrics(path, [InstanceStatus("url", slots)], [Repair("url", name, "loaded")])
    subprocess.run(["promtool", "check", "metrics"], input=path.read_bytes(), check=True)
    assert sum(samples(path, "repairs").values()) == 2


def test_the_released_plan_opens_whole_and_is_kept_warm(host):
    path = RELEASED / "state/keep_warm.json"
    old, plan = json.loads(path.read_text()), stored.read(WarmPlan, path)
    assert plan.timeout == old["timeout"]
    for before, now in zip(old["duties"], plan.instances, strict=True):
        assert (now.url, now.capacity, now.uses_host_memory) == (before["url"], Capacity(**before["room"]), False)
        for entry, slot in zip(before["seats"], now.slots, strict=True):
            assert all(getattr(slot, key) == entry[key] for key in ("slot", "model", "name", "weights", "memory_gb"))
    general = old["duties"][0]
    general["url"] = host.general.url
    general["seats"][0].update(name="m1:1b", weights=host.weights("m1:1b"))
    host.plan = stored.load(WarmPlan, {**old, "duties": [general]}, path)
    host.tick()
    assert host.states() == {1: "warm"}
