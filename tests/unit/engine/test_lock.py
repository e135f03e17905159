import itertools
import json
import os
import socket
import tempfile
import threading
from pathlib import Path

import pytest

from plugins.module_utils._engine import lock
from plugins.module_utils._engine.job import poll_job
from plugins.module_utils._engine.lock import RunLock
from plugins.module_utils._errors import SlotbenchError


@pytest.fixture
def held(tmp_path):
    holder = RunLock([], tmp_path)
    yield holder
    holder.release()


@pytest.mark.parametrize(
    ("heartbeat", "patience", "advice"),
    [(itertools.count().__next__, 600, "Ctrl-C"), (None, 600, "does not answer"), (int, 0, "wind down")],
)
def test_a_refusal_names_the_holder(held, tmp_path, monkeypatch, heartbeat, patience, advice):
    monkeypatch.setattr(lock, "_WIND_DOWN_SECONDS", patience)
    if heartbeat:
        held.announce(heartbeat)
    with pytest.raises(SlotbenchError, match=f"process {os.getpid()} .*{advice}"):
        RunLock([], tmp_path)


def test_a_run_that_winds_down_is_waited_for(held, tmp_path):
    asked = []

    def heartbeat():
        asked.append(True)
        if len(asked) == 3:
            threading.Timer(0.05, held.release).start()
        return 0

    held.announce(heartbeat)
    RunLock([], tmp_path).release()
    assert len(asked) >= 3


@pytest.mark.parametrize(
    ("prefix", "name", "mode", "removed"),
    [
        ("slotbench-job-", "job", 0o700, True),
        ("slotbench-job-", "job", 0o755, False),
        ("slotbench-job-", "other", 0o700, False),
        ("agent-", "job", 0o700, False),
    ],
)
def test_only_a_dead_socket_of_ours_is_cleared_up(prefix, name, mode, removed):
    with tempfile.TemporaryDirectory(prefix=prefix) as folder:
        Path(folder).chmod(mode)
        with socket.socket(socket.AF_UNIX) as dead:
            dead.bind(str(path := Path(folder, name)))
        assert json.loads(poll_job(str(path), 0))["gone"]
        assert path.exists() != removed
