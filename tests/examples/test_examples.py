"""Every example that needs no playbook run: commands go through their own parsers, variables through the settings."""

import argparse
import importlib
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.parsing.splitter import parse_kv

from plugins.module_utils._errors import InputError
from plugins.plugin_utils._settings.endpoints import checked_endpoints, checked_judge
from plugins.plugin_utils._settings.resolve import SETTINGS_OF_ROLE, convert, resolve, specs
from plugins.plugin_utils._summary.facts import load_facts
from tests.examples.finding import Example, of_kind
from tests.playbooks import ROOT

COVERED = yaml.safe_load(Path(__file__).with_name("covered.yml").read_bytes())
UNCOVERED = "No test covers this example. Write one, and list it in tests/examples/covered.yml."


def check_variables(variables):
    ours = {name: value for name, value in variables.items() if not name.startswith("ansible_")}
    for kind in SETTINGS_OF_ROLE.values():
        resolve(kind, {**ours, "summary_chat": ours.get("summary_chat") or "chat.txt"})  # it is required
    checked_endpoints(ours.get("evaluate_endpoints"))
    checked_judge(ours.get("evaluate_judge"))
    for name, value in ours.items():
        convert(name, value, specs()[name])
        if str(value).startswith(("roles/", "tests/")):
            assert (ROOT / value).exists()


def split_commands(text):
    for line in text.replace("\\\n", " ").splitlines():
        words = shlex.shlex(line, posix=True, punctuation_chars=True)
        words.whitespace_split = True
        command = []
        for word in [*words, ";"]:
            if word not in ("&&", "||", ";", "|"):
                command.append(word)
            elif command:
                yield command
                command = []


class Parsed(BaseException):
    """Stops a program once it has read its command line."""


def parsed_by(module, command):
    def parse_and_stop(parser, *_):
        raise Parsed(parse(parser, command[1:]))

    parse = argparse.ArgumentParser.parse_args
    with pytest.MonkeyPatch.context() as patch, pytest.raises(Parsed) as stopped:
        patch.setattr(sys, "argv", command)
        patch.setattr(argparse.ArgumentParser, "parse_args", parse_and_stop)
        importlib.import_module(module).main()
    return stopped.value.args[0]


def check_playbook_command(command):
    options = parsed_by("ansible.cli.playbook", command)
    for name in options.args:
        assert (ROOT / re.sub(r"^slotbench\.ollama\.(\w+)$", r"playbooks/\1.yml", name)).is_file()
    variables = {}
    for text in options.extra_vars:
        if not text.startswith("@"):  # a file's content is an example of its own
            variables |= yaml.safe_load(text) if text.startswith("{") else parse_kv(text)
    check_variables(variables)


def recipe(command):
    """What a make command would run, if nothing were set up yet."""
    return subprocess.check_output(["make", "--dry-run", "--always-make", "ARGS=", *command[1:]], cwd=ROOT, text=True)


def check_command(command, source):
    program = Path(command[0]).name
    if program == "ansible-playbook":
        check_playbook_command([program, *command[1:]])
    elif program == "python" and command[1] == "-m" and (ROOT / command[2].replace(".", "/") / "__main__.py").exists():
        parsed_by(f"{command[2]}.__main__", command[2:])
    elif program == "make":
        for line in recipe(command).splitlines():
            if re.match(r'\S*/(ansible-playbook"|python" -m benchmarks.speed)', line):
                check_command(shlex.split(line), source)
    else:
        assert " ".join(command).startswith(tuple(COVERED.get(source, ()))), UNCOVERED


def check(example):
    if example.kind == "commands":
        for command in split_commands(example.text):
            check_command(command, example.source)
    elif example.kind == "variables":
        check_variables(example.data)
        for name in example.data.keys() & specs().keys():  # as Ansible does under `roles:`
            assert not ArgumentSpecValidator({name: specs()[name]}).validate({name: example.data[name]}).error_messages
    else:
        assert example.language in COVERED.get(example.source, ()), UNCOVERED


@pytest.mark.parametrize("example", [*of_kind("commands"), *of_kind("variables"), *of_kind("other")], ids=str)
def test_an_example_holds(example):
    check(example)


@pytest.mark.parametrize(
    ("language", "text", "error"),
    [
        ("yaml", "benchmark_modles: [a]", InputError),
        ("yaml", "# models_aliases:\n#   - {name: a, slot: 7}", InputError),
        ("sh", "make benchmark ARGS='-e benchmark_profile=quick'", InputError),
        ("sh", "make setup && ansible-playbook playbooks/04_models.yml \\\n -e instances_first_port=x", InputError),
        ("", "ansible-playbook playbooks/05_absent.yml", AssertionError),
        ("sh", "python -m benchmarks.simulator --prot 1", SystemExit),
        ("sh", "curl http://127.0.0.1:11434", AssertionError),
        ("toml", "a = 1", AssertionError),
    ],
)
def test_a_wrong_or_uncovered_example_is_caught(language, text, error):
    with pytest.raises(error):
        check(Example("docs/new.md", 1, language, text))


@pytest.mark.parametrize("test", sorted({test for tests in COVERED.values() for test in tests.values()}))
def test_a_listed_test_exists(test):
    path, name = test.split("::")
    assert f"def {name}(" in (ROOT / path).read_text("utf-8")


def test_make_setup_makes_the_venv_that_the_readme_activates():
    assert "-m venv .venv\n" in recipe(["make", "setup", "VENV=.venv"])
    assert "VENV ?= .venv\n" in (ROOT / "Makefile").read_text()


def test_the_facts_load(tmp_path):
    blocks = [
        example for example in of_kind("other") if (example.source, example.language) == ("docs/summary.md", "json")
    ]
    for example in blocks:
        (tmp_path / "facts.json").write_text(example.text, "utf-8")
        assert load_facts(tmp_path / "facts.json")
    assert blocks
