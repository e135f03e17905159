"""Playbook commands that keep to a folder of their own, for the demo, the speed benchmarks and the tests."""

import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
BIN = Path(sys.executable).parent


class Stage:
    """Results and state lie under `folder`; `urls` are the instances; keyword arguments are extra variables."""

    def __init__(self, folder: Path, urls: Sequence[str] = (), **variables: Any) -> None:
        self.folder = folder
        self.results = folder / "results"
        self.state = folder / "state"
        self.env = {
            **os.environ,
            "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
            "ANSIBLE_CONFIG": str(ROOT / "ansible.cfg"),
            "ANSIBLE_COLLECTIONS_PATH": str(ROOT / "playbooks" / "collections"),
            # Never the user's inventory, which may name a real host.
            "ANSIBLE_INVENTORY": str(ROOT / "benchmarks" / "inventory.yml"),
        }
        self.variables = {
            "benchmark_results_dir": str(self.results),
            "benchmark_state_dir": str(self.state),
            "ollama_instance_memory_gb": 64,
            "models_keep_warm_service": False,
            **({"ollama_general_url": urls[0], "ollama_coding_url": urls[-1]} if urls else {}),
            **variables,
        }

    def command(self, playbook: str | Path, **variables: Any) -> list[str]:
        """`playbook` is one of ours by name, or a path."""
        path = playbook if isinstance(playbook, Path) else ROOT / "playbooks" / f"{playbook}.yml"
        extra = json.dumps({**self.variables, **variables}, default=str)
        return [str(BIN / "ansible-playbook"), str(path), "-e", extra]

    def newest(self, pattern: str) -> Path:
        return max(self.results.glob(pattern))

    def record(self) -> dict[str, Any]:
        """Of the newest benchmark."""
        return json.loads(self.newest("benchmark_*.json").read_bytes())
