import json
import os
import signal
import time

import pytest

from benchmarks.simulator import Fault, Fleet, Instance, Model, Simulator
from benchmarks.simulator.texts import count_tokens
from plugins.module_utils._servers.messages import FOREVER
from plugins.module_utils._servers.ollama import OllamaClient
from tests.playbooks import ROOT, Operator

EXAMPLES = ROOT / "roles" / "summary" / "files"
CHAT_TEXT, MODEL_TEXT = "Copper Kettle", "Change one thing at a time"


@pytest.fixture
def simulator():
    models = [
        Model("big:1b"),
        Model("short:1b", context_length=2048),
        Model("bot", weights="big:1b", parameters={"top_k": 5}),
        Model("far:cloud", remote=True),
    ]
    with Simulator(Fleet(models, instances=[Instance(oversubscribed=True)], time_scale=0), instances=1) as simulator:
        yield simulator


@pytest.fixture
def operator(tmp_path, simulator):
    chat = EXAMPLES / "example-chat.txt"
    return Operator(tmp_path, simulator.urls, summary_chat=chat, summary_results_dir=tmp_path / "results")


def runs_of(operator):
    return json.loads(operator.newest("summary_*.json").read_text())["runs"]


def summaries(simulator):
    return [
        event for event in simulator.events("generate") if event.options.get("temperature") == 0.3 and event.tokens > 1
    ]


def test_a_run_on_the_host_is_cold_private_and_leaves_no_trace(operator, simulator):
    client = OllamaClient(simulator.urls[0])
    client.load("big:1b", {}, 10, FOREVER)
    operator.env["ANSIBLE_PIPELINING"] = "0"
    played = operator.play(
        "summarize",
        "-vvv",
        benchmark_models="big:1b,short:1b",
        summary_facts=EXAMPLES / "example-facts.json",
        summary_prompts_dir=EXAMPLES / "example-prompts",
    )

    runs = runs_of(operator)
    assert len({(run["model"], run["prompt"], run["seed"]) for run in runs}) == len(runs) == 8
    assert all(len(run["facts"]) == 6 and MODEL_TEXT in run["text"] for run in runs)
    for event in summaries(simulator):
        before = simulator.log[: simulator.log.index(event)]
        assert [earlier.kind for earlier in before[-2:]] == ["load", "generate"]
        assert event.prompt.startswith("Mirela: Are we") and event.options["num_thread"]
    assert [runner.name for runner in client.resident()] == ["big:1b"]
    assert CHAT_TEXT not in played.text and MODEL_TEXT not in played.text
    assert "AnsiballZ_ollama_summarize" not in played.output
    assert {path.stat().st_mode & 0o777 for path in operator.results.iterdir()} == {0o600}
    assert (operator.results / ".gitignore").read_text() == "*\n"
    assert "---USER---" in (operator.results / "current-prompt.txt").read_text()


def test_a_tunnel_needs_no_host_and_a_long_chat_loses_its_oldest_messages(operator, simulator, tmp_path):
    (tmp_path / "long.txt").write_text("".join(f"Ana: {CHAT_TEXT} number {n}\n" for n in range(900)))
    operator.env.update(
        TLDR_BENCH_URL=simulator.urls[0],
        TLDR_BENCH_MODELS="short:1b,bot",
        TLDR_BENCH_RUNS="3",
        TLDR_BENCH_OMIT_TEXT="1",
    )
    no_host = {"ansible_connection": "ssh", "ansible_ssh_executable": "/bin/false"}
    played = operator.play("summarize", summary_chat="long.txt", summary_runs=1, **no_host)

    short, bot = runs_of(operator)
    assert (bot["model"], bot["messages_dropped"], short["num_ctx"]) == ("bot:latest", 0, 2048)
    assert f"the oldest {short['messages_dropped']} of 900 messages were dropped" in played.text
    asked = [event for event in summaries(simulator) if event.model == "short:1b"][-1]
    assert asked.prompt.startswith(f"Ana: {CHAT_TEXT} number {short['messages_dropped']}\n")
    assert count_tokens(asked.prompt) < short["prompt_tokens"] <= 2048 - asked.options["num_predict"]
    assert "num_thread" not in asked.options
    written = "".join(path.read_text() for path in operator.results.iterdir())
    assert CHAT_TEXT not in written and MODEL_TEXT not in written


@pytest.mark.parametrize(
    ("models", "cause"),
    [("", "benchmark_models is required"), ("far:cloud", "cloud model"), ("bg:1b", "not installed")],
)
def test_bad_models_are_refused_before_any_inference(operator, simulator, models, cause):
    assert cause in operator.play("summarize", fails=True, benchmark_models=models, summary_url=simulator.urls[0]).text
    assert not simulator.log


def test_suggested_facts_are_printed_and_written_but_not_logged(operator, tmp_path):
    operator.env["ANSIBLE_LOG_PATH"] = str(tmp_path / "log")
    played = operator.play("suggest_facts", summary_candidates=5)
    assert len(json.loads((operator.results / "facts-skeleton.json").read_text())) == 5
    assert CHAT_TEXT in played.text and CHAT_TEXT not in (tmp_path / "log").read_text()


def test_a_failing_model_is_not_measured_and_the_others_are(operator, simulator):
    simulator.fleet.update("short:1b", faults=[Fault("error_line", prompt=CHAT_TEXT)])
    played = operator.play("summarize", benchmark_models="short:1b,big:1b", summary_threads=2, summary_runs=1)
    assert [bool(run["error"]) for run in runs_of(operator)] == [True, False]
    assert "short:1b with current: 1 run(s) not measured" in played.text
    assert runs_of(operator)[1]["ran_on"] == "CPU"


def test_an_interrupted_run_leaves_no_chat_and_no_model_behind(operator, simulator, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("t")
    operator.env.update(dict.fromkeys(("TMPDIR", "ANSIBLE_LOCAL_TEMP", "ANSIBLE_REMOTE_TEMP"), str(scratch)))
    operator.env["ANSIBLE_PIPELINING"] = "0"
    simulator.fleet.update("big:1b", faults=[Fault("stall", prompt=CHAT_TEXT, after=1)])
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job passes on that it is ignored
    process = operator.start("summarize", benchmark_models="big:1b", summary_threads=2)
    signal.signal(signal.SIGINT, handler)
    next(line for line in process.stdout if "run 1" in line)
    os.killpg(process.pid, signal.SIGINT)
    process.communicate(timeout=30)

    deadline = time.monotonic() + 60
    while any(scratch.glob("slotbench-*")) and time.monotonic() < deadline:
        time.sleep(0.2)
    assert not OllamaClient(simulator.urls[0]).resident()
    assert not any(CHAT_TEXT.encode() in path.read_bytes() for path in scratch.rglob("*") if path.is_file())
