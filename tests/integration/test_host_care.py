"""Memory, GPUs, the lock and restoring, through 03_benchmark.yml against the simulator."""

import json
import os
import re
import signal
import socket
import tempfile
from pathlib import Path

import requests

from benchmarks.simulator import Fault, Fleet, Instance, Model, Simulator
from plugins.plugin_utils._action import POLL_JOB
from tests.playbooks import ROOT, Operator, wait_for

HYBRID = json.loads((ROOT / "tests/fixtures/hybrid-model-info.json").read_text())


def test_memory_on_a_new_ollama_with_long_and_parallel_contexts(tmp_path):
    models = [Model("chat:1"), Model("coder:1", size_gb=6.6, model_info=HYBRID), Model("dense:1", size_gb=14)]
    fleet = Fleet(models, version="0.33.0", memory_gb=20, time_scale=0)
    fleet.instances = [Instance(num_ctx=32768, num_parallel=2) for _ in range(2)]
    with Simulator(fleet) as sim:
        operator = Operator(tmp_path, sim.urls, benchmark_profile="classic", ollama_instance_memory_gb=20)
        operator.play("03_benchmark", models_aliases=[{"name": "long", "slot": 3, "num_ctx": 131072}])
    selection = operator.selection()
    assert selection["slot3_coding"] == "coder:1"
    assert "dense:1" not in {event.model for event in sim.log}
    assert "memory" in selection["left_out"]["dense:1"]
    general = selection["instances"][0]
    assert (general["num_ctx"], general["parallel"], general["prompt_cache_gb"]) == (32768, 2, 8.59)


def test_a_gpu_is_recognised_and_no_advice_assumes_a_cpu(tmp_path):
    instances = [Instance(vram_gb=20, interference=1.5, oversubscribed=1.5) for _ in range(2)]
    models = [Model(name, size_gb=3, tokens_per_sec=60) for name in ("chat-a:1", "chat-b:1", "coder:1")]
    any_quality = {"benchmark_thresholds": {"min_quality_score": 0, "min_composite_score": 0}}
    with Simulator(Fleet(models, instances=instances, time_scale=0.2)) as sim:
        operator = Operator(tmp_path, sim.urls, benchmark_profile="classic", ollama_instance_memory_gb=5)
        played = operator.play("03_benchmark", benchmark_num_predict=20, ollama_num_thread=4, **any_quality)
    selection = operator.selection()
    assert {figures.get("ran_on") for figures in selection["all_metrics"].values()} == {"GPU"}
    assert sum(entry["model"] != "none" for entry in selection["decisions"]) >= 3  # of 3 GB each
    assert "share a GPU" in played.text
    assert not re.search("num_thread|Pin each|pinning", played.text)


def test_a_hung_worker_is_named_and_what_it_displaced_outlives_it(tmp_path):
    names = ["chat-a:1", "chat-b:1", "chat-c:1", "warm:1", "fragile:1", "also-warm:1", "visitor:1"]
    stall = Fault("stall", prompt="rainy", after=2)
    with Simulator(Fleet(list(map(Model, names)), faults=[stall], time_scale=0), instances=1) as sim:

        def pin(name):
            requests.post(f"{sim.urls[0]}/api/generate", json={"model": name, "keep_alive": -1}).raise_for_status()

        def warm():
            return {runner["name"] for runner in requests.get(f"{sim.urls[0]}/api/ps").json()["models"]}

        for name in names[3:6]:
            pin(name)
        operator = Operator(tmp_path, sim.urls, benchmark_profile="classic", benchmark_models=names[:3])
        first = operator.start("03_benchmark", ollama_instance_memory_gb=3)
        wait_for(lambda: stall.seen > 2)
        assert not warm() & set(names[3:6])
        worker = operator.worker()
        os.kill(worker, signal.SIGSTOP)
        try:
            refusal = operator.play("03_benchmark", fails=True).text
            sim.fleet.faults.remove(stall)
            sim.fleet.update("fragile:1", faults=["load_fails"])
            pin("visitor:1")
        finally:
            os.kill(worker, signal.SIGKILL)
            output = " ".join(first.communicate()[0].split())

        assert f"process {worker} of user" in refusal
        assert warm() >= {"warm:1", "also-warm:1"}
        assert "fragile:1 was warm before the run and is now cold" in output


def test_polling_leaves_a_socket_that_is_not_a_jobs(tmp_path):
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as foreign:
        foreign.bind(path := f"{folder}/job")
        tasks = [{f"slotbench.ollama.{POLL_JOB}": {"job": path, "seen": 0}}]
        (playbook := tmp_path / "own.yml").write_text(
            json.dumps([{"hosts": "localhost", "gather_facts": False, "tasks": tasks}])
        )
        Operator(tmp_path).play(playbook)
        assert Path(path).is_socket()
