"""What the contract suite cannot ask of a real server."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from benchmarks.simulator import Fault, Instance, Model, Simulator
from plugins.module_utils._errors import SlotbenchError
from tests.contract.plain_http import eventually, lines


def speed(reply):
    return (reply["eval_count"] - 1) / reply["eval_duration"] * 1e9


def occupy(api, model):
    """A reply that is under way, and stays so until it is closed."""
    return api.generate(model, "hold")


def holdable(name, **settings):
    return Model(name, faults=[Fault("stall", prompt="hold")], **settings)


@pytest.mark.parametrize("time_scale", [0, 0.001])
def test_durations_are_not_scaled(serve, time_scale):
    _, api = serve(Model("m", tokens_per_sec=8, load_seconds=5), time_scale=time_scale)
    reply = api.ask("m", "Why?")
    assert speed(reply) == pytest.approx(8)
    assert reply["load_duration"] == pytest.approx(5e9, rel=0.01)
    parts = reply["load_duration"] + reply["prompt_eval_duration"] + reply["eval_duration"]
    assert reply["total_duration"] == pytest.approx(parts)


def test_oversubscription_is_cured_by_a_thread_count_that_fits(serve):
    simulator, api = serve(Model("m"), Model("tuned", weights="m", parameters={"num_thread": 4}))
    simulator.fleet.instances = [Instance(oversubscribed=True, cores=4, speed=0.5)]
    asked = [("m", {}), ("m", {"num_thread": 8}), ("m", {"num_thread": 4}), ("tuned", {})]
    assert [speed(api.ask(name, "Hi", options)) for name, options in asked] == pytest.approx([0.2, 0.2, 10, 10])
    assert len(simulator.events("load")) == 3


def test_interference(serve):
    simulator, first, second = serve(holdable("m"), instances=2)
    simulator.fleet.instance(0).interference = 4
    assert speed(first.ask("m", "Hi")) == pytest.approx(20)
    with occupy(second, "m"):
        assert speed(first.ask("m", "Hi")) == pytest.approx(5)


def test_a_runner_serves_one_request_at_a_time(serve):
    simulator, api = serve(holdable("m"))
    with ThreadPoolExecutor() as pool:
        with occupy(api, "m"):
            waiting = pool.submit(api.ask, "m", "Hi")
            eventually(lambda: len(simulator.events("generate")) == 2)
            api.ps()
            assert [event.tokens for event in simulator.events("generate")] == [3, 0]
        assert waiting.result()["done"]


def test_a_busy_runner_is_not_evicted(serve):
    _, api = serve(holdable("busy"), Model("pinned"), Model("new"), max_loaded=2)
    api.ask("pinned", keep_alive=-1)
    with occupy(api, "busy"):
        api.ask("new")
        assert set(api.ps()) == {"busy:latest", "new:latest"}


def test_hanging_up_stops_a_reply(serve):
    simulator, api = serve(Model("m", load_seconds=0, tokens_per_sec=0.01, prompt_tokens_per_sec=1e6), time_scale=1)
    api.generate("m", "Why?").close()
    (event,) = simulator.events("generate")
    eventually(lambda: event.end)
    assert (event.outcome, event.tokens) == ("disconnected", 1)


def test_hanging_up_aborts_a_load(serve):
    simulator, api = serve(Model("m", load_seconds=1000), time_scale=1)
    with api.connect("/api/generate", model="m"):
        eventually(api.ps)
    eventually(lambda: [event.outcome for event in simulator.events("load")] == ["disconnected"])
    assert not api.ps()


def test_an_oversize_model_empties_the_server_and_then_fails(serve):
    simulator, api = serve(Model("small"), Model("huge", size_gb=40), memory_gb=16)
    api.ask("small", keep_alive=-1)
    assert "more system memory" in api.generate("huge").json()["error"]
    assert not api.ps()
    assert [event.outcome for event in simulator.events("unload")] == ["evicted"]


def test_a_model_expires_unasked(serve):
    simulator, api = serve(Model("m"))
    api.ask("m", keep_alive="20ms")
    eventually(lambda: [event.outcome for event in simulator.events("unload")] == ["expired"])


def test_instances_share_the_store_but_a_stop_loses_runners(serve):
    simulator, first, second = serve(registry=[holdable("m")], instances=2)
    lines(first.post("/api/create", model="alias", **{"from": "m"}))
    assert set(second.tags()) == {"m:latest", "alias:latest"}
    second.ask("m")
    response = occupy(first, "m")
    simulator.stop_instance(0)
    with pytest.raises(requests.RequestException):
        lines(response)
    with pytest.raises(requests.ConnectionError):
        first.ps()
    simulator.start_instance(0)
    assert (list(first.ps()), list(second.ps())) == ([], ["m:latest"])


def test_an_unknown_pull_fails_after_the_status_line(serve):
    _, api = serve()
    assert [list(line) for line in lines(api.post("/api/pull", model="absent"))] == [["status"], ["error"]]
    assert api.post("/api/pull", model="absent", stream=False).status_code == 500


def test_thinking_uses_up_the_token_limit(serve):
    _, api = serve(Model("m", capabilities=["thinking"]), Model("stubborn", always_thinks=True))
    for name, think, thinks in [("m", None, True), ("m", False, False), ("stubborn", False, True)]:
        reply = api.ask(name, "Why?", {"num_predict": 20}, think=think)
        assert ("thinking" in reply, not reply["response"], reply["done_reason"]) == (thinks, thinks, "length")


def test_models_that_cannot_be_run(serve):
    simulator, api = serve(Model("embed", capabilities=["embedding"]), Model("far", remote=True))
    assert "does not support generate" in api.generate("embed").json()["error"]
    assert "remote_host" in api.tags()["far:latest"]
    assert [api.generate(name, "Hi").status_code for name in ("far", "any:cloud")] == [401, 401]
    assert len(simulator.events("cloud")) == 2


def test_api_key(serve):
    _, api = serve(api_key="secret")
    assert api.get("/api/version").status_code == 401
    assert api.get("/api/version", headers={"Authorization": "Bearer secret"}).json()["simulated"] is True


@pytest.mark.parametrize("body", [b"", b"{", b"[]", b"\xff", b'{"model": 3}', b'{"model": "m", "options": []}'])
@pytest.mark.parametrize("path", ["/api/generate", "/v1/chat/completions"])
def test_bad_bodies(serve, path, body):
    _, api = serve(Model("m"))
    response = requests.post(api.url + path, data=body, timeout=30)
    assert (response.status_code, list(response.json())) == (400, ["error"])


def test_a_port_in_use(serve):
    simulator, api = serve()
    with pytest.raises(SlotbenchError, match="Cannot listen"), Simulator(simulator.fleet, ports=[0, api.port]):
        pass
