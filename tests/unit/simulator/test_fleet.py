import pytest

from benchmarks.simulator import Fault, Fleet, Model, load_fleet
from benchmarks.simulator.__main__ import DEMO_FLEET
from plugins.module_utils._errors import InputError
from plugins.module_utils._grading.form import FORM_TASKS


def test_copies_and_aliases_take_after_their_base():
    fleet = load_fleet(DEMO_FLEET)
    base, alias = fleet["qwen2.5-coder:7b"], fleet["coder-32k"]
    assert (alias.blob(0), alias.size_gb) == (base.blob(0), base.size_gb)
    assert alias.digest(0) != base.digest(0)
    assert fleet["llama3.2"].digest(0) == fleet["llama3.2:3b"].digest(0)


def test_an_alias_may_be_listed_before_its_base():
    fleet = Fleet([Model("copy", copy_of="alias"), Model("alias", weights="base"), Model("base", size_gb=7)])
    assert [(model.name, model.size_gb) for model in fleet.models] == [("copy", 7), ("alias", 7), ("base", 7)]


def test_the_digest_follows_what_changes_answers():
    fleet = Fleet([Model("a"), Model("b", copy_of="a")])
    first = fleet["a"].digest(0)
    fleet.update("a", tokens_per_sec=3)
    assert (fleet["b"].tokens_per_sec, fleet["b"].digest(0)) == (3, first)
    assert fleet["a"].digest(1) != first
    fleet.replace_weights("a")
    assert fleet["a"].digest(0) != first == fleet["b"].digest(0)
    fleet.update("b", success_rate=0.1)
    assert fleet["b"].digest(0) != first


def test_a_fault_can_be_changed_while_it_counts():
    fault = Fault("503", first=1)
    assert fault.strikes("generate", 0, "")
    fault.first = 2
    assert [fault.strikes("generate", 0, "") for _ in range(2)] == [True, False]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not a fleet"),
        ("models: [{name: a, speed: 3}]", "models.0.speed: no such setting"),
        ("models: [{name: a, tokens_per_sec: 0}]", "tokens_per_sec: Input should be greater than 0"),
        ("models: [{name: a, success_rate: 80}]", "success_rate"),
        ("models: [{name: a, faults: [explode]}]", "error_line"),
        ("models: [{name: a}, {name: 'A:latest'}]", "twice"),
        ("models: [{name: llama}, {name: b, copy_of: lama}]", "Did you mean llama"),
    ],
)
def test_a_bad_fleet_names_the_file_and_the_cause(tmp_path, text, message):
    (tmp_path / "bad.yml").write_text(text)
    with pytest.raises(InputError, match=rf"bad\.yml.*{message}"):
        load_fleet(tmp_path / "bad.yml")


def test_the_xeon_fleet_reproduces_its_latencies(serve):
    fleet = load_fleet(DEMO_FLEET.with_name("xeon.yml"))
    _, api = serve(*fleet.models[:7])
    for model in fleet.models[:7]:
        reply = api.ask(model.name, "Hi")
        assert (reply["prompt_eval_duration"] + reply["eval_duration"]) / 1e6 == pytest.approx(model.latency_ms, 0.04)
        assert reply["prompt_eval_duration"] / 1e6 == pytest.approx(model.latency_ms / 4)


def test_quantizations_of_one_model_describe_the_same_model(serve):
    names = ["coder:7b", "coder:7b-instruct-q8_0", "coder:7b-base-fp16", "coder:14b", "plain:7b"]
    _, api = serve(*(Model(name, size_gb=size) for size, name in enumerate(names, 4)), Model("mine", weights=names[1]))
    shown = [api.show(name) for name in (*names, "mine")]
    keys = ("general.basename", "general.finetune", "general.parameter_count")
    identities = [[each["model_info"][key] for key in keys] for each in shown]
    assert [identity == ["Coder", "Instruct", 7e9] for identity in identities] == [True, True, *[False] * 3, True]
    levels = [each["details"]["quantization_level"] for each in shown]
    assert levels == ["Q4_K_M", "Q8_0", "F16", "Q4_K_M", "Q4_K_M", "Q8_0"]


def test_the_old_method_costs_on_the_real_fleet_what_it_did_on_real_models(serve):
    fleet = load_fleet(DEMO_FLEET.with_name("real.yml"))
    _, api = serve(*fleet.models, reply_tokens=fleet.reply_tokens)
    prompts = [*(task.prompt for task in FORM_TASKS), "Hi"]
    replies = [api.ask(model.name, prompt, think=False) for model in fleet.models for prompt in prompts]
    assert sum(reply["total_duration"] for reply in replies) / 1e9 == pytest.approx(1120, rel=0.03)
