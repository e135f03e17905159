import pytest

from plugins.module_utils._servers.lineage import base_of
from plugins.module_utils._servers.messages import Installed, Shown


def base(name, count=7_615_616_512, template="{{ .System }} {{ .Prompt }}", architecture="qwen2", **general):
    general |= {"architecture": architecture, "parameter_count": count}
    shown = Shown(template=template, model_info={f"general.{key}": value for key, value in general.items()})
    return base_of(Installed(name, "", 0), shown)


@pytest.mark.parametrize(
    "names",
    [
        "qwen2.5-coder:7b qwen2.5-coder:7b-instruct-q8_0 qwen2.5-coder:7B-instruct-q4_K_M qwen2.5-coder",
        "hf.co/x/Y-GGUF:Q4_K_M hf.co/x/Y-GGUF:Q8_0 hf.co/x/Y-GGUF:UD-IQ2_XXS hf.co/x/Y-GGUF:BF16 hf.co/x/Y-GGUF",
        "hf.co/x/Y-7B-Q4_K_M-GGUF hf.co/x/Y-7B-Q8_0-GGUF hf.co/x/Y-7B.Q5_K_S.gguf",
        "smollm2:135m smollm2:135m-q4 smollm2:135m-fp16 smollm2-q8:135m",
        "gemma3:4b gemma3:4b-it-qat gemma3:4b-it-fp16",
        "qwen3:30b qwen3:30b-a3b-q8_0",
    ],
)
def test_quantizations_go_together(names):
    assert len({base(name) for name in names.split()} - {""}) == 1


def test_fine_tunes_and_versions_differ():
    names = ["qwen2.5:7b", "qwen2.5-coder:7b", "qwen2.5-coder:7b-base", "qwen2.5:7b-text-q8_0", "qwen2.5:7b-1m"]
    names += ["someone/qwen2.5:7b", "qwen2.5-abliterated:7b", "llama3:8b", "llama3.1:8b"]
    names += ["mistral:7b-instruct-v0.2", "mistral:7b-instruct-v0.3", "deepseek-r1:7b", "deepseek-r1:7b-0528"]
    assert len(set(map(base, names))) == len(names)


@pytest.mark.parametrize(
    "difference",
    [{"count": 3 * 10**9}, {"architecture": "llama"}, {"finetune": "Thinking"}, {"template": "{{ .Prompt }}"}],
)
def test_the_file_outweighs_the_name(difference):
    assert base("coder:7b", **difference) != base("coder:7b-instruct-q8_0")


def test_a_model_that_says_nothing_of_itself_has_no_base():
    assert base("coder:7b", count=None) == ""
