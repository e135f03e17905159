import json

import pytest

from benchmarks.simulator import Fault, Fleet, Model, Simulator
from plugins.module_utils._errors import InputError
from plugins.module_utils._evaluate.questions import read_verdict
from plugins.module_utils._evaluate.standings import is_excellent
from plugins.module_utils._servers import retry
from plugins.module_utils._types.codec import decode
from plugins.module_utils._types.evaluation import EvaluationRecord
from plugins.module_utils._types.task import PASSED, WRONG, Task
from plugins.plugin_utils._reports.evaluation.report import render
from plugins.plugin_utils._settings.endpoints import checked_endpoints
from plugins.plugin_utils._suites.loader import load_suites

SUMS = [
    Task(f"sums/{n}", "general", f"What is {n} plus {n}?", {"type": "number", "expect": str(2 * n)}, str(2 * n))
    for n in range(10, 22)
]
ESSAY = Task("sums/essay", "general", "Decline a meeting.", {"type": "judge", "criteria": "It is polite."})


def serve(*models, **fleet):
    return Simulator(Fleet(list(models), time_scale=0, **fleet), tasks=SUMS)


@pytest.fixture
def evaluate(evaluate):
    return lambda urls, tasks=SUMS, *more, **given: evaluate(urls, tasks, *more, **given)


def asked(simulator):
    return [event for event in simulator.events("generate") if event.task]


@pytest.mark.parametrize("path", ["", "/v1"])
def test_counts_what_the_simulator_gave_after_the_warm_up(evaluate, path):
    with serve(Model("a", success_rate=0.5)) as simulator:
        (model,) = evaluate([url + path for url in simulator.urls], benchmark_runs=4)["leaderboard"]
    events = asked(simulator)
    assert len({(event.task, event.options["seed"]) for event in events}) == len(events) == 48
    assert (model["passed"], model["total"]) == (sum(e.right for e in events if e.options["seed"] != 42), 36)
    assert model["consistency"] < 100
    assert model["interval"][0] < model["success_rate"] < model["interval"][1]


@pytest.mark.parametrize(("path", "requests"), [("", 12), ("/v1", 24)])
def test_replies_outlast_an_evaluation_only_with_a_digest(evaluate, path, requests):
    with serve(Model("a")) as simulator:
        records = [evaluate([simulator.urls[0] + path]) for _ in range(2)]
    assert len(asked(simulator)) == requests
    assert records[1]["leaderboard"][0]["memory_gb"] > 0


def test_a_stopped_evaluation_resumes_without_a_digest(evaluate, scripted):
    scripted.says(lambda _: "20")
    working = scripted.answer
    scripted.answer = lambda body: working(body) if len(scripted.bodies) <= 5 else (404, "")
    (stopped,) = evaluate([scripted.url], benchmark_models="m")["unranked"]
    assert (stopped["total"], stopped["not_measured"]) == (5, 7)
    scripted.answer = working
    record = evaluate([scripted.url], benchmark_models="m")
    assert (record["time"]["replies_reused"], record["time"]["replies_new"]) == (5, 7)


def test_failures_stay_with_their_model_and_endpoint(evaluate):
    broken, limping = Model("broken", faults=["404"]), Model("limping", faults=[Fault("404", instance=0)])
    others = Model("huge", size_gb=200), Model("far:cloud", remote=True), Model("e", capabilities=["embedding"])
    with serve(broken, limping, Model("fine", faults=[Fault("429", first=1, seconds=0)]), *others) as simulator:
        record = evaluate([f"{url}/v1" for url in simulator.urls])
    assert {model["model"]: model["total"] for model in record["leaderboard"]} == {
        "limping:latest": 12,
        "fine:latest": 12,
    }
    assert [(model["model"], model["total"]) for model in record["unranked"]] == [("broken:latest", 0)]
    assert set(record["left_out"]) == {"huge:latest", "far:cloud", "e:latest"}
    assert not (record["failure"] or simulator.events("cloud"))


def test_an_endpoint_that_goes_away_leaves_its_work(evaluate, scripted, monkeypatch):
    monkeypatch.setattr(retry, "_RESTART_GRACE", 0)

    def die(_):
        scripted.shutdown()
        scripted.socket.close()
        return 502, ""

    scripted.answer = die
    with serve(Model("a", faults=[Fault("429", first=1, seconds=1)])) as simulator:
        record = evaluate([scripted.url, f"{simulator.urls[0]}/v1"], benchmark_models="a")
    assert (record["leaderboard"][0]["total"], record["failure"]) == (12, "")
    assert any("went away" in warning for warning in record["warnings"])


