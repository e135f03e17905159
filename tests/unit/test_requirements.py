import pytest

from plugins.module_utils import _requirements
from plugins.module_utils._errors import SlotbenchError
from plugins.module_utils._requirements import Lacking, find_lacking


@pytest.fixture(autouse=True)
def bare_debian(monkeypatch):
    monkeypatch.setattr(_requirements.shutil, "which", lambda name: name == "apt-get")
    monkeypatch.setattr(_requirements.sys, "prefix", "/usr")
    monkeypatch.setattr(_requirements.os, "geteuid", lambda: 1000)
    monkeypatch.setattr(_requirements, "apparmor_restricts", lambda: False)


def test_with_a_password_the_role_installs_what_is_missing():
    found = find_lacking(["requests", "absent"], runs_code=True, has_become_password=True)
    assert (found.packages, found.may_need_profile) == (["python3-absent", "bubblewrap"], False)


def test_without_privilege_one_command_is_named():
    with pytest.raises(SlotbenchError, match="sudo apt-get install python3-absent bubblewrap"):
        find_lacking(["absent"], runs_code=True, has_become_password=False)


@pytest.mark.parametrize(("runs_code", "has_become_password"), [(True, False), (False, True)])
def test_a_sandbox_is_left_alone_without_privilege_or_need(monkeypatch, runs_code, has_become_password):
    monkeypatch.setattr(_requirements, "apparmor_restricts", lambda: True)
    assert find_lacking([], runs_code, has_become_password) == Lacking([], "", False)


def test_a_restriction_is_reported_when_no_package_is_missing(monkeypatch):
    monkeypatch.setattr(_requirements, "apparmor_restricts", lambda: True)
    monkeypatch.setattr(_requirements.shutil, "which", lambda name: name == "bwrap")
    assert find_lacking([], runs_code=True, has_become_password=True) == Lacking([], "", True)


def test_a_python_of_its_own_is_told_to_use_pip(monkeypatch):
    monkeypatch.setattr(_requirements.sys, "prefix", "/opt/python")
    with pytest.raises(SlotbenchError, match="-m pip install absent"):
        find_lacking(["absent"], runs_code=False, has_become_password=True)
