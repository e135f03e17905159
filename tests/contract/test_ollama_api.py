"""What we rely on in Ollama, asserted alike of the simulator and of the real server."""

import json
import re

import pytest

from benchmarks.simulator import Fleet, Model, Simulator
from tests.contract.plain_http import Api, eventually, lines
from tests.real_ollama import COPIED_FROM, COPIED_TAG, MODELS, SMALLEST, real_instances

OTHER, THIRD = "smollm2:135m-q4", "smollm2:135m-fp16"
STORY = "Tell me a long story about a lighthouse."
OPTIONS = {"num_thread": 1, "num_ctx": 512, "num_predict": 4, "temperature": 0, "seed": 42}
METRICS = {
    "total_duration",
    "load_duration",
    "prompt_eval_count",
    "prompt_eval_duration",
    "eval_count",
    "eval_duration",
}
YEAR = 365 * 86400


@pytest.fixture(scope="module", params=["simulated", pytest.param("real", marks=pytest.mark.real)])
def api(request):
    """A server with room for two models."""
    if request.param == "real":
        with real_instances(1, env={"OLLAMA_MAX_LOADED_MODELS": "2"}) as (instance,):
            yield Api(instance.url, **OPTIONS)
    else:
        models = [*(Model(name, context_length=8192) for name in MODELS), Model(COPIED_TAG, copy_of=COPIED_FROM)]
        with Simulator(Fleet(models, time_scale=0.001, max_loaded=2), instances=1) as simulator:
            yield Api(simulator.urls[0], **OPTIONS)


@pytest.fixture
def alias(api):
    name = "slotbench/contract:latest"
    created = api.post("/api/create", model=name, parameters={"top_k": 7}, system="Be brief.", **{"from": SMALLEST})
    assert lines(created)[-1] == {"status": "success"}
    yield name
    assert api.delete(name).status_code == 200


def weights(api, name):
    return re.search(r"^FROM .*sha256-([0-9a-f]{64})$", api.show(name)["modelfile"], re.MULTILINE)[1]


def unload_all(api):
    for name in api.ps():
        api.ask(name, keep_alive=0)
    eventually(lambda: not api.ps())


def test_version(api):
    assert re.match(r"\d+\.\d+\.\d+", api.get("/api/version").json()["version"])
    assert api.get("/").text == "Ollama is running"


def test_a_copied_tag_has_the_same_digest_and_weights(api):
    tags = api.tags()
    assert set(tags) == {*MODELS, COPIED_TAG}
    assert re.fullmatch("[0-9a-f]{64}", tags[SMALLEST]["digest"])
    assert tags[COPIED_TAG]["digest"] == tags[COPIED_FROM]["digest"]
    assert len({weights(api, name) for name in tags}) == len(MODELS)


def test_an_alias_has_its_own_digest_on_the_same_weights(api, alias):
    tags, shown = api.tags(), api.show(alias)
    assert tags[alias]["digest"] != tags[SMALLEST]["digest"]
    assert tags[alias]["size"] == pytest.approx(tags[SMALLEST]["size"], rel=0.001)
    assert weights(api, alias) == weights(api, SMALLEST)
    assert ["top_k", "7"] in [line.split() for line in shown["parameters"].splitlines()]
    assert (shown["system"], shown["details"]["parent_model"]) == ("Be brief.", SMALLEST)


def test_show_has_what_a_memory_estimate_needs(api):
    shown = api.show(SMALLEST)
    info = shown["model_info"]
    assert shown["capabilities"] == ["completion"]
    assert info[f"{info['general.architecture']}.context_length"] == 8192
    for key in ("block_count", "embedding_length", "attention.head_count", "attention.head_count_kv"):
        assert info[f"llama.{key}"] > 0


@pytest.mark.parametrize("name", ["smollm2", "SmolLM2:Latest", "registry.ollama.ai/library/smollm2:360m"])
def test_spellings_of_a_name(api, name):
    assert weights(api, name) == weights(api, COPIED_FROM)


