"""Sizes, GPUs, dead runners, and what differs from Ollama 0.30."""

import json

import pytest

from benchmarks.simulator import Instance, Model
from tests.contract.plain_http import eventually

NEW = "0.33.0"
LAYER = 2 * 2 * 8 * 128  # bytes for each token, with the default shape
HYBRID = {
    "general.architecture": "qwen35",
    "qwen35.context_length": 262144,
    "qwen35.full_attention_interval": 4,
    "qwen35.attention.head_count_kv": 4,
    "qwen35.attention.key_length": 256,
    "qwen35.attention.value_length": 256,
}
WINDOW = {"llama.attention.sliding_window": 512, "llama.attention.sliding_window_pattern": [True, False] * 16}


@pytest.mark.parametrize(
    ("info", "cache"),
    [
        ({}, 32 * 32768 * LAYER),
        (HYBRID, 2**30),
        ({"llama.attention.head_count_kv": [0, 0, 0, 8] * 8}, 8 * 32768 * LAYER),
        (WINDOW, 16 * (32768 + 1024) * LAYER),
        ({"general.architecture": "gemma3", "gemma3.attention.sliding_window": 512}, (5 * 32768 + 27 * 1024) * LAYER),
    ],
)
def test_the_size_follows_from_model_info(info, cache):
    assert Model("m", model_info=info).resident_bytes(32768) == 2e9 + cache


def test_lists_are_shown_only_when_verbose(serve):
    _, api = serve(Model("m", model_info=WINDOW), version=NEW)
    key = "llama.attention.sliding_window_pattern"
    assert api.show("m")["model_info"][key] is None
    assert api.post("/api/show", model="m", verbose=True).json()["model_info"][key] == WINDOW[key]


def test_an_instance_has_its_default_context_and_parallel_slots(serve):
    simulator, api = serve(Model("m", context_length=8192), Model("hybrid", model_info=HYBRID))
    simulator.fleet.instances = [Instance(num_ctx=32768, num_parallel=4)]
    api.ask("m"), api.ask("hybrid")
    loaded = {name: (entry["context_length"], entry["size"] - 2e9) for name, entry in api.ps().items()}
    assert loaded == {"m:latest": (8192, 4 * 32 * 8192 * LAYER), "hybrid:latest": (32768, 2**30)}


def test_a_gpu_holds_what_fits(serve):
    simulator, api = serve(Model("a"), Model("b"), Model("c"), Model("d", gpu_share=0.5), max_loaded=4)
    simulator.fleet.instance(0).vram_gb = 4
    api.ask("c", options={"num_gpu": 0})
    for name in "abd":
        api.ask(name)
    shares = {name[0]: entry["size_vram"] / entry["size"] for name, entry in api.ps().items()}
    assert shares == pytest.approx({"a": 1, "b": 0.58, "c": 0, "d": 0.5}, abs=0.01)


def test_a_load_that_is_too_big_is_tried_and_killed(serve):
    _, api = serve(Model("small"), Model("big", size_gb=14), memory_gb=16, version=NEW)
    api.ask("small")
    assert api.generate("big").json()["error"].startswith("llama-server process has terminated")
    assert list(api.ps()) == ["small:latest"]


@pytest.mark.parametrize(("version", "mib", "kept"), [(NEW, 8192, True), (NEW, 0, False), ("0.24.0", 8192, False)])
def test_old_prompts_are_kept_in_memory_that_ps_leaves_out(serve, version, mib, kept):
    simulator, api = serve(Model("m"), version=version)
    simulator.fleet.instance(0).cache_ram_mib = mib

    def prompt_time(word):
        messages = [{"role": "system", "content": word * 1000}, {"role": "user", "content": "Hi"}]
        return api.post("/api/chat", model="m", messages=messages, stream=False).json()["prompt_eval_duration"]

    first, _, again = map(prompt_time, ("this ", "that ", "this "))
    assert (again < first / 100) == kept
    assert (simulator.ram_gb(0) > api.ps()["m:latest"]["size"] / 1e9 + 0.1) == kept


def test_old_prompts_can_exhaust_the_memory(serve):
    _, api = serve(Model("m"), version=NEW, memory_gb=2.6)
    assert [api.generate("m", word * 1000, stream=False).status_code for word in ("this ", "that ")] == [200, 500]


def test_a_dead_runner_is_listed_until_a_request_finds_it(serve):
    simulator, api = serve(Model("m"), version=NEW)
    api.ask("m", keep_alive=-1)
    simulator.kill_runner(0, "m")
    assert (list(api.ps()), simulator.ram_gb(0)) == (["m:latest"], 0)
    api.ask("m")
    assert [event.outcome for event in simulator.log] == ["done", "died", "done"]
    assert api.seconds_left("m:latest") <= 300


@pytest.mark.parametrize(("version", "loads"), [("0.24.0", [1, 2, 2]), (NEW, [1, 1, 2])])
def test_what_reloads(serve, version, loads):
    simulator, api = serve(Model("m", context_length=8192), version=version)
    for (num_ctx, shift), expected in zip([(9000, True), (8192, True), (8192, False)], loads, strict=True):
        api.ask("m", options={"num_ctx": num_ctx}, shift=shift)
        assert len(simulator.events("load")) == expected


def test_an_oversize_prompt_is_halved_or_counted(serve):
    _, api = serve(Model("m"), version=NEW, num_ctx=100)
    assert api.ask("m", "word " * 900)["prompt_eval_count"] == 50
    error = json.loads(api.generate("m", "word " * 900, truncate=False).json()["error"])["error"]
    assert (error["type"], error["n_ctx"], error["n_prompt_tokens"] // 100) == ("exceed_context_size_error", 100, 10)


def test_a_loading_model_is_not_listed(serve):
    simulator, api = serve(Model("m", load_seconds=1000), time_scale=1, version=NEW)
    with api.connect("/api/generate", model="m"):
        eventually(lambda: simulator.ram_gb(0))
        assert not api.ps()
