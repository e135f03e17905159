import json
import os
import re
import signal

import pytest

from benchmarks.simulator import Fault, Fleet, Model, Simulator
from tests.playbooks import Operator


def test_counts_exactly_the_right_answers_at_each_success_rate(tmp_path):
    models = [Model(f"m:{rate}", success_rate=rate) for rate in (0, 0.5, 0.8, 1)]
    with Simulator(Fleet(models, time_scale=0)) as simulator:
        operator = Operator(tmp_path, simulator.urls)
        operator.play("evaluate", "-e", "benchmark_runs=1 evaluate_limit=25 benchmark_suites=general")
    record = json.loads(operator.newest("model_benchmark_*.json").read_text())
    counted = {m["model"]: {"right": m["passed"], "wrong": m["total"] - m["passed"]} for m in record["leaderboard"]}
    assert counted == simulator.stats()["models"]
    assert list(counted) == ["m:1", "m:0.8", "m:0.5", "m:0"]


def test_prints_and_writes_the_leaderboard_of_codebench(tmp_path):
    models = [Model("slow:1", tokens_per_sec=10, success_rate=1), Model("swift:1", tokens_per_sec=50, success_rate=1)]
    with Simulator(Fleet(models, time_scale=0, api_key="s3cret")) as simulator:
        operator = Operator(tmp_path)
        endpoints = [{"url": url, "api_key": "s3cret"} for url in (simulator.urls[0], f"{simulator.urls[1]}/v1")]
        output = operator.play("evaluate", "-vvv", evaluate_endpoints=endpoints).output
    board = output[output.index("🏆") :]
    assert re.match(
        r"🏆 Model Leaderboard:\n1\. swift:1\n   Overall Success Rate: 100\.0% \((\d+)/\1 cases\)\n"
        r"   Average Tokens/sec: 50\.00\n   Average Duration: \d+\.\d\ds\n   Test Results:\n"
        r"   - \w+: ✅ (\d+)/\2 cases \(100\.0%\)\n",
        board,
    )
    assert "│ ├─ fibonacci: 39/39 cases (100.0%) [validation passed]" in output
    record = operator.newest("model_benchmark_*.json")
    assert [model["excellent"] for model in json.loads(record.read_text())["leaderboard"]] == [True, False]
    assert {path.suffix for path in operator.results.iterdir()} == {".json", ".md", ".html", ".png"}
    assert "s3cret" not in output
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and b"s3cret" in path.read_bytes()]
    assert board[: board.index("Report:")] in operator.play("report").output


def test_resumes_after_ctrl_c_at_an_openai_endpoint(tmp_path):
    stall = Fault("stall", after=2, first=1)
    with Simulator(Fleet([Model("a", faults=[stall])], time_scale=0), instances=1) as simulator:
        operator = Operator(tmp_path, evaluate_endpoints=f"{simulator.urls[0]}/v1", benchmark_runs=1)
        first = operator.start("evaluate")
        assert any("[2/4]" in line for line in first.stdout)
        os.killpg(first.pid, signal.SIGINT)
        first.communicate(timeout=60)
        assert "2 replies to ask for, 2 stored" in operator.play("evaluate").output


@pytest.mark.parametrize("variable", ["benchmark_runs=0", "evaluate_judge=model=x"])
def test_a_bad_value_is_named_before_any_inference(tmp_path, variable):
    with Simulator(Fleet([Model("a")], time_scale=0)) as simulator:
        played = Operator(tmp_path, simulator.urls).play("evaluate", "-e", variable, fails=True)
    assert re.search(rf"{variable.partition('=')[0]} (must|needs)", played.text)
    assert not simulator.log