def test_copy_and_delete(api):
    assert api.post("/api/copy", source=SMALLEST, destination="spare").status_code == 200
    assert api.tags()["spare:latest"]["digest"] == api.tags()[SMALLEST]["digest"]
    assert [api.delete("spare").status_code for _ in range(2)] == [200, 404]


@pytest.mark.parametrize(
    ("path", "body", "status", "message"),
    [
        ("/api/generate", {"model": "absent", "prompt": "Hi"}, 404, "not found"),
        ("/api/chat", {"model": "absent"}, 404, "not found"),
        ("/api/show", {"model": "absent"}, 404, "not found"),
        ("/api/generate", {"model": SMALLEST, "keep_alive": "-1"}, 400, "missing unit"),
        ("/api/generate", {"model": SMALLEST, "prompt": "Hi", "think": True}, 400, "does not support thinking"),
        ("/api/generate", {"model": SMALLEST, "options": {"num_ctx": "4096"}}, 500, "must be of type integer"),
        ("/api/create", {"model": "new", "modelfile": f"FROM {SMALLEST}"}, 400, "'from' or 'files'"),
        ("/api/create", {"model": "bad name", "from": SMALLEST}, 400, "invalid model name"),
    ],
)
def test_refusals(api, path, body, status, message):
    response = api.post(path, **body)
    assert response.status_code == status
    assert message in response.json()["error"]


def test_a_stream_ends_with_its_metrics(api):
    *chunks, last = lines(api.generate(SMALLEST, STORY, think=False))
    assert [chunk["done"] for chunk in chunks] == [False] * 4
    assert (last["done"], last["done_reason"], last["eval_count"]) == (True, "length", 4)
    assert set(last) >= METRICS
    assert last["total_duration"] >= 0.99 * (
        last["load_duration"] + last["prompt_eval_duration"] + last["eval_duration"]
    )


def test_chat_and_generate_agree(api):
    messages = [{"role": "user", "content": STORY}]
    chunks = lines(api.post("/api/chat", model=SMALLEST, messages=messages, options=OPTIONS))
    assert "".join(chunk["message"]["content"] for chunk in chunks) == api.ask(SMALLEST, STORY)["response"]


def test_chat_reads_a_shared_system_text_once(api):
    def chat(question):
        messages = [{"role": "system", "content": "Be brief and kind. " * 30}, {"role": "user", "content": question}]
        return api.post("/api/chat", model=SMALLEST, messages=messages, options=OPTIONS, stream=False).json()

    first, second = chat(STORY), chat("Name a tree.")
    assert (second["message"]["role"], second["done"], set(second) >= METRICS) == ("assistant", True, True)
    assert second["prompt_eval_count"] > 100
    assert second["prompt_eval_duration"] < first["prompt_eval_duration"]


@pytest.mark.parametrize("path", ["/api/chat", "/v1/chat/completions"])
def test_tools_are_refused_without_the_capability_and_before_any_load(api, path):
    unload_all(api)
    tools = [{"type": "function", "function": {"name": "now", "parameters": {"type": "object", "properties": {}}}}]
    response = api.post(path, model=SMALLEST, messages=[{"role": "user", "content": "Hi"}], tools=tools)
    error = response.json()["error"]
    message = error if path == "/api/chat" else error["message"]
    assert (response.status_code, message) == (400, f"registry.ollama.ai/library/{SMALLEST} does not support tools")
    assert not api.ps()


def test_quantizations_share_a_parameter_count(api):
    shown = [api.show(name) for name in (OTHER, THIRD)]
    assert len({each["model_info"]["general.parameter_count"] for each in shown}) == 1
    assert len({each["details"]["quantization_level"] for each in shown}) == 2


def test_the_end_of_text_counts_as_a_token(api):
    *chunks, last = lines(api.generate(SMALLEST, "Hi", {"num_predict": 400}))
    assert (last["done_reason"], last["eval_count"]) == ("stop", len(chunks) + 1)


def test_a_cached_prompt_is_counted_whole_but_read_faster(api):
    prompt = "Summarize this. " + "The quick brown fox jumps over the lazy dog. " * 15
    first, again = (api.ask(SMALLEST, prompt, {"num_predict": 1}) for _ in range(2))
    assert again["prompt_eval_count"] == first["prompt_eval_count"] > 100
    assert again["prompt_eval_duration"] < first["prompt_eval_duration"]


