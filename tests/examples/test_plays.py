"""The examples that are plays or tasks, and the inventory's, run against the simulator."""

import json
import re
import shutil
from pathlib import Path

import pytest
import yaml

from benchmarks.simulator import Simulator, load_fleet
from tests.copies import replaced, script, use_copy
from tests.examples.finding import GROUP_VARS, filter_examples, of_kind, uncommented
from tests.playbooks import ROOT, Operator

INSTALLS_SERVICES = re.compile(r"slotbench\.ollama\.(02_)?instances")


@pytest.fixture
def sim():
    with Simulator(load_fleet(Path(__file__).with_name("fleet.yml"))) as simulator:
        yield simulator


@pytest.fixture
def addresses(sim):
    """The simulator's, in place of those in the examples and the defaults."""
    general, coding = (url.removeprefix("http://") for url in sim.urls)
    documented = {11434: general, 11435: coding, 8080: coding}
    return {f"{host}:{port}": to for port, to in documented.items() for host in ("127.0.0.1", "localhost")}


@pytest.fixture
def operator(tmp_path, addresses):
    """It overrides only what keeps an example off this machine's services."""
    operator = Operator(tmp_path)
    operator.variables = {"models_keep_warm_service": False, "ansible_become": False, "ansible_connection": "local"}
    operator.results = tmp_path / "benchmarks" / "results"
    operator.env |= {"HOME": str(tmp_path), "ANSIBLE_REMOTE_TMP": str(tmp_path / "tmp")}
    use_copy(operator, addresses)
    return operator


def plays_of(example):
    is_playbook = any("hosts" in key or "import_playbook" in key for key in example.data[0])
    plays = example.data if is_playbook else [{"hosts": "all", "gather_facts": False, "tasks": example.data}]
    return [{**play, "name": str(example)} for play in plays]


def playbook(operator, plays, addresses):
    text = replaced(yaml.safe_dump(plays, sort_keys=False), addresses)
    assert set(re.findall(r"://([\w.:-]+)", text)) <= set(addresses.values()), "an example names an unknown server"
    (path := operator.folder / "examples.yml").write_text(text, "utf-8")
    return path


def test_the_plays_and_the_filters(operator, addresses, sim):
    (operator.folder / "gsm8k.jsonl").write_text(json.dumps({"question": "What is 2 + 3?", "answer": "#### 5"}))
    (operator.folder / "private").mkdir()
    shutil.copy(ROOT / "roles" / "summary" / "files" / "example-chat.txt", operator.folder / "private" / "chat.json")
    examples = [example for example in of_kind("play") if not INSTALLS_SERVICES.search(example.text)]
    claims = [f"({expression}) | string == '{value}'" for expression, value in filter_examples()]
    filters = {"hosts": "all", "gather_facts": False, "tasks": [{"assert": {"that": claims}}]}
    plays = [play for example in examples for play in plays_of(example)]

    played = operator.play(playbook(operator, [*plays, filters], addresses))

    assert claims
    assert "no hosts matched" not in played.text
    assert "is not a variable of this collection" not in played.text
    assert operator.selection()["slot3_coding"] == "qwen2.5-coder:7b"
    assert "mistral:7b" in [event.model for event in sim.events("pull")]


def test_the_plays_that_install_services_in_check_mode(operator, addresses):
    folder = operator.folder
    (folder / "units").mkdir()
    systemctl = ROOT / "tests" / "integration" / "instances" / "systemctl.py"
    script(folder / "systemctl", f'exec python "{systemctl}" "{folder}/units" "$@"')
    script(folder / "id", "echo 0")
    script(folder / "ollama", "exit 1")
    operator.env["PATH"] = f"{folder}:{operator.env['PATH']}"
    plays = [
        play for example in of_kind("play") if INSTALLS_SERVICES.search(example.text) for play in plays_of(example)
    ]
    played = operator.play(playbook(operator, plays, addresses), "--check", instances_unit_dir=folder / "units")
    assert "general at http://" in played.text


def test_the_inventory_with_every_line_uncommented(operator, addresses, sim):
    inventory = operator.folder / "inventory"
    (inventory / "group_vars").mkdir(parents=True)
    shutil.copy(ROOT / "benchmarks" / "inventory.yml", inventory / "hosts.yml")
    variables = yaml.safe_load(replaced(uncommented(GROUP_VARS.read_text("utf-8")), addresses))  # an example wins
    (inventory / "group_vars" / "all.yml").write_text(yaml.safe_dump(variables), "utf-8")
    plays = [{"import_playbook": f"slotbench.ollama.{name}"} for name in ("03_benchmark", "04_models")]

    operator.play(playbook(operator, plays, addresses), "-i", inventory / "hosts.yml")

    created = {event.model.removesuffix(":latest") for event in sim.events("create")}
    assert {"coder-128k", "llama-family", "gemma-family"} <= created
