"""What ansible-doc shows of the modules and filters."""

import importlib
import json
import subprocess
from pathlib import Path

import pytest

from benchmarks.stage import ROOT, Stage

FOLDER = ROOT / "plugins" / "modules"
MODULES = sorted(".".join(path.relative_to(FOLDER).with_suffix("").parts) for path in FOLDER.rglob("*.py"))
PUBLIC = [name for name in MODULES if not name.startswith("__private.")]


def full(names):
    return [f"slotbench.ollama.{name}" for name in names]


def ansible_doc(kind, arguments):
    command = ["ansible-doc", "--json", "--type", kind, *arguments]
    done = subprocess.run(command, env=Stage(Path()).env, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    return {name.removeprefix("slotbench.ollama."): page for name, page in json.loads(done.stdout).items()}


@pytest.fixture(scope="module")
def pages():
    return ansible_doc("module", full(MODULES))


def shape(options, nested):
    return {
        name: {
            **{key: option.get(key) for key in ("elements", "choices", "default")},
            "type": option.get("type", "str"),
            "required": option.get("required", False),
            "options": shape(option.get(nested, {}), nested),
        }
        for name, option in options.items()
    }


@pytest.mark.parametrize("name", MODULES)
def test_a_modules_page_matches_its_options_and_has_examples(pages, name):
    spec = getattr(importlib.import_module(f"plugins.modules.{name}"), "ARGUMENT_SPEC", None)
    if spec is None:
        spec = importlib.import_module(f"plugins.action.{name}").ActionModule.argument_spec
    assert shape(pages[name]["doc"].get("options", {}), "suboptions") == shape(spec, "options")
    assert (f"slotbench.ollama.{name}:" in pages[name]["examples"]) == (name in PUBLIC)


def test_only_the_public_modules_are_listed():
    assert sorted(ansible_doc("module", ["--list", "slotbench.ollama"])) == PUBLIC


def test_each_filter_has_a_page_with_examples():
    names = importlib.import_module("plugins.filter.scoring").FilterModule().filters()
    pages = ansible_doc("filter", full(names))
    assert [name for name, page in pages.items() if name in page["examples"]] == sorted(names)
