"""Running the playbooks as a user does, in a folder of the test's own."""

import json
import re
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from benchmarks.stage import BIN, ROOT, Stage

__all__ = ["BIN", "RELEASED", "ROOT", "Operator", "wait_for"]

RELEASED = ROOT / "tests" / "fixtures" / "release-1.0.0"


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)


@dataclass
class Played:
    returncode: int
    output: str

    @property
    def text(self):
        """The output on one line, since Ansible wraps long messages."""
        return " ".join(self.output.split())

    @property
    def changed(self):
        return sum(map(int, re.findall(r" changed=(\d+) ", self.output)))


class Operator(Stage):
    """Keyword arguments of `play` and `start` are extra variables."""

    def start(self, playbook, *arguments, **variables):
        """The running playbook, in a process group of its own. `playbook` is one of ours by name, or a Path."""
        return subprocess.Popen(
            [*self.command(playbook, **variables), *arguments],
            cwd=self.folder,
            env={**self.env, "ANSIBLE_NOCOLOR": "1", "TEST_FOLDER": str(self.folder)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def play(self, playbook, *arguments, fails=False, **variables):
        """Run a playbook to its end, and assert that it succeeded, or that it failed."""
        process = self.start(playbook, *arguments, **variables)
        output, _ = process.communicate()
        assert bool(process.returncode) == fails, output
        assert "Traceback" not in output and "Cannot render" not in output, output
        return Played(process.returncode, output)

    def worker(self):
        """The PID of the detached process that inherited this operator's environment."""
        mark = f"TEST_FOLDER={self.folder}\0".encode()
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if (process / "cwd").readlink() == Path("/") and mark in (process / "environ").read_bytes():
                    return int(process.name)
        raise AssertionError("no worker is running")

    def selection(self):
        return json.loads((self.results / "model_selection.json").read_text())
