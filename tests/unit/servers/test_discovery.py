import pytest

from benchmarks.simulator import Fault, Fleet, Model, Simulator
from plugins.module_utils._errors import InputError, SlotbenchError
from plugins.module_utils._servers.discovery import discover
from plugins.module_utils._servers.names import normalize
from plugins.module_utils._servers.ollama import OllamaClient
from plugins.module_utils._types.codec import encode
from plugins.module_utils._types.settings import Settings
from plugins.plugin_utils._settings.resolve import resolve

MODELS = ["hf.co/Someone/Thing-GGUF:Q4_K_M", "qwen2.5-coder:14B"]


@pytest.fixture(scope="module")
def sim():
    models = [
        Model("qwen2.5-coder:latest", copy_of="qwen2.5-coder:14B"),
        Model("qwen2.5-coder:14B", size_gb=9, faults=[Fault("404", during="show", every=2)]),
        Model("a:1", weights="qwen2.5-coder:14B", system="Be brief."),
        Model("coder-32k", weights="qwen2.5-coder:14B", parameters={"num_ctx": 32768}),
        Model("slotbench/coder:1", weights="qwen2.5-coder:14B", parameters={"num_thread": 2}),
        Model(MODELS[0]),
        Model("embedder:1", capabilities=["embedding"]),
        Model("big:120b-cloud", remote=True),
        Model("stub:1", remote=True),
    ]
    with Simulator(Fleet(models, time_scale=0), instances=1) as simulator:
        yield simulator


def found(sim, **given):
    return encode(discover(OllamaClient(sim.urls[0]), resolve(Settings, given)))


def test_one_model_for_each_set_of_weights_and_a_reason_for_the_rest(sim):
    listing = found(sim)
    assert [(model["name"], model["tier"]) for model in listing["models"]] == [
        (MODELS[0], "small"),
        (MODELS[1], "medium"),
    ]
    reasons = {
        "a:1": "same weights as qwen2.5-coder:14B",
        "qwen2.5-coder:latest": "same weights as qwen2.5-coder:14B",
        "coder-32k:latest": "benchmark_skip_aliases",
        "slotbench/coder:1": "04_models.yml",
        "embedder:1": "cannot generate",
        "big:120b-cloud": "cloud",
        "stub:1": "cloud",
    }
    assert listing["set_aside"].keys() == reasons.keys()
    assert all(reason in listing["set_aside"][name] for name, reason in reasons.items())
    assert not sim.events("cloud")


@pytest.mark.parametrize("name", ["QWEN2.5-coder:14b", "qwen2.5-coder", "registry.ollama.ai/library/a:1"])
def test_any_name_of_the_weights_selects_them(sim, name):
    listing = found(sim, benchmark_models=[name])
    assert [model["name"] for model in (*listing["others"], *listing["models"])] == MODELS


@pytest.mark.parametrize(
    ("name", "message"),
    [("qwen2.5-codr:14b", "Did you mean qwen2.5-coder:14B"), ("embedder:1", "cannot generate"), ("x:cloud", "cloud")],
)
def test_a_name_that_cannot_be_measured_is_refused(sim, name, message):
    with pytest.raises(InputError, match=message):
        found(sim, benchmark_models=[name])


def test_a_colon_before_the_last_slash_is_no_tag():
    assert normalize("Host:5000/me/Model") == "host:5000/me/model:latest"


@pytest.mark.parametrize(
    ("fleet", "message"),
    [({"version": "0.11.10"}, "too old. Upgrade to 0.12.6"), ({"api_key": "right"}, "ollama_api_key")],
)
def test_an_unusable_server_is_refused_with_the_cure(fleet, message):
    with Simulator(Fleet(**fleet), instances=1) as simulator, pytest.raises(SlotbenchError, match=message):
        OllamaClient(simulator.urls[0], "wrong").greet()


@pytest.mark.parametrize("pattern", ["qwen*", "*CODER:14?", "a:1", "coder-32k", "registry.ollama.ai/library/q*:14b"])
def test_excluding_any_name_of_the_weights_sets_them_aside(sim, pattern):
    listing = found(sim, benchmark_exclude=[pattern, "slotbench/*"])
    assert [model["name"] for model in listing["models"]] == MODELS[:1]
    assert listing["set_aside"][MODELS[1]] == f"excluded by benchmark_exclude ({pattern})"


def test_a_model_cannot_be_both_named_and_excluded(sim):
    with pytest.raises(InputError, match=r"benchmark_models names a:1.*benchmark_exclude"):
        found(sim, benchmark_models=["a:1"], benchmark_exclude=["qwen*"])


def test_what_is_also_kept_warm_is_described_if_installed(sim):
    listing = found(sim, models_also_warm=[{"model": "Embedder:1"}, {"model": "absent:1"}])
    assert {name: model["size_gb"] for name, model in listing["also_warm"].items()} == {"Embedder:1": 2}
