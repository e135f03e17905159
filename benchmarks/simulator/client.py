"""The client of one request: waiting in scaled time, noticing that it has left, and refusing it."""

import select
import socket
import time

FOREVER = 1e9  # seconds


class Disconnected(ConnectionError):
    """The client hung up, or the instance was stopped."""


class ApiError(Exception):
    """A refusal, which each API words in its own format."""

    def __init__(self, status: int, message: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.status, self.headers = status, headers or {}


class Client:
    """Paces a request against an absolute deadline, so that late wake-ups do not add up."""

    def __init__(self, connection: socket.socket, time_scale: float) -> None:
        self._connection = connection
        self._time_scale = time_scale
        self._deadline = time.monotonic()

    def spend(self, seconds: float, attentive: bool = True) -> None:
        """Let simulated seconds pass. Work that is not `attentive` goes on when the client leaves."""
        self._deadline += seconds * self._time_scale
        if not attentive:
            time.sleep(max(self._deadline - time.monotonic(), 0))
        self._watch(self._deadline - time.monotonic())

    def pause(self, real_seconds: float = 0) -> None:
        """Wait by the wall clock, and pace what follows from now on."""
        self._watch(real_seconds)
        self._deadline = time.monotonic()

    def _watch(self, real_seconds: float) -> None:
        # A connection serves one request, which has been read: only its end can make it readable.
        if select.select([self._connection], [], [], max(real_seconds, 0))[0]:
            raise Disconnected
