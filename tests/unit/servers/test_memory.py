"""What a model needs, by its architecture, its instance and what was measured."""

import json
from dataclasses import replace

import pytest

from benchmarks.simulator import Fleet, Model, Simulator
from plugins.module_utils._servers.architecture import Architecture
from plugins.module_utils._servers.discovery import discover
from plugins.module_utils._servers.ollama import OllamaClient
from plugins.module_utils._servers.sizes import cache_gb, memory_needed_gb, old_prompts_warning
from plugins.module_utils._types.model import Footprint, ModelInfo
from plugins.module_utils._types.selection import InstanceSummary
from plugins.module_utils._types.settings import Settings
from tests.playbooks import ROOT

DENSE = ModelInfo(size_gb=5, ram_gb=6, kv_bytes_per_token=100_000, trained_context=100_000)
NEW = InstanceSummary(url="http://host", memory_gb=40, prompt_cache_gb=8.59)


def info(name, **values):
    shape = {"block_count": 24, "embedding_length": 4096, "attention__head_count": 32, "attention__head_count_kv": 8}
    values = {f"{name}.{key.replace('__', '.')}": value for key, value in (shape | values).items()}
    return {"general.architecture": name, **values}


LAYER = 8 * 256 * 2  # bytes for each token


@pytest.mark.parametrize(
    ("model_info", "cost"),
    [
        (json.loads((ROOT / "tests/fixtures/hybrid-model-info.json").read_text()), (32768, 0, 0)),
        (info("llama"), (24 * LAYER, 0, 0)),
        (info("phi3", attention__sliding_window=2047), (24 * LAYER, 0, 0)),
        (info("gemma3", attention__sliding_window=1024), (4 * LAYER, 20 * LAYER, 1024)),
        (info("gptoss", attention__sliding_window=128), (12 * LAYER, 12 * LAYER, 128)),
        (info("granitehybrid", attention__head_count_kv=[0] * 21 + [8] * 3), (3 * LAYER, 0, 0)),
        (info("granitehybrid", attention__head_count_kv=None), (24 * LAYER, 0, 0)),
        (
            info(
                "gemma4",
                attention__sliding_window=512,
                attention__sliding_window_pattern=[True, True, False] * 8,
                attention__shared_kv_layers=12,
                attention__key_length_swa=64,
                attention__value_length_swa=64,
            ),
            (4 * LAYER, 8 * LAYER // 2, 512),
        ),
        (
            info("deepseek2", attention__key_length_mla=192, attention__kv_lora_rank=512, rope__dimension_count=64),
            (24 * 576 * 2, 0, 0),
        ),
        (info("odd", block_count="many", attention__head_count=float("nan")), (0, 0, 0)),
        ({}, (0, 0, 0)),
    ],
)
def test_only_the_layers_that_keep_a_token_are_charged_for_it(model_info, cost):
    assert Architecture(model_info).cache_cost() == cost


def test_lists_that_ollama_withholds_are_asked_for():
    hybrid = Model("hybrid:1", model_info=info("granitehybrid", attention__head_count_kv=[0] * 21 + [8] * 3))
    with Simulator(Fleet([hybrid], version="0.33.0", time_scale=0), instances=1) as sim:
        assert discover(OllamaClient(sim.urls[0]), Settings()).models[0].kv_bytes_per_token == 3 * LAYER


def test_a_window_stops_growing_and_some_families_never_run_in_parallel():
    windowed = ModelInfo(window_bytes_per_token=10**6, window=488)
    assert [cache_gb(windowed, context) for context in (500, 10**5)] == [0.5, 1]
    assert [cache_gb(replace(DENSE, family=family), 10**4, 4) for family in ("llama", "qwen35moe")] == [4, 1]


@pytest.mark.parametrize(
    ("instance", "num_ctx", "measured", "needed"),
    [
        ({}, None, None, 6),
        ({}, 10**6, None, 15.59),
        ({"num_ctx": 20_000, "parallel": 2}, None, None, 9.59),
        ({"num_ctx": 20_000, "parallel": 2}, 10_000, None, 7.59),
        ({}, None, Footprint(5.5), 5.5),
        ({}, None, Footprint(9, 0, 20_000, 2), 9),
        ({}, 30_000, Footprint(9, 0, 20_000, 2), 11),
        ({"num_ctx": 10_000, "parallel": 1}, None, Footprint(9, 0, 20_000, 2), 6),
        ({}, None, Footprint(9, 9, 20_000), 0),
        ({}, None, Footprint(9, 6, 20_000), 3),
    ],
)
def test_the_need_follows_the_instance_and_prefers_what_was_measured(instance, num_ctx, measured, needed):
    assert memory_needed_gb(DENSE, InstanceSummary(**instance), num_ctx, measured) == pytest.approx(needed, abs=0.01)


def test_old_prompts_are_budgeted_but_never_rule_a_model_out():
    bounded = replace(NEW, prompt_cache_gb=1.07, prompt_cache_bounded=True)
    assert [memory_needed_gb(DENSE, each) for each in (NEW, bounded, replace(NEW, memory_gb=6.1))] == [8, 7.07, 6.1]
    assert "LLAMA_ARG_CACHE_RAM=1024" in old_prompts_warning(NEW, [8, 8, 8])
    assert not old_prompts_warning(NEW, [8, 8])
    assert not old_prompts_warning(bounded, [13, 13, 13])
