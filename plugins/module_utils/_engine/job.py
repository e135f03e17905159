"""Long work in a detached worker on the host, which the controller follows by polling.

Each poll renews a lease. When polls stop (Ctrl-C, a lost controller) the lease runs out and the work is cancelled.
Events and the result stay in the worker's memory and leave through a private socket, so they touch no disk.
"""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import signal
import socket
import socketserver
import stat
import tempfile
import threading
import time
import traceback
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from .._errors import SlotbenchError
from .._types.codec import encode
from .._types.jobs import Ending, Event, Started
from .lock import RunLock

# Together they bound the time from Ctrl-C to the end of the load.
POLL_SECONDS = 5.0
LEASE_SECONDS = 8.0
_GATHER_SECONDS = 1.0  # a poll costs the host a Python start, so events are gathered for this long
_FOLDER_PREFIX = "slotbench-job-"
_SOCKET_NAME = "job"


class Job:
    """What the work sees of its job: a way to report progress, and the signal to stop."""

    def __init__(self) -> None:
        self.events: list[Event] = []
        self.cancelled = threading.Event()
        self._on_cancel: list[Callable[[], None]] = []

    def say(self, line: str) -> None:
        """Print a line on the controller."""
        self.events.append({"say": line})

    def emit(self, **event: Any) -> None:
        """Hand records to the action plugin's `on_event`."""
        self.events.append(encode(event))

    def on_cancel(self, callback: Callable[[], None]) -> None:
        self._on_cancel.append(callback)

    def cancel(self) -> None:
        if not self.cancelled.is_set():
            self.cancelled.set()
            for callback in self._on_cancel:
                callback()


Work = Callable[[Job], object]  # it returns a record


def start_job(work: Work, urls: Iterable[str], state_dir: Path) -> Started:
    """Lock the instances, run `work` in a worker, and return the module result by which to poll it."""
    lock = RunLock(urls, state_dir)
    server = _Worker(str(Path(tempfile.mkdtemp(prefix=_FOLDER_PREFIX)) / _SOCKET_NAME))
    if child := os.fork():
        os.waitpid(child, 0)
        return {"job": str(server.server_address)}
    try:
        os.setsid()
        if not os.fork():
            _leave_terminal()
            server.run(work, lock)
    finally:
        os._exit(0)


def poll_job(address: str, seen: int) -> str:
    """JSON text with the `events` after the first `seen` and, at the end, `result` or `error`; or `gone`."""
    path = Path(address)
    with contextlib.suppress(OSError):
        if _is_job_socket(path):
            if (answer := _ask_worker(address, seen)).endswith(b"\n"):
                return answer.decode()
            path.unlink()  # a killed worker leaves its socket behind
            path.parent.rmdir()
    return json.dumps({"events": [], "gone": True})


def _ask_worker(address: str, seen: int) -> bytes:
    with socket.socket(socket.AF_UNIX) as caller, contextlib.suppress(ConnectionError):
        caller.connect(address)
        caller.sendall(b"%d\n" % seen)
        return caller.makefile("rb").readline()
    return b""


def _is_job_socket(path: Path) -> bool:
    """Whether `start_job` made it for this user. Nothing else is spoken to or removed."""
    folder, entry = path.parent.lstat(), path.lstat()
    return (
        path.name == _SOCKET_NAME
        and path.parent.name.startswith(_FOLDER_PREFIX)
        and folder.st_mode & ~stat.S_ISGID == stat.S_IFDIR | 0o700
        and stat.S_ISSOCK(entry.st_mode)
        and folder.st_uid == entry.st_uid == os.geteuid()
    )


def _leave_terminal() -> None:
    os.chdir("/")
    os.umask(0o077)
    null = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(null, stream)


class _Poll(socketserver.StreamRequestHandler):
    server: _Worker

    def handle(self) -> None:
        worker, seen = self.server, int(self.rfile.readline())
        worker.polls += 1
        started = time.monotonic()
        worker.lease_end = started + POLL_SECONDS + LEASE_SECONDS
        worker.lock_is_wanted.clear()
        while not (worker.ended.wait(0.1) or worker.lock_is_wanted.is_set()):
            if time.monotonic() - started >= (_GATHER_SECONDS if len(worker.job.events) > seen else POLL_SECONDS):
                break
        ending = worker.ending
        worker.lease_end = time.monotonic() + LEASE_SECONDS
        self.wfile.write(json.dumps({"events": worker.job.events[seen:], **ending}).encode() + b"\n")
        if ending:
            worker.delivered.set()


class _Worker(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True

    def __init__(self, address: str) -> None:
        super().__init__(address, _Poll)
        self.job = Job()
        self.polls = 0
        self.lock_is_wanted = threading.Event()
        self.lease_end = time.monotonic() + POLL_SECONDS + LEASE_SECONDS
        self.ending: Ending = {}
        self.ended = threading.Event()
        self.delivered = threading.Event()

    def run(self, work: Work, lock: RunLock) -> None:
        signal.signal(signal.SIGTERM, lambda *_: self.job.cancel())
        lock.announce(self._heartbeat)
        threading.Thread(target=self.serve_forever, daemon=True).start()
        threading.Thread(target=self._work, args=(work, lock), daemon=True).start()
        while not self.delivered.wait(0.2):
            if time.monotonic() > self.lease_end:
                self.job.cancel()
                if self.ended.is_set():
                    break
        shutil.rmtree(Path(str(self.server_address)).parent, ignore_errors=True)

    def _heartbeat(self) -> int:
        """Ends the poll under way, so that the next one soon shows whether the playbook is alive."""
        self.lock_is_wanted.set()
        return self.polls

    def _work(self, work: Work, lock: RunLock) -> None:
        ending: Ending
        try:
            ending = {"result": encode(work(self.job))}
        except SlotbenchError as error:
            ending = {"error": str(error)}
        except Exception:
            ending = {"error": f"The worker failed unexpectedly:\n{traceback.format_exc()}"}
        lock.release()
        self.ending = {"gone": True} if self.job.cancelled.is_set() else ending
        self.ended.set()
