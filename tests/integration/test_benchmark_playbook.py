"""03_benchmark.yml, and the modules in a user's own playbook, against the simulator."""

import json
import os
import random
import shutil
import signal
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest

from benchmarks.simulator import Fault, Fleet, Model, Simulator
from plugins.module_utils._engine.lock import is_in_use
from plugins.module_utils._servers.ollama import OllamaClient
from plugins.module_utils._types.layout import SLOTS
from tests.playbooks import ROOT, Operator, wait_for

NAMES = ["chat-a:1", "chat-b:1", "chat-c:1", "coder-a:1", "coder-b:1", "coder-c:1"]


@pytest.fixture
def sim():
    models = [Model(name, tokens_per_sec=30 - 10 * (n % 3), success_rate=0.9) for n, name in enumerate(NAMES)]
    with Simulator(Fleet([*models, Model("chat-a:latest", copy_of="chat-a:1")], time_scale=0)) as simulator:
        yield simulator


@pytest.fixture
def operator(sim, tmp_path):
    return Operator(tmp_path, sim.urls, benchmark_profile="classic")


def slots(operator):
    return [operator.selection()[slot.key] for slot in SLOTS]


def test_the_default_run_behind_a_key_and_proxy_variables(sim, operator):
    del operator.variables["benchmark_profile"]
    sim.fleet.api_key = "a-secret-key"
    operator.env.update(http_proxy="http://127.0.0.1:1", HTTP_PROXY="http://127.0.0.1:1", no_proxy="", NO_PROXY="")
    (operator.folder / "local.yml").write_text("ollama_api_key: a-secret-key\n")
    played = operator.play("03_benchmark", "-e", "@local.yml", "-vvv")

    assert slots(operator) == NAMES
    assert operator.selection()["basis"]["profile"] == "verified"
    assert any(reply["cases"] for reply in operator.record()["replies"] if reply["status"] == "passed")
    written = [path for folder in (operator.results, operator.state) for path in folder.rglob("*") if path.is_file()]
    assert not any("a-secret-key" in text for text in (played.output, *(path.read_text() for path in written)))
    assert not any(path.stat().st_mode & 0o077 for path in (operator.state, *operator.state.rglob("*")))


def test_values_given_as_text_and_a_partial_run(sim, operator):
    operator.variables["benchmark_state_dir"] = "state"
    played = operator.play("03_benchmark", "-e", "benchmark_small_max_gb=2 benchmark_medium_max_gb=20")
    assert {figures["tier"] for figures in operator.selection()["all_metrics"].values()} == {"medium"}
    assert "WARNING" not in played.output
    assert (operator.state / "replies").is_dir()

    sim.fleet.update("chat-c:1", tokens_per_sec=40)
    sim.log.clear()
    played = operator.play("03_benchmark", "-e", "benchmark_models=chat-c:1,CODER-a:1 benchmark_modle=x")
    assert {event.model for event in sim.events("generate")} == {"chat-c:1", "coder-a:1"}
    assert slots(operator) == ["chat-c:1", "chat-a:1", "chat-b:1", *NAMES[3:]]
    assert "Did you mean benchmark_models?" in played.text


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"benchmark_small_timeout": "soon"}, "benchmark_small_timeout"),
        ({"benchmark_num_predict": "none"}, "To get its default, leave it out"),
        ({"benchmark_models": "chat-d:1"}, "Did you mean chat-"),
        ({"benchmark_profile": "verified", "benchmark_suites": "broken.jsonl"}, "broken.jsonl, line 2"),
        ({"benchmark_results_dir": "broken.jsonl/results"}, "benchmark_results_dir cannot be used"),
        ({"benchmark_results_dir": "."}, "model_selection.json, line 1"),
    ],
)
def test_bad_input_stops_the_play_before_any_inference(sim, operator, variables, message):
    (operator.folder / "broken.jsonl").write_text('{"question": "1 + 1?", "answer": "#### 2"}\n{"question"\n')
    (operator.folder / "model_selection.json").write_text("<<<<<<< HEAD\n")
    assert message in operator.play("03_benchmark", fails=True, **variables).text
    assert not sim.log


@pytest.mark.parametrize("variable", ["ollama_general_url", "ollama_coding_url"])
def test_a_missing_server_is_named_with_the_cure(operator, variable):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}"
        played = operator.play("03_benchmark", fails=True, **{variable: url})
    assert f"No Ollama answers at {url}" in played.text
    assert "ollama serve" in played.text


def test_check_mode_runs_no_inference_and_writes_nothing(sim, operator):
    assert "Would measure coder-c:1" in operator.play("03_benchmark", "--check").output
    assert not sim.log
    assert not list(operator.folder.iterdir())


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_progress_is_live_a_second_run_is_refused_and_an_ended_playbook_ends_the_load(sim, operator, ending):
    sim.fleet.faults = [stall := Fault("stall", prompt="rainy", after=1)]
    first = operator.start("03_benchmark")
    assert any(line.startswith("[1/6]") for line in first.stdout)
    assert "already active" in operator.play("03_benchmark", fails=True).text

    os.killpg(first.pid, ending)
    first.communicate()
    wait_for(lambda: not is_in_use(sim.urls[0]))
    wait_for(lambda: all(event.end for event in sim.log))

    finished = {(event.model, event.prompt) for event in sim.events("generate") if "merge sort" in event.prompt}
    sim.fleet.faults.remove(stall)
    sim.log.clear()
    operator.play("03_benchmark")
    assert slots(operator) == NAMES
    assert finished
    assert not finished & {(event.model, event.prompt) for event in sim.events("generate")}


