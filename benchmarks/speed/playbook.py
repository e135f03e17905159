"""Timing a playbook as a user runs it."""

from __future__ import annotations

import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.stage import Stage


class Timed(NamedTuple):
    seconds: float
    memory_mb: float  # of the controller's largest process


def time_playbook(stage: Stage, playbook: str | Path, **variables: Any) -> Timed:
    with tempfile.TemporaryFile("w+") as output:
        started = time.monotonic()
        command = stage.command(playbook, **variables)
        process = subprocess.Popen(command, env=stage.env, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            output.seek(0)
            raise SystemExit(f"{playbook} failed:\n{output.read()}")
    return Timed(time.monotonic() - started, usage.ru_maxrss / 1024)
