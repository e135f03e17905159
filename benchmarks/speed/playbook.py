"""Timing a playbook as a user runs it."""

import subprocess
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.stage import Stage

# A child's peak memory starts at that of its parent, so a small process stands in between.
_REPORT_PEAK = (
    "import resource, subprocess, sys; status = subprocess.call(sys.argv[1:]); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss); sys.exit(status)"
)


class Timed(NamedTuple):
    seconds: float
    memory_mb: float  # of the controller's largest process


def time_playbook(stage: Stage, playbook: str | Path, **variables: Any) -> Timed:
    command = [sys.executable, "-c", _REPORT_PEAK, *stage.command(playbook, **variables)]
    started = time.monotonic()
    done = subprocess.run(command, env=stage.env, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{playbook} failed:\n{done.stdout}{done.stderr}")
    return Timed(time.monotonic() - started, int(done.stdout.split()[-1]) / 1000)
