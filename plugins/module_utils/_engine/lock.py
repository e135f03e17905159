"""One run at a time on a host.

A lock is an abstract Unix socket: every user on the host sees it, it needs no shared folder, and the kernel frees
it when its holder dies. Where there are none (anywhere but Linux), nothing is locked.
"""

from __future__ import annotations

import contextlib
import hashlib
import pwd
import socket
import struct
import sys
import threading
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from .._errors import SlotbenchError

_WIND_DOWN_SECONDS = 30  # for the lease of an interrupted run to end, and its instances to be restored
_SILENT_TRIES = 2
_BACKLOG = 4096  # callers queue up behind a holder that hangs, and only one who is let in learns its PID
_CREDENTIALS = struct.Struct("iII")


class _Holder(NamedTuple):
    heartbeat: bytes  # empty when it does not answer
    pid: int = 0  # 0 where it cannot be seen, as from another container
    uid: int = 0

    def __str__(self) -> str:
        if not self.pid:
            return "a process that cannot be seen from here"
        try:
            user = pwd.getpwuid(self.uid).pw_name
        except KeyError:
            user = str(self.uid)
        return f"process {self.pid} of user {user}"


def instance_key(url: str) -> str:
    """Equal for all spellings of one server's URL."""
    parts = urlsplit(url)
    host = "127.0.0.1" if parts.hostname in ("localhost", "::1", "0.0.0.0") else parts.hostname
    return (
        f"{host}:{parts.port or (443 if parts.scheme == 'https' else 80)}{parts.path.rstrip('/').removesuffix('/v1')}"
    )


def is_in_use(url: str) -> bool:
    """Whether one of our playbooks is at work on this instance."""
    return _ask_holder(_address(instance_key(url))) is not None


class RunLock:
    """Holds the instances and the state folder for one run."""

    def __init__(self, urls: Iterable[str], state_dir: Path) -> None:
        keys = {str(state_dir.resolve()), *map(instance_key, urls)} if sys.platform == "linux" else set()
        self._sockets: list[socket.socket] = []
        deadline = time.monotonic() + _WIND_DOWN_SECONDS
        try:
            for key in sorted(keys):
                self._sockets.append(_acquire(_address(key), deadline))
        except SlotbenchError:
            self.release()
            raise

    def announce(self, heartbeat: Callable[[], int]) -> None:
        """Tell whoever wants the lock a count that grows while this run's playbook is alive."""

        def answer(listener: socket.socket) -> None:
            with contextlib.suppress(OSError):
                while True:
                    with listener.accept()[0] as caller, contextlib.suppress(OSError):
                        caller.sendall(str(heartbeat()).encode())

        for listener in self._sockets:
            listener.listen(_BACKLOG)  # again, since callers are told the process that did so last
            threading.Thread(target=answer, args=(listener,), daemon=True).start()

    def release(self) -> None:
        for listener in self._sockets:
            with contextlib.suppress(OSError):
                listener.shutdown(socket.SHUT_RDWR)
            listener.close()


def _address(key: str) -> str:
    return "\0slotbench/" + hashlib.sha256(key.encode()).hexdigest()[:32]


def _acquire(address: str, deadline: float) -> socket.socket:
    """Only a holder that answers, and whose playbook shows no sign of life, is given time to wind down."""
    listener = socket.socket(socket.AF_UNIX)
    beats: list[bytes] = []
    while True:
        with contextlib.suppress(OSError):
            listener.bind(address)
            listener.listen(_BACKLOG)
            return listener
        holder = _ask_holder(address)
        beats += [holder.heartbeat] if holder else []
        if advice := _why_not_wait(holder, beats, deadline):
            listener.close()
            who = holder or _Holder(b"")
            raise SlotbenchError(f"Another slotbench run is already active on this host: {who}. {advice}")
        time.sleep(0.1)


def _why_not_wait(holder: _Holder | None, beats: list[bytes], deadline: float) -> str:
    end_it = f"`kill -9 {holder.pid}` ends it" if holder and holder.pid else "End it"
    if holder and len(set(beats) - {b""}) > 1:
        return "Wait for it, or stop its playbook with Ctrl-C."
    if holder and beats[-_SILENT_TRIES:] == [b""] * _SILENT_TRIES:
        return f"It does not answer. {end_it}; the next run keeps its replies and restores what was loaded."
    if time.monotonic() > deadline:
        return f"Its playbook has ended, but it has yet to wind down. Try again soon. {end_it} if it hangs."
    return ""


def _ask_holder(address: str) -> _Holder | None:
    """None when nobody holds the lock."""
    holder = _Holder(b"")
    with socket.socket(socket.AF_UNIX) as caller:
        caller.settimeout(1.5)
        try:
            caller.connect(address)
            pid, uid, __ = _CREDENTIALS.unpack(
                caller.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
            )
            holder = _Holder(b"", pid, uid)
            return holder._replace(heartbeat=caller.recv(32))
        except (ConnectionRefusedError, ConnectionResetError, FileNotFoundError):
            return None
        except OSError:
            return holder
