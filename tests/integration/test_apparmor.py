"""The AppArmor profile for bubblewrap, on a stand-in for Ubuntu 24.04 whose bwrap fails until a profile is loaded."""

import shutil
import tempfile
from pathlib import Path

import pytest

from plugins.module_utils._grading.cures import APPARMOR_PATH
from tests.copies import script, use_copy
from tests.playbooks import Operator

PREPARE = """
- hosts: ollama_servers
  gather_facts: false
  roles: [{role: slotbench.ollama._common, __common_needs: [], __common_runs_code: true}]
"""


@pytest.fixture
def host():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        folder.chmod(0o755)  # root also tries the sandbox as nobody
        (folder / "kernel").mkdir()
        (folder / "kernel" / "apparmor_restrict_unprivileged_userns").write_text("1\n")
        refusal = "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1"
        script(folder / "bwrap", f'[ -e {folder}/loaded ] && exec {shutil.which("bwrap")} "$@"\n{refusal}')
        script(folder / "apparmor_parser", f'[ "$1" != --replace ] || cat "$2" >>{folder}/loaded')
        (folder / "prepare.yml").write_text(PREPARE)
        yield folder


@pytest.fixture
def operator(host):
    operator = Operator(host, ansible_become=False, ansible_become_password="unused")
    use_copy(operator, {"/proc/sys": host, APPARMOR_PATH: host / "profile", "/usr/bin/bwrap": host / "bwrap"})
    operator.env["PATH"] = f"{host}:{operator.env['PATH']}"
    return operator


def test_the_profile_is_installed_once_and_not_in_check_mode(host, operator):
    assert operator.play(host / "prepare.yml", "--check").changed == 1
    assert not (host / "profile").exists()
    assert operator.play(host / "prepare.yml").changed == 2
    assert "userns," in (host / "profile").read_text()
    assert operator.play(host / "prepare.yml").changed == 0
    assert (host / "loaded").read_text() == (host / "profile").read_text()


def test_a_profile_that_apparmor_refuses_is_not_left_and_stops_nothing(host, operator):
    script(host / "apparmor_parser", "exit 1")
    assert "could not be installed" in operator.play(host / "prepare.yml").text
    assert not (host / "profile").exists()


def test_a_sandbox_that_works_gets_no_profile(host, operator):
    (host / "loaded").touch()  # as by the distribution's own profile
    assert operator.play(host / "prepare.yml").changed == 0
    assert not (host / "profile").exists()