def test_an_oversize_prompt_can_be_refused(api):
    response = api.generate(SMALLEST, "word " * 2000, truncate=False)
    assert response.status_code == 400
    assert "context length" in response.json()["error"]


def test_a_load_has_no_metrics(api):
    reply = api.ask(SMALLEST)
    assert (reply["done"], reply["done_reason"]) == (True, "load")
    assert not METRICS & set(reply)
    assert api.ps()[SMALLEST]["digest"] == api.tags()[SMALLEST]["digest"]


def test_keep_alive_is_kept_until_it_is_overwritten_or_the_model_reloads(api):
    api.ask(SMALLEST, keep_alive="1h")
    eventually(lambda: 3000 < api.seconds_left(SMALLEST) <= 3600)
    api.ask(SMALLEST, keep_alive=-1)
    api.ask(SMALLEST, "Hi")
    eventually(lambda: api.seconds_left(SMALLEST) > 290 * YEAR)
    api.ask(SMALLEST, options={"num_ctx": 600})
    eventually(lambda: api.seconds_left(SMALLEST) <= 300)
    assert api.ps()[SMALLEST]["context_length"] == 600


def test_ps_clamps_the_context_to_the_trained_one(api):
    if api.get("/api/version").json()["version"].startswith("0.12."):
        pytest.skip("Ollama 0.12.6 lists the context that was asked for")
    api.ask(SMALLEST, options={"num_ctx": 9000})
    assert api.ps()[SMALLEST]["context_length"] == 8192


def test_an_alias_shares_the_runner_of_its_base(api, alias):
    unload_all(api)
    api.ask(SMALLEST)
    api.ask(alias)
    assert list(api.ps()) == [SMALLEST]
    api.ask(alias, options={"num_thread": None})
    assert list(api.ps()) == [alias]
    assert api.ask(SMALLEST, keep_alive=0)["done_reason"] == "unload"
    eventually(lambda: not api.ps())
    assert api.ask(SMALLEST, keep_alive=0)["done_reason"] == "unload"


def test_the_shortest_keep_alive_is_evicted_and_a_pin_is_no_protection(api):
    api.ask(SMALLEST, keep_alive=-1)
    api.ask(OTHER, keep_alive="1h")
    eventually(lambda: api.seconds_left(OTHER) > 3000)
    api.ask(THIRD, keep_alive=-1)
    assert set(api.ps()) == {SMALLEST, THIRD}
    eventually(lambda: api.seconds_left(THIRD) > YEAR)
    api.ask(OTHER)
    assert len(api.ps()) == 2
    assert OTHER in api.ps()


def test_a_hang_up_frees_the_runner(api):
    with api.generate(SMALLEST, STORY, {"num_predict": 5000}) as abandoned:
        assert not json.loads(next(abandoned.iter_lines()))["done"]
    assert api.ask(SMALLEST, "Hi")["done"]


def test_openai_routes(api):
    assert SMALLEST in [model["id"] for model in api.get("/v1/models").json()["data"]]
    missing = api.post("/v1/chat/completions", model="absent", messages=[{"role": "user", "content": "Hi"}])
    assert missing.status_code == 404
    assert "not found" in missing.json()["error"]["message"]


def test_an_openai_stream_ends_with_usage(api):
    # This API has no options, so the thread count comes by an alias.
    lines(api.post("/api/create", model="tuned", parameters=OPTIONS, **{"from": OTHER}))
    body = {"messages": [{"role": "user", "content": STORY}], "stream_options": {"include_usage": True}}
    response = api.post("/v1/chat/completions", model="tuned", stream=True, max_tokens=3, **body)
    *events, end = (line.removeprefix(b"data: ") for line in response.iter_lines() if line)
    api.delete("tuned")
    assert end == b"[DONE]"
    assert json.loads(events[-2])["choices"][0]["finish_reason"] == "length"
    assert json.loads(events[-1])["usage"]["completion_tokens"] == 3
