"""One run at a time on a host.

A lock is an abstract Unix socket: every user on the host sees it, it needs no shared folder, and the kernel frees
it when its holder dies. Where there are none (anywhere but Linux), nothing is locked.
"""

from __future__ import annotations

import contextlib
import hashlib
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from urllib.parse import urlsplit

from .._errors import SlotbenchError

_WIND_DOWN_TIMEOUT = 300


def instance_key(url: str) -> str:
    """Equal for all spellings of one server's URL."""
    parts = urlsplit(url)
    host = "127.0.0.1" if parts.hostname in ("localhost", "::1", "0.0.0.0") else parts.hostname
    return (
        f"{host}:{parts.port or (443 if parts.scheme == 'https' else 80)}{parts.path.rstrip('/').removesuffix('/v1')}"
    )


def is_in_use(url: str) -> bool:
    """Whether one of our playbooks is at work on this instance."""
    return _heartbeat(_address(instance_key(url))) is not None


class RunLock:
    """Holds the instances and the state folder for one run."""

    def __init__(self, urls: Iterable[str], state_dir: Path) -> None:
        keys = {str(state_dir.resolve()), *map(instance_key, urls)} if sys.platform == "linux" else set()
        self._sockets = [_acquire(_address(key)) for key in sorted(keys)]

    def announce(self, heartbeat: Callable[[], int]) -> None:
        """Tell whoever wants the lock a count that grows while this run's playbook is alive."""

        def answer(listener: socket.socket) -> None:
            with contextlib.suppress(OSError):
                while True:
                    with listener.accept()[0] as caller, contextlib.suppress(OSError):
                        caller.sendall(str(heartbeat()).encode())

        for listener in self._sockets:
            threading.Thread(target=answer, args=(listener,), daemon=True).start()

    def release(self) -> None:
        for listener in self._sockets:
            with contextlib.suppress(OSError):
                listener.shutdown(socket.SHUT_RDWR)
            listener.close()


def _address(key: str) -> str:
    return "\0slotbench/" + hashlib.sha256(key.encode()).hexdigest()[:32]


def _acquire(address: str) -> socket.socket:
    """Refuse at a sign of life from the holder's playbook; a run that was interrupted is given time to wind down."""
    deadline = time.monotonic() + _WIND_DOWN_TIMEOUT
    listener = socket.socket(socket.AF_UNIX)
    beats: set[bytes] = set()
    while len(beats) < 2 and time.monotonic() < deadline:
        with contextlib.suppress(OSError):
            listener.bind(address)
            listener.listen()
            return listener
        if beat := _heartbeat(address):
            beats.add(beat)
        time.sleep(0.1)
    listener.close()
    raise SlotbenchError("Another slotbench run is already active on this host. Wait for it, or stop it with Ctrl-C.")


def _heartbeat(address: str) -> bytes | None:
    """None when nobody holds the lock."""
    with socket.socket(socket.AF_UNIX) as caller:
        caller.settimeout(1)
        try:
            caller.connect(address)
            return caller.recv(32)
        except (ConnectionRefusedError, FileNotFoundError):
            return None
        except OSError:
            return b""