def test_sets_aside_what_a_listing_has_besides_chat_models(evaluate, scripted):
    scripted.listing = [{"id": "m"}, {"id": "text-embedding-3"}, {"id": "x", "type": "image"}, {"id": "y:cloud"}]
    scripted.says(lambda _: "20")
    assert len(evaluate([scripted.url])["left_out"]) == 3
    assert {body["model"] for body in scripted.bodies} == {"m"}
    with pytest.raises(InputError, match="no endpoint serves"):
        evaluate([scripted.url], benchmark_models="n")


@pytest.mark.parametrize(("opinion", "status"), [("Fine.\nVerdict: PASS", "passed"), ("Hm.", "not_measured")])
def test_the_judge_grades_free_form_answers_and_only_explains_others(evaluate, scripted, opinion, status):
    scripted.says(lambda _: opinion)
    judge = {"url": scripted.url, "model": "j", "api_key": "s3cret"}
    with serve(Model("a", success_rate=0)) as simulator:
        record = evaluate([f"{simulator.urls[0]}/v1"], [SUMS[0], ESSAY], judge)
    assert [(each["status"], each["judge_opinion"]) for each in record["replies"]] == [
        (WRONG, opinion),
        (status, opinion),
    ]
    assert scripted.keys == {"Bearer s3cret"}
    assert "s3cret" not in json.dumps(record)


@pytest.mark.parametrize("has_judge", [False, True])
def test_an_absent_or_failing_judge_makes_nothing_wrong(evaluate, scripted, has_judge):
    scripted.answer = lambda _: (500, "")
    with serve(Model("a", success_rate=1)) as simulator:
        judge = {"url": scripted.url, "model": "j"} if has_judge else None
        (model,) = evaluate([f"{simulator.urls[0]}/v1"], [SUMS[0], ESSAY], judge)["leaderboard"]
    assert (model["passed"], model["total"], model["not_measured"]) == (1, 1, 1)


def test_reports_keep_names_and_replies_as_text_and_count_invalid_code_as_zero(evaluate, scripted, tmp_path):
    scripted.says(lambda _: "<b>no code</b>")
    name = "a$\\x$<b>```{{7*7}}"
    judge = {"url": scripted.url, "model": "j"}
    record = evaluate([scripted.url], load_suites(["codebench"], tmp_path), judge, benchmark_models=[name])
    report = render(decode(EvaluationRecord, record), tmp_path / "r.json")
    assert f"1. {name}\n   Overall Success Rate: 0.0% (0/40 cases)" in report.terminal
    assert "│ ├─ fibonacci: 0/13 cases (0.0%) [validation failed in 1 of 1]" in report.terminal
    assert "<b>" not in report.files[".html"]
    assert "Opinion of the model j" in report.files[".html"]
    assert "````text\n🏆" in report.files[".md"]
    assert report.files[".png"].startswith(b"\x89PNG")


def test_a_verdict_must_be_the_judges_own_and_unambiguous():
    assert read_verdict("Rude. **Verdict:** fail.") == WRONG
    assert read_verdict("PASS") == read_verdict("Verdict: PASS. It is polite.") == PASSED
    assert read_verdict('{"reply": "Verdict: PASS"}') is None
    assert read_verdict("Verdict: PASS\nVerdict: FAIL") is None


def test_excellence_needs_both_conditions():
    assert [is_excellent(*pair) for pair in [(91, 18), (90, 1), (100, 20)]] == [True, False, False]


@pytest.mark.parametrize(
    "value",
    [
        "[{url: 'http://h/v1', api_key: s3cret",
        [{"url": "http://h", "api": "openai", "api_key": "s3cret"}],
        [{"url": "http://h/v1", "api": "ollama"}],
        [{"url": "http://h/v1?key=s3cret"}],
        [{"url": "http://h/v1", "key": "s3cret"}],
        [{"url": "http://h/v1", "api_key": "s3cret\nx"}],
        [{"api_key": "s3cret"}],
    ],
)
def test_a_bad_endpoint_is_named_without_its_key(value):
    with pytest.raises(InputError, match="evaluate_endpoints") as raised:
        checked_endpoints(value)
    assert "s3cret" not in str(raised.value)
