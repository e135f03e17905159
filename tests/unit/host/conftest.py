import pytest

from plugins.module_utils._host import processes, systemd
from tests.unit.host.machines import Machine


@pytest.fixture
def machine(tmp_path, monkeypatch):
    machine = Machine(tmp_path / "root")
    monkeypatch.setattr(systemd, "ask", machine.ask)
    monkeypatch.setattr(processes, "ask", machine.ask)
    return machine
