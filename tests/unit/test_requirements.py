import pytest

from plugins.module_utils import _requirements
from plugins.module_utils._errors import SlotbenchError
from plugins.module_utils._requirements import packages_to_install


@pytest.fixture(autouse=True)
def bare_debian(monkeypatch):
    monkeypatch.setattr(_requirements.shutil, "which", lambda name: name == "apt-get")
    monkeypatch.setattr(_requirements.sys, "prefix", "/usr")
    monkeypatch.setattr(_requirements.os, "geteuid", lambda: 1000)


def test_with_a_password_the_role_installs_what_is_missing():
    found = packages_to_install(["requests", "absent", "bubblewrap"], has_become_password=True)
    assert found["packages"] == ["python3-absent", "bubblewrap"]


def test_without_privilege_one_command_is_named():
    with pytest.raises(SlotbenchError, match="sudo apt-get install python3-absent bubblewrap"):
        packages_to_install(["absent", "bubblewrap"], has_become_password=False)


def test_a_missing_sandbox_alone_stops_nothing():
    assert packages_to_install(["bubblewrap"], has_become_password=False)["packages"] == []


def test_a_python_of_its_own_is_told_to_use_pip(monkeypatch):
    monkeypatch.setattr(_requirements.sys, "prefix", "/opt/python")
    with pytest.raises(SlotbenchError, match="-m pip install absent"):
        packages_to_install(["absent"], has_become_password=True)
