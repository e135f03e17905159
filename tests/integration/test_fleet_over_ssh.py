"""Several hosts over real SSH, none of which has the checkout. The users exist only in sshd's mount namespace."""

import json
import os
import re
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from benchmarks.simulator import Fault, Fleet, Model, Simulator
from plugins.module_utils._servers.ollama import OllamaClient
from tests.conftest import require
from tests.playbooks import Operator, wait_for

PYTHON39 = os.environ.get("SLOTBENCH_TEST_PYTHON39")
USERS = {"plain": 61001, "sudoer": 61002, "old": 61003}


class Sshd:
    def __init__(self, folder):
        self.folder = folder
        folder.chmod(0o755)
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / "key"], check=True)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        passwd = shadow = ""
        for user, uid in USERS.items():
            (folder / user).mkdir(mode=0o755)
            os.chown(folder / user, uid, uid)
            passwd += f"{user}:x:{uid}:{uid}::{folder / user}:/bin/sh\n"
            shadow += f"{user}:*:20000::::::\n"
        (folder / "passwd").write_text(Path("/etc/passwd").read_text() + passwd)
        (folder / "shadow").write_text(shadow)
        (folder / "sudoers").write_text("Defaults use_pty\nsudoer ALL=(ALL) NOPASSWD: ALL\n")
        (folder / "sudoers").chmod(0o440)
        (folder / "sshd_config").write_text(
            f"ListenAddress 127.0.0.1:{self.port}\nHostKey {folder}/key\nAuthorizedKeysFile {folder}/key.pub\n"
            "StrictModes no\nPidFile none\nSubsystem sftp internal-sftp\n"
        )
        mounts = "".join(f"mount --bind {name} /etc/{name} && " for name in ("passwd", "shadow", "sudoers"))
        script = f"mkdir -p /run/sshd && {mounts} exec {shutil.which('sshd')} -D -f {folder}/sshd_config"
        self.process = subprocess.Popen(["unshare", "--mount", "sh", "-c", script], cwd=folder)
        wait_for(self._listens)

    def _listens(self):
        assert self.process.poll() is None
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True

    def drop_connections(self):
        subprocess.run(["pkill", "-KILL", "-u", str(USERS["plain"]), "sshd"], check=True)

    def host(self, user, sim, **variables):
        return {
            "ansible_host": "127.0.0.1",
            "ansible_port": self.port,
            "ansible_user": user,
            "ansible_ssh_private_key_file": str(self.folder / "key"),
            "ansible_ssh_common_args": "-o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o LogLevel=ERROR",
            "ansible_control_path_dir": str(self.folder / "control"),
            "ansible_python_interpreter": "/usr/bin/python3",
            "ollama_general_url": sim.urls[0],
            "ollama_coding_url": sim.urls[-1],
            **variables,
        }


@pytest.fixture(scope="module")
def sshd():
    require(os.geteuid() == 0 and shutil.which("sshd") and shutil.which("sudo"), "this test needs root, sshd and sudo")
    require(PYTHON39, "this test needs SLOTBENCH_TEST_PYTHON39, a Python 3.9 with requests and numpy")
    with tempfile.TemporaryDirectory() as folder:
        server = Sshd(Path(folder))
        yield server
        server.process.kill()


@pytest.fixture
def simulate():
    with ExitStack() as running:
        yield lambda *models: running.enter_context(Simulator(Fleet(list(models), time_scale=0)))


def operator_of(folder, hosts):
    operator = Operator(folder)
    del operator.variables["benchmark_state_dir"]
    (folder / "hosts.json").write_text(json.dumps({"ollama_servers": {"hosts": hosts}}))
    operator.env["ANSIBLE_INVENTORY"] = str(folder / "hosts.json")
    return operator


def test_each_host_gets_its_own_slots_and_a_failing_one_stops_no_other(sshd, simulate, tmp_path):
    sims = {user: simulate(Model(f"{user}-model:1", success_rate=1)) for user in USERS}
    hosts = {
        "plain": sshd.host("plain", sims["plain"]),
        "sudoer": sshd.host("sudoer", sims["sudoer"], ansible_become=True, benchmark_state_dir=str(tmp_path / "root")),
        "old": sshd.host("old", sims["old"], ansible_python_interpreter=PYTHON39),
        "empty": sshd.host("plain", simulate()),
    }
    operator = operator_of(tmp_path, hosts)
    played = operator.play("03_benchmark", fails=True)

    for user in USERS:
        record = json.loads(operator.newest(f"{user}/benchmark_*.json").read_text())
        assert record["selection"]["slot1_general"] == f"{user}-model:1"
        assert not record["no_sandbox"]
        assert record["host"]["python"].startswith("3.9.") == (user == "old")
        assert re.search(rf"^\W*{user} .*{user}-model:1", played.output, re.MULTILINE)
    assert "has no model to measure" in played.text
    state = sshd.folder / "plain" / ".local" / "state" / "slotbench"
    assert not any(path.stat().st_mode & 0o077 for path in (state, *state.rglob("*")))

    played = operator.play("04_models", "--limit", "old,sudoer,empty", fails=True)
    assert re.search(r"^old +served +old-model:1", played.output, re.MULTILINE)
    assert re.search(r"^empty +failed +There is no selection", played.output, re.MULTILINE)
    for user, sim in sims.items():
        assert len(OllamaClient(sim.urls[0]).resident()) == (user != "plain")


def test_a_dropped_connection_loses_nothing(sshd, simulate, tmp_path):
    sim = simulate(Model("patient:1", faults=[Fault("stall", prompt="GIL", first=1, seconds=4)]))
    sim.fleet.time_scale, sim.fleet["patient:1"].tokens_per_sec, sim.fleet["patient:1"].load_seconds = 1, 2000, 0
    operator = operator_of(tmp_path, {"only": sshd.host("plain", sim)})
    playbook = operator.start("03_benchmark", benchmark_profile="classic")
    assert any(line.startswith("Plan:") for line in playbook.stdout)
    sshd.drop_connections()
    output, _ = playbook.communicate()

    assert playbook.returncode == 0, output
    assert operator.selection()["slot1_general"] == "patient:1"
    assert sum("merge sort" in event.prompt for event in sim.events("generate")) == 1