def test_a_worker_that_is_killed_at_random_moments_loses_only_what_was_in_flight(sim, operator):
    sim.fleet.time_scale = 0.02
    playbook = operator.start("03_benchmark")
    moments = random.Random(1)
    for count in (moments.randint(8, 18), moments.randint(26, 36)):
        wait_for(lambda count=count: len(sim.events("generate")) >= count)
        time.sleep(moments.random() / 20)
        os.kill(operator.worker(), signal.SIGKILL)
    output, _ = playbook.communicate()

    assert playbook.returncode == 0, output
    assert slots(operator) == NAMES
    asked = [(event.model, event.prompt) for event in sim.events("generate") if event.prompt != "Hi"]
    assert len(asked) - len(set(asked)) <= 2 * 2 + 1  # two kills of two lanes, and a chance repeat of a probe


def test_with_no_eligible_model_the_report_is_written_and_the_selection_stays(operator):
    operator.play("03_benchmark")
    before = operator.selection()
    played = operator.play("03_benchmark", fails=True, benchmark_thresholds={"min_tokens_per_sec": 100})
    assert "min_tokens_per_sec" in played.text
    assert operator.selection() == before
    assert len(list(operator.results.glob("benchmark_*.md"))) == 2


def test_modules_and_filters_work_alone(sim, operator):
    sim.fleet.add(Model("{{ 7*7 }}:1"))  # listed, but no valid name to ask about
    (playbook := operator.folder / "own.yml").write_text("""
- hosts: localhost
  gather_facts: false
  tasks:
    - slotbench.ollama.ollama_list: {url: "{{ ollama_general_url }}"}
      register: found
    - slotbench.ollama.ollama_bench:
        urls: ["{{ ollama_general_url }}", "{{ ollama_coding_url }}"]
        models: "{{ found.models }}"
        profile: classic
        state_dir: "{{ benchmark_state_dir }}"
      register: bench
    - slotbench.ollama.ollama_score: {run: "{{ bench.run }}"}
      register: scored
    - copy:
        dest: "{{ playbook_dir }}/seen.json"
        content: "{{ [found.set_aside, scored.selection, 9 | slotbench.ollama.benchmark_tier, composite] | to_json }}"
      vars:
        composite: "{{ 0.833 | slotbench.ollama.benchmark_composite(tokens_per_sec=23.5, latency_ms=1568.5) }}"
""")
    operator.play(playbook)
    set_aside, selection, tier, composite = json.loads((operator.folder / "seen.json").read_text())
    assert (list(set_aside), tier, composite) == (["chat-a:latest", "{{ 7*7 }}:1"], "medium", 0.723)
    assert selection["slot1_general"] == "chat-a:1"


@pytest.mark.parametrize("source", ["tarball", "git"])
def test_installed_it_runs_from_any_folder_with_no_inventory(sim, operator, source, tmp_path_factory):
    def run(*command):
        subprocess.run(command, cwd=checkout, env=operator.env, check=True, capture_output=True)

    home = tmp_path_factory.mktemp("home")
    checkout = home / "any name"
    tracked = subprocess.check_output(["git", "ls-files", "-co", "--exclude-standard"], cwd=ROOT, text=True)
    for name in tracked.splitlines():
        (checkout / name).parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileNotFoundError):  # deleted, and not yet committed
            shutil.copy(ROOT / name, checkout / name, follow_symlinks=False)
    operator.env = {name: value for name, value in operator.env.items() if not name.startswith("ANSIBLE_")}
    operator.env["ANSIBLE_COLLECTIONS_PATH"] = str(home / "collections")
    if source == "git":
        run("git", "init")
        run("git", "add", ".")
        run("git", "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-m", "All")
        run("ansible-galaxy", "collection", "install", f"git+file://{checkout}")
    else:
        run("ansible-galaxy", "collection", "build")
        run("ansible-galaxy", "collection", "install", "--offline", *checkout.glob("*.tar.gz"))
    shutil.rmtree(checkout)

    played = operator.play(Path("slotbench.ollama.03_benchmark"), fails=True, ansible_host="elsewhere.invalid")
    assert "the group ollama_servers" in played.text
    del operator.variables["benchmark_results_dir"]
    operator.results = operator.folder / "benchmarks" / "results"
    operator.play(Path("slotbench.ollama.03_benchmark"), benchmark_profile="verified", benchmark_models=NAMES[0])
    assert operator.selection()["slot1_general"] == NAMES[0]
    operator.play(Path("slotbench.ollama.04_models"))
    assert [runner.name for runner in OllamaClient(sim.urls[0]).resident()] == NAMES[:1]
