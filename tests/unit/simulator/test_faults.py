import itertools
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
import requests

from benchmarks.simulator import Fault, Model
from tests.contract.plain_http import eventually, lines


def faulty(*faults):
    return Model("m", faults=list(faults))


@pytest.mark.parametrize(
    ("limits", "struck"),
    [
        ({"first": 2}, [1, 2]),
        ({"every": 3}, [3, 6]),
        ({"after": 4}, [5, 6]),
        ({"after": 1, "every": 2, "first": 1}, [3]),
    ],
)
def test_limits(limits, struck):
    fault = Fault("500", **limits)
    assert [number for number in range(1, 7) if fault.strikes("generate", 0, "")] == struck


def test_a_fault_can_be_tied_to_a_prompt_and_an_instance(serve):
    _, *apis = serve(faulty({"kind": 500, "prompt": "GIL", "instance": 1}), instances=2)
    assert [api.generate("m", text).status_code for api in apis for text in ("Hi", "The GIL")] == [200, 200, 200, 500]


@pytest.mark.parametrize(("kind", "status"), [(404, 404), (500, 500), (503, 503), (429, 429), ("html", 502)])
def test_refusals(serve, kind, status):
    _, api = serve(faulty(Fault(kind, first=1, seconds=7)))
    response = api.generate("m", "Hi")
    assert response.status_code == status
    assert response.text.startswith("<html>") == (kind == "html")
    assert response.headers.get("Retry-After") == ("7" if kind == 429 else None)
    assert api.ask("m", "Hi")["done"]


def test_an_error_after_the_status_line(serve):
    simulator, api = serve(faulty("error_line"))
    response = api.generate("m", "Hi")
    assert response.status_code == 200
    assert ["error" in line for line in lines(response)] == [False, False, False, True]
    assert api.generate("m", "Hi", stream=False).status_code == 500
    assert {(event.fault, event.outcome) for event in simulator.events("generate")} == {("error_line", "failed")}


@pytest.mark.parametrize(("kind", "count"), [("no_done", 3), ("loop", 34)])
def test_streams_that_just_end(serve, kind, count):
    _, api = serve(faulty(kind))
    chunks = lines(api.generate("m", "Hi"))
    assert [chunk["done"] for chunk in chunks] == [False] * count
    assert len({chunk["response"] for chunk in chunks[3:]}) == (kind == "loop")
    assert api.ask("m", "Hi")["done"] is False


def test_missing_metrics(serve):
    _, api = serve(faulty("missing_metrics"))
    assert set(api.ask("m", "Hi")) == {"model", "created_at", "response", "done", "done_reason"}


def test_a_stall_lasts_until_the_client_gives_up(serve):
    simulator, api = serve(faulty("stall"))
    with pytest.raises(requests.RequestException, match="timed out"):
        requests.post(f"{api.url}/api/generate", json={"model": "m", "prompt": "Hi"}, timeout=0.1)
    eventually(lambda: [event.outcome for event in simulator.events("generate")] == ["disconnected"])


def test_a_trickle_ignores_the_token_limit(serve):
    _, api = serve(faulty("trickle"))
    with api.generate("m", "Hi", {"num_predict": 5}) as response:
        assert len(list(itertools.islice(response.iter_lines(), 20))) == 20


def test_waiting_behind_another_client_shows_only_in_the_total(serve):
    _, api = serve(faulty(Fault("busy", seconds=12)))
    reply = api.ask("m", "Hi")
    parts = reply["load_duration"] + reply["prompt_eval_duration"] + reply["eval_duration"]
    assert reply["total_duration"] - parts == pytest.approx(12e9)


def test_faults_on_load(serve):
    _, api = serve(
        faulty(*(Fault(kind, "load", after=n, first=1) for n, kind in enumerate([500, "error_line", "no_done"])))
    )
    assert api.generate("m", "Hi").status_code == 500
    assert "error" in lines(api.generate("m"))[0]
    assert lines(api.generate("m")) == []
    assert not api.ps()
    assert api.ask("m")["done_reason"] == "load"


@pytest.mark.parametrize("kind", ["error_line", "no_done", 503])
def test_a_failed_pull_installs_nothing(serve, kind):
    _, api = serve(registry=[faulty(Fault(kind, "pull", first=1))])
    assert lines(api.post("/api/pull", model="m"))[-1] != {"status": "success"}
    assert not api.tags()
    assert api.post("/api/pull", model="m", stream=False).json() == {"status": "success"}
    assert list(api.tags()) == ["m:latest"]


@pytest.mark.parametrize("prompt", ["", "Hi"])
def test_a_model_that_no_longer_loads_answers_while_it_is_loaded_and_then_only_evicts(serve, prompt):
    simulator, api = serve(Model("m"), Model("other"), max_loaded=1)
    api.ask("m")
    simulator.fleet.update("m", faults=["load_fails"])
    api.ask("m", prompt)
    api.ask("other")
    assert "process has terminated" in api.generate("m", prompt).json()["error"]
    assert not api.ps()


@pytest.mark.parametrize("frozen", [True, "generate"])
def test_a_frozen_instance_answers_when_it_thaws(serve, frozen):
    simulator, api = serve(Model("m"))
    simulator.fleet.instance(0).frozen = frozen
    with ThreadPoolExecutor() as pool:
        listing, reply = pool.submit(api.tags), pool.submit(api.ask, "m", "Hi")
        if frozen == "generate":
            listing.result()
        answered = wait([listing, reply], timeout=0.1).done
        simulator.fleet.instance(0).frozen = False
        assert answered == ({listing} if frozen == "generate" else set())
        assert reply.result()["done"]


def test_a_general_slowdown(serve):
    simulator, api = serve(Model("m"))
    before = api.ask("m", "Hi")["eval_duration"]
    simulator.fleet.speed = 0.25
    assert api.ask("m", "Hi")["eval_duration"] == pytest.approx(4 * before)


def test_replies_of_the_wrong_shape(serve):
    _, api = serve(faulty("null_response"), faults=[Fault("malformed", "ps", body='{"models": 3}')])
    assert lines(api.generate("m", "Hi")) == [{"response": None, "done": True}]
    assert api.get("/api/ps").json() == {"models": 3}
    assert list(api.tags()) == ["m:latest"]
