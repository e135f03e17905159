"""A variable stands in Settings, and in the spec and the defaults of each role that reads it. They must agree."""

import pytest
import yaml

from plugins.module_utils._types.codec import encode
from plugins.plugin_utils._settings.resolve import SETTINGS_OF_ROLE, specs
from tests.playbooks import ROOT
from tests.unit.test_module_docs import ansible_doc, full

FOLDERS = sorted((ROOT / "roles").iterdir())
PUBLIC = [folder.name for folder in FOLDERS if not folder.name.startswith("_")]
IN_SETTINGS = {name: value for kind in SETTINGS_OF_ROLE.values() for name, value in encode(kind()).items()}
IN_SETTINGS["summary_chat"] = None  # Settings has "", which is refused alike


@pytest.fixture(scope="module")
def shown():
    pages = ansible_doc("role", full(PUBLIC))
    return {role: page["entry_points"]["main"]["options"] for role, page in pages.items()}


def defaults(role):
    """A default that is another role's result has no value to show."""
    values = yaml.safe_load((ROOT / "roles" / role / "defaults" / "main.yml").read_bytes())
    return {name: None if "{{" in str(value) else value for name, value in values.items()}


@pytest.mark.parametrize("role", PUBLIC)
def test_ansible_doc_shows_the_defaults_of_the_role_and_of_settings(shown, role):
    values = {name: option.get("default") for name, option in shown[role].items()}
    assert values == defaults(role)
    assert values == {name: IN_SETTINGS.get(name, value) for name, value in values.items()}


@pytest.mark.parametrize("role", PUBLIC)
def test_a_variable_has_one_spec_in_all_roles(shown, role):
    for name, option in shown[role].items():
        assert {**option, "description": ""} == {**specs()[name], "description": ""}, name


def test_every_setting_belongs_to_a_role():
    assert IN_SETTINGS.keys() <= specs().keys()


def test_only_the_public_roles_are_listed():
    assert sorted(ansible_doc("role", ["--list", "slotbench.ollama"])) == PUBLIC


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_role_has_a_readme_and_reads_no_other_roles_private_variables(folder):
    assert f"slotbench.ollama.{folder.name}" in (folder / "README.md").read_text("utf-8")
    tasks = "".join(path.read_text("utf-8") for path in folder.glob("tasks/*.yml"))
    assert [role for role in PUBLIC if role != folder.name and f"__{role}_" in tasks] == []
