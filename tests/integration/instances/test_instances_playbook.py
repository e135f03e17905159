"""02_instances.yml against stand-ins for systemctl and id, so that it needs no root and changes no real service."""

import getpass
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from plugins.module_utils._host.topology import read_host

HERE = Path(__file__).parent
REPOSITORY = HERE.parents[2]


def script(path, command):
    path.write_text(f"#!/bin/sh\n{command}\n")
    path.chmod(0o755)


@pytest.fixture
def units(tmp_path):
    folder = tmp_path / "units"
    folder.mkdir()
    yield folder
    for pid_file in folder.glob("*.pid"):
        os.kill(int(pid_file.read_text()), signal.SIGKILL)


@pytest.fixture
def play(tmp_path, units):
    script(tmp_path / "systemctl", f'exec "{sys.executable}" -S "{HERE}/systemctl.py" "{units}" "$@"')
    script(tmp_path / "id", "echo 0")
    script(tmp_path / "ollama", "exit 1")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    variables = (
        f"ansible_become=false instances_user={getpass.getuser()} instances_unit_dir={units} "
        f"instances_models_dir={tmp_path}/models instances_first_port={port} instances_cpus={read_host().cpus[0]}"
    )
    playbook = [sys.executable, "-m", "ansible", "playbook", "playbooks/02_instances.yml", "-e", variables]
    options = {"cwd": REPOSITORY, "env": {**os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}"}, "text": True}

    def run(*arguments, succeeds=True):
        done = subprocess.run([*playbook, *arguments], capture_output=True, input="", check=False, **options)
        assert (done.returncode == 0) is succeeds, done.stdout + done.stderr
        return done.stdout

    return run


def test_check_mode_shows_the_unit_and_writes_nothing(play, units, tmp_path):
    output = play("--check", "--diff", "-e", "instances_max_loaded_models=4 instances_environment=A=1,B=two")
    for setting in ("OLLAMA_MAX_LOADED_MODELS=4", "A=1", "B=two"):
        assert f'+Environment="{setting}"' in output
    assert not [*units.iterdir(), *tmp_path.glob("models")]


def test_a_run_installs_and_retires_and_a_second_changes_nothing(play, units, tmp_path):
    (units / "ollama-extra9.service").write_text(
        "# Written by slotbench.ollama.instances, which will undo any edit.\n#"
    )
    assert "general at http://127.0.0.1:" in play()
    names = sorted(path.name.removeprefix("ollama-general") for path in units.iterdir())
    assert names == [".service", ".service.d", ".service.enabled", ".service.pid"]
    assert (tmp_path / "models").is_dir()
    assert "changed=0" in play()


def test_missing_privilege_is_named(play, tmp_path):
    script(tmp_path / "id", "echo 1000")
    assert "Installing services needs root" in play(succeeds=False)
