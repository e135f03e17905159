"""04_models.yml on a bad day, and status.yml, against the simulator."""

import json
import re
import shlex
import shutil
import subprocess

import pytest

from benchmarks.simulator import Fleet, Model, Simulator
from plugins.module_utils._servers.ollama import OllamaClient
from plugins.module_utils._types.layout import SLOTS
from tests.conftest import require
from tests.playbooks import ROOT, Operator

SELECTION = {"format_version": 1, **{slot.key: f"m{slot.number}:1b" for slot in SLOTS}}
ALIASES = [{"name": "mine", "slot": 5, "num_ctx": 8192}]


@pytest.fixture
def simulator():
    models = [*(Model(f"m{number}:1b") for number in (1, 2, 3, 4, 6)), Model("broken:1b", faults=["load_fails"])]
    with Simulator(Fleet(models, registry=[Model("m5:1b")], time_scale=0)) as running:
        yield running


@pytest.fixture
def operator(simulator, tmp_path):
    operator = Operator(tmp_path, simulator.urls, models_aliases=ALIASES)
    operator.results.mkdir()
    (operator.results / "model_selection.json").write_text(json.dumps(SELECTION))
    return operator


def test_an_alias_outlives_ollama_rm_and_a_failed_rotation(simulator, operator):
    general = OllamaClient(simulator.urls[0])
    operator.play("04_models")
    weights = general.show("mine").weights
    general.delete("m5:1b")
    operator.play("04_models")

    assert "It keeps m5:1b" in operator.play("04_models", fails=True, slot5_model="broken:1b").text
    assert general.show("mine").weights == general.show("slotbench/slot5").weights == weights
    assert {(each.name, each.keep_alive_left()) for each in general.resident()} == {
        (name, -1) for name in ("m1:1b", "m2:1b", "mine:latest")
    }


def test_status_and_check_mode_show_an_evicted_slot(simulator, operator):
    simulator.fleet.api_key = operator.variables["ollama_api_key"] = "s3cret"
    operator.play("04_models")
    written = [path for folder in (operator.results / "clients", operator.state) for path in folder.iterdir()]
    assert len(written) == 7
    assert not [path for path in written if "s3cret" in path.read_text()]
    well = operator.play("status")
    assert f"5 {simulator.urls[0]} slotbench/slot5 m5:1b warm mine:latest 8192 never" in well.text
    assert well.changed == 0

    general = OllamaClient(simulator.urls[0], "s3cret")
    general.unload("m1:1b")
    general.load("m3:1b", {}, 60, 3000)
    simulator.log.clear()
    assert re.search(r"stranger m3:1b 4096 in \d+ min .*Slot 1: cold\.", operator.play("status", fails=True).text)
    assert "slotbench/slot1 m1:1b cold" in operator.play("04_models", "--check").text
    assert not simulator.log


def test_the_weekly_run_of_the_docs(tmp_path):
    page = (ROOT / "docs/clients.md").read_text()
    (cron,), units = (
        re.findall(r"```crontab\n(.*?)```", page, re.S),
        re.findall(r"```ini\n# (\S+)\n(.*?)```", page, re.S),
    )
    for path, text in units:
        (tmp_path / path.rpartition("/")[2]).write_text(text)
    require(shutil.which("systemd-analyze"), "systemd-analyze is not on PATH")
    verified = subprocess.run(["systemd-analyze", "verify", *tmp_path.iterdir()], capture_output=True, check=True)
    assert (len(units), verified.stderr) == (2, b"")
    for command in (cron.split(None, 5)[5], re.search(r"ExecStart=(.*)", page)[1]):
        words = [str(ROOT) if word.endswith("/slotbench") else word for word in shlex.split(command)]
        planned = subprocess.run([*words, "--dry-run"], capture_output=True, text=True, check=True).stdout
        assert re.findall(r"playbooks/(\w+)\.yml", planned) == ["03_benchmark", "04_models"]
