import json
import re
import shutil
import socket
import sys

import pytest

from benchmarks.simulator import Fleet, Model, Simulator
from tests.conftest import require
from tests.playbooks import Operator
from tests.unit.reports.runs import finish

NAME = "chat:1b"


@pytest.fixture
def simulator():
    models = [Model(name=name, size_gb=1, tokens_per_sec=30) for name in (NAME, "a-coder:1b", "{{ 7*7 }}:1b")]
    with Simulator(Fleet(models=models, time_scale=0.002)) as running:
        yield running


@pytest.fixture
def closed_port():
    """A port that is ours, and refuses connections."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


def test_a_run_writes_its_files_and_a_failed_one_keeps_the_selection(tmp_path, simulator):
    operator = Operator(tmp_path, simulator.urls, benchmark_profile="classic")
    operator.play("03_benchmark", "--check")
    assert not operator.results.exists()

    played = operator.play("03_benchmark")
    selection = operator.selection()
    assert re.search(rf"^1 +Node 1 \(port \d+\) +General \(locked\) +{NAME} ", played.output, re.M)
    assert selection["slot1_general"] == NAME
    assert "{{ 7*7 }}:1b" in operator.newest("*.html").read_text()
    assert [str(path) in played.output for path in operator.results.iterdir()] == [True] * 4

    played = operator.play("03_benchmark", fails=True, benchmark_thresholds={"min_tokens_per_sec": 500})
    assert "No model is eligible" in played.text
    assert "Not adopted" in operator.newest("*.md").read_text()
    assert operator.selection() == selection


def test_a_fleet_ends_with_one_table_whatever_became_of_each_host(tmp_path, simulator, closed_port):
    require(shutil.which("ssh"), "this test needs an unreachable host, but ssh is not on PATH")
    local = {"ansible_connection": "local", "ansible_python_interpreter": sys.executable}
    nobody = f"http://127.0.0.1:{closed_port}"
    hosts = {
        "idle": local,
        "away": {"ansible_host": "127.0.0.1", "ansible_port": closed_port},
        "good": {**local, "ollama_general_url": simulator.urls[0], "ollama_coding_url": simulator.urls[1]},
    }
    group = {"hosts": hosts, "vars": {"ollama_general_url": nobody, "ollama_coding_url": nobody}}
    (inventory := tmp_path / "hosts.json").write_text(json.dumps({"ollama_servers": group}))
    operator = Operator(tmp_path, benchmark_profile="classic")

    played = operator.play("03_benchmark", "-i", inventory, fails=True)
    _, table = played.output.split("Host  Outcome")
    idle, away, good = (" ".join(line.split()) for line in table.splitlines()[1:4])
    assert idle.startswith("idle failed") and nobody in idle
    assert away.startswith("away unreachable") and "refused" in away
    assert good == f"good selected (simulated) {NAME}, none, none / a-coder:1b, none, none"
    assert [path.parent.name for path in operator.results.glob("*/model_selection.json")] == ["good"]

    assert "results/good/benchmark_" in operator.play("report", "-i", inventory).output


def test_report_renders_the_newest_or_the_named_record_and_leaves_the_selection(tmp_path):
    operator = Operator(tmp_path)
    old, new = (finish(operator.results, day=day).path for day in (0, 1))
    originals = {path: path.read_text() for path in operator.results.iterdir() if path.suffix != ".json"}
    for path in originals:
        path.unlink()
    (selection := operator.results / "model_selection.json").write_text('{"edited": true}')

    assert "small:3b" in operator.play("report").output
    assert list(operator.results.glob("*.html")) == [new.with_suffix(".html")]
    operator.play("report", "-e", f"report_file={old.name}")
    assert {path: path.read_text() for path in originals} == originals
    assert "is not the record of a run" in operator.play("report", fails=True, report_file=selection).text
    assert operator.selection() == {"edited": True}
