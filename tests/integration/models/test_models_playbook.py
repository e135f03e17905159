"""04_models.yml against the simulator."""

import json
import os
import shutil
import subprocess

import pytest

from benchmarks.simulator import Simulator, load_fleet
from tests.playbooks import BIN, ROOT, Operator


@pytest.fixture
def simulator():
    fleet = load_fleet(ROOT / "benchmarks/simulator/fleets/xeon.yml")
    fleet.time_scale = 0
    with Simulator(fleet) as running:
        yield running


def test_the_predecessors_selection_is_served_as_it_is(simulator, shared_data, tmp_path):
    operator = Operator(tmp_path, simulator.urls)
    assert "Run 03_benchmark.yml first" in operator.play("04_models", fails=True).text
    operator.results.mkdir(exist_ok=True)
    shutil.copy(shared_data / "predecessor_model_selection.json", operator.results / "model_selection.json")
    assert "Would load llama3.2:3b" in operator.play("04_models", "--check").text
    assert not simulator.log
    operator.env["http_proxy"] = f"{simulator.urls[0]}/no-proxy-here"
    assert f"6 {simulator.urls[1]} slotbench/slot6 qwen2.5-coder:14B warm" in operator.play("04_models").text
    assert sorted(event.instance for event in simulator.events("load")) == [0, 0, 0, 1, 1, 1]


def test_the_molecule_scenario(simulator, tmp_path):
    environment = {
        **os.environ,
        "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
        "ANSIBLE_COLLECTIONS_PATH": str(ROOT / "playbooks/collections"),
        "ANSIBLE_HOME": str(tmp_path),
        "MOLECULE_EPHEMERAL_DIRECTORY": str(tmp_path),
        "MOLECULE_GLOB": "molecule/*/molecule.yml",
        "SIMULATOR_URLS": json.dumps(simulator.urls),
    }
    done = subprocess.run([BIN / "molecule", "test"], cwd=ROOT / "tests", env=environment, capture_output=True)
    assert done.returncode == 0, (done.stdout + done.stderr).decode()
    assert len(simulator.events("load")) == 6
