"""Running the playbooks as a user does, in a folder of the test's own."""

import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BIN = Path(sys.executable).parent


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


class Operator:
    """Keeps results and state under `folder`. Keyword arguments of `play` and `start` are extra variables."""

    def __init__(self, folder, urls=(), **variables):
        self.folder = folder
        self.results = folder / "results"
        self.state = folder / "state"
        self.env = {
            **os.environ,
            "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
            "ANSIBLE_CONFIG": str(ROOT / "ansible.cfg"),
            "ANSIBLE_COLLECTIONS_PATH": str(ROOT / "playbooks" / "collections"),
            "ANSIBLE_NOCOLOR": "1",
        }
        self.variables = {
            "benchmark_results_dir": str(self.results),
            "benchmark_state_dir": str(self.state),
            "ollama_instance_memory_gb": 64,
            "models_keep_warm_service": False,
            **({"ollama_general_url": urls[0], "ollama_coding_url": urls[-1]} if urls else {}),
            **variables,
        }

    def start(self, playbook, *arguments, **variables):
        """The running playbook, in a process group of its own. `playbook` is one of ours by name, or a Path."""
        path = playbook if isinstance(playbook, Path) else ROOT / "playbooks" / f"{playbook}.yml"
        extra = json.dumps({**self.variables, **variables}, default=str)
        return subprocess.Popen(
            [BIN / "ansible-playbook", path, "-e", extra, *arguments],
            cwd=self.folder,
            env=self.env,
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
        assert "Traceback" not in output, output
        return Played(process.returncode, output)

    def selection(self):
        return json.loads((self.results / "model_selection.json").read_text())

    def newest(self, pattern):
        return max(self.results.glob(pattern))
