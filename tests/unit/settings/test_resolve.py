import re

import pytest
import yaml

from plugins.module_utils._errors import InputError
from plugins.module_utils._types.codec import encode
from plugins.module_utils._types.settings import AliasEntry, Need, Settings
from plugins.plugin_utils._race_tasks import race_tasks
from plugins.plugin_utils._settings.resolve import COLLECTION_ROOT, misspellings, resolve, specs

ROLES = [path.parents[1].name for path in COLLECTION_ROOT.glob("roles/*/defaults/main.yml")]


def defaults(role):
    return yaml.safe_load((COLLECTION_ROOT / "roles" / role / "defaults" / "main.yml").read_text())


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("benchmark_small_max_gb", "8", 8),
        ("benchmark_think", "False", False),
        ("benchmark_fresh", "yes", True),
        ("benchmark_profile", "Classic", "classic"),
        ("benchmark_time_budget", "none", None),
        ("benchmark_models", "a:1, b:2,", ["a:1", "b:2"]),
        ("benchmark_models", "['a:1', b]", ["a:1", "b"]),
        ("benchmark_models", "", []),
        ("benchmark_skip_aliases", "none", []),
        ("benchmark_coding_patterns", None, []),
        ("slot5_model", "None", "none"),
        ("slot5_model", "", None),
        ("benchmark_needs", "{coding: {tools: yes}, general: null}", {"coding": Need(tools=True)}),
        ("models_aliases", "[{name: a, model: b}]", [AliasEntry("a", model="b")]),
        ("model_category_overrides", "{a: coding}", {"a": "coding"}),
        ("ollama_general_url", "http://localhost:1/", "http://localhost:1"),
    ],
)
def test_text_means_what_it_does_in_yaml(name, text, value):
    settings = resolve(Settings, {name: text})
    assert getattr(settings, name) == value
    assert resolve(Settings, encode(settings)) == settings


def test_partial_thresholds_keep_the_other_defaults():
    thresholds = resolve(Settings, {"benchmark_thresholds": {"min_tokens_per_sec": "0"}}).benchmark_thresholds
    assert encode(thresholds) == {"min_tokens_per_sec": 0, "min_quality_score": 0.6, "min_composite_score": 0.55}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("benchmark_small_timeout", "soon"),
        ("benchmark_small_timeout", "nan"),
        ("benchmark_small_timeout", True),
        ("benchmark_num_predict", 0),
        ("benchmark_num_predict", "none"),
        ("benchmark_results_dir", ""),
        ("ollama_general_url", None),
        ("benchmark_thresholds", "none"),
        ("benchmark_thresholds", {"min_quality_score": None}),
        ("benchmark_weights", {"quality": 0, "speed": 0, "latency": 0}),
        ("benchmark_weights", {"speed": -1}),
        ("benchmark_needs", {"coding": {"context": 1}}),
        ("benchmark_needs", {"coding": {"max_wait_s": 9}}),
        ("benchmark_needs", {"code": {"tools": True}}),
        ("benchmark_small_max_gb", 20),
        ("benchmark_profile", "quick"),
        ("benchmark_think", "perhaps"),
        ("benchmark_thresholds", {"min_quality_score": 60}),
        ("benchmark_thresholds", {"min_qualty_score": 0.5}),
        ("model_category_overrides", {"a": "code"}),
        ("ollama_coding_url", "localhost:11435"),
        ("ollama_coding_url", "http://me:secret@localhost"),
        ("benchmark_modles", []),
    ],
)
def test_a_bad_value_is_refused_by_name(name, value):
    with pytest.raises(InputError, match=name) as refusal:
        resolve(Settings, {name: value})
    assert "secret" not in str(refusal.value)


def test_the_key_is_no_setting():
    assert "secret" not in repr(resolve(Settings, {"ollama_api_key": "secret"}))


def test_misspelt_names_are_pointed_out_and_foreign_ones_are_not():
    (warning,) = misspellings(["benchmark_modles", "benchmark_models", "ollama_version", "ansible_host"])
    assert "Did you mean benchmark_models?" in warning


def test_the_inventory_lists_every_default_as_the_roles_have_it():
    text = (COLLECTION_ROOT / "inventory" / "group_vars" / "all.yml").read_text()
    assert not yaml.safe_load(text)
    listed = yaml.safe_load(
        "\n".join(re.findall(r"^# ((?:\w+:|  ).*)", text.partition("## Examples")[0], re.MULTILINE))
    )
    given = {name: value for role in ROLES for name, value in defaults(role).items()}
    assert listed == {name: value for name, value in given.items() if name not in ("report_run", "report_scored")}


def test_every_variable_is_documented():
    docs = "".join(path.read_text() for path in (COLLECTION_ROOT / "docs").glob("*.md"))
    assert [name for name in specs() if f"`{name}`" not in docs] == []


def test_a_users_suite_is_shuffled_and_the_other_category_keeps_its_own(tmp_path):
    tasks = [{"prompt": f"What is {n} + 0?", "number": n} for n in range(40)]
    (tmp_path / "own.yml").write_text(yaml.safe_dump({"category": "general", "tasks": tasks}))
    raced, _ = race_tasks(resolve(Settings, {"benchmark_suites": "own.yml"}), tmp_path)
    assert {(task.category, task.suite) for task in raced} == {("general", "own"), ("coding", "coding")}
    first = [int(task.prompt.split()[2]) for task in raced if task.suite == "own"][:8]
    assert min(first) < 20 < max(first)
