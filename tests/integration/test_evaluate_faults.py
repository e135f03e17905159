"""Bad days, through the playbooks."""

import json
import shutil

import pytest

from benchmarks.simulator import Fault, Fleet, Model, Simulator
from tests.playbooks import ROOT, Operator

ONE_TASK = {"benchmark_runs": 1, "benchmark_suites": "general", "evaluate_limit": 1}


def record_of(operator):
    return json.loads(operator.newest("model_benchmark_*.json").read_text())


def play_and_meddle(operator, simulator, cue, meddle):
    """Hold the replies until a line has `cue`, and meddle then. The play must fail."""
    simulator.fleet.instance(0).frozen = "generate"
    process = operator.start("evaluate")
    assert any(cue in line for line in process.stdout)
    meddle()
    simulator.fleet.instance(0).frozen = False
    output = " ".join(process.communicate(timeout=120)[0].split())
    assert process.returncode
    assert "Traceback" not in output
    return output


def block(folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.touch()


@pytest.mark.parametrize("playbook", ["evaluate", "summarize"])
def test_a_thinking_model_gets_time_for_its_tokens(tmp_path, playbook):
    thinker = Model("a", tokens_per_sec=10, capabilities=["completion", "thinking"], reply_tokens={"thinking": 1500})
    with Simulator(Fleet([thinker], time_scale=0.02), instances=1) as simulator:
        chat = ROOT / "roles" / "summary" / "files" / "example-chat.txt"
        summary = {"summary_chat": chat, "summary_results_dir": tmp_path, "summary_runs": 1, "summary_threads": 1}
        operator = Operator(tmp_path, simulator.urls, **(summary if playbook == "summarize" else ONE_TASK))
        operator.play(playbook, benchmark_models="a", benchmark_think=True, benchmark_small_timeout=0.7)
    thoughtful = [event for event in simulator.events("generate") if event.options["num_predict"] > 2048]
    assert thoughtful
    assert all(event.tokens > 1500 for event in thoughtful)


def test_a_null_reply_is_an_outage_an_empty_one_is_wrong_and_a_slow_pattern_gets_a_verdict(tmp_path):
    def saying(text):
        return [Fault("malformed", prompt="sea", body=json.dumps({"response": text, "done": True}))]

    suite = tmp_path / "regex.yml"
    suite.write_text("category: general\ntasks:\n  - prompt: Describe the sea.\n    rules: {matches: '([a-z]+ ?)+'}\n")
    texts = {"null": None, "empty": "", "prose": "the endless restless glittering northern water rolls toward shore."}
    models = [Model(name, faults=saying(text)) for name, text in texts.items()]
    with Simulator(Fleet(models, time_scale=0), instances=1) as simulator:
        operator = Operator(tmp_path, simulator.urls)
        operator.play("evaluate", benchmark_suites=suite, benchmark_runs=1)
    statuses = {each["model"].partition(":")[0]: each["status"] for each in record_of(operator)["replies"]}
    assert statuses == {"null": "not_measured", "empty": "wrong", "prose": "wrong"}


def test_a_null_reply_on_v1_is_an_outage_and_leaves_the_model_incomplete(tmp_path):
    model = Model("a", success_rate=1, faults=[Fault("null_response", after=1)])
    with Simulator(Fleet([model], time_scale=0), instances=1) as simulator:
        operator = Operator(tmp_path, evaluate_endpoints=f"{simulator.urls[0]}/v1", **ONE_TASK)
        operator.play("evaluate", evaluate_limit=2)
    (model,) = record_of(operator)["leaderboard"]
    assert (model["success_rate"], model["not_measured"], model["incomplete"]) == (100, 1, True)
    assert (model["excellent"], model["total_duration_s"]) == (False, None)


@pytest.mark.parametrize(("stage", "path"), [("ps", "/api/ps"), ("list", "/api/tags"), ("show", "/api/show")])
def test_a_malformed_listing_is_named(tmp_path, stage, path):
    fault = Fault("malformed", during=stage, body='{"models": [null, {"name": 7}], "capabilities": 7, "details": []}')
    with Simulator(Fleet([Model("a")], faults=[fault], time_scale=0), instances=1) as simulator:
        played = Operator(tmp_path, simulator.urls, **ONE_TASK).play("evaluate", fails=True)
    assert f"{path} gave a malformed answer" in played.text


def test_a_failed_write_of_the_results_loses_no_reply(tmp_path):
    with Simulator(Fleet([Model("a")], time_scale=0), instances=1) as simulator:
        operator = Operator(tmp_path, evaluate_endpoints=f"{simulator.urls[0]}/v1", **ONE_TASK)
        play_and_meddle(operator, simulator, "replies to ask for", lambda: block(operator.results))
        operator.results.unlink()
        operator.play("evaluate")
    assert len(simulator.events("generate")) == record_of(operator)["time"]["replies_reused"] == 1


def test_reports_are_written_when_the_host_cannot_store_a_reply(tmp_path):
    with Simulator(Fleet([Model("a")], time_scale=0), instances=1) as simulator:
        operator = Operator(tmp_path, evaluate_endpoints=f"{simulator.urls[0]}/v1", **ONE_TASK)
        play_and_meddle(operator, simulator, "replies to ask for", lambda: block(operator.state / "replies"))
    assert "Cannot store a reply" in record_of(operator)["failure"]
    assert operator.newest("model_benchmark_*.md")


def test_reports_are_written_when_an_instance_freezes_in_the_preflight(tmp_path):
    with Simulator(Fleet([Model("a"), Model("b")], time_scale=0), instances=1) as simulator:
        simulator.fleet.instance(0).frozen = "generate"
        operator = Operator(tmp_path, simulator.urls, ollama_num_thread=1, **ONE_TASK)
        operator.play("evaluate", fails=True, benchmark_load_timeout=1)
    assert f"{simulator.urls[0]} accepts connections but does not answer" in record_of(operator)["failure"]
    assert operator.newest("model_benchmark_*.md")


def test_the_benchmarks_preflight_outlasts_an_evaluation(tmp_path):
    with Simulator(Fleet([Model("a")], time_scale=0)) as simulator:
        operator = Operator(tmp_path, simulator.urls, ollama_num_thread=1)
        assert "Preflight" in operator.play("03_benchmark", benchmark_profile="classic").output
        before = {path: path.read_bytes() for path in operator.state.rglob("*.json") if "preflight" in str(path)}
        assert "Preflight" in operator.play("evaluate", evaluate_endpoints=simulator.urls[0], **ONE_TASK).output
    assert before
    assert before == {path: path.read_bytes() for path in before}
