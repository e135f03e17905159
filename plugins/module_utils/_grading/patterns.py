"""Matching a suite's own regular expression, which may take for ever, in a process that the kernel stops in time.

In this process it could not be stopped: `re` holds the interpreter's lock, and signals reach only the main thread.
"""

from __future__ import annotations

import functools
import json
import signal
import subprocess
import sys

from .._text import excerpt
from .scorer import CheckError

CPU_SECONDS = 0.25
_WALL_SECONDS = 30
_PROGRAM = f"""
import json, re, sys
from _signal import ITIMER_PROF, setitimer
pattern, texts = json.loads(sys.stdin.buffer.read())
setitimer(ITIMER_PROF, {CPU_SECONDS})
print(any(re.fullmatch(pattern, text) for text in texts))
"""


@functools.lru_cache(maxsize=1024)
def matches_any(pattern: str, texts: tuple[str, ...]) -> bool:
    """Whether the pattern matches the whole of a text. It is failing that takes long, so out of time means no."""
    try:
        ended = subprocess.run(
            [sys.executable, "-ISB", "-Wignore", "-c", _PROGRAM],
            input=json.dumps([pattern, texts]).encode(),
            capture_output=True,
            timeout=_WALL_SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise CheckError(f"its pattern could not be tried ({type(error).__name__})") from error
    if ended.returncode not in (0, -signal.SIGPROF):
        raise CheckError(excerpt(ended.stderr.decode(errors="replace").strip().rpartition("\n")[2]))
    return ended.stdout.strip() == b"True"
