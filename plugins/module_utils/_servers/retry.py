"""The one retry policy: which failures get another try, after what pause, and how long a restart is waited for."""

from __future__ import annotations

import email.utils
import threading
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from .._errors import SlotbenchError, Stopped
from .http import ServerError, Silent, TimedOut, Unreachable

# Pauses before each further try.
_PAUSES = (0.1, 0.5)
_PAUSES_AFTER_TIMEOUT = (0.0,)
_PAUSES_BY_STATUS: dict[int, Sequence[float]] = {
    **dict.fromkeys((400, 401, 403, 422), ()),
    404: (0, 0, 0, 0, 0, 0.05, 0.1),  # Ollama gives it at random for names that differ in case
    429: (1, 2, 4, 8, 16, 32),
    **dict.fromkeys((502, 503, 504), (0.05, 0.25, 1, 2)),
}
_LONGEST_RETRY_AFTER = 300
_RESTART_GRACE = 15

T = TypeVar("T")


class ServerGone(SlotbenchError):
    """A server stopped answering and did not come back."""


def lacks_memory(error: Exception) -> bool:
    return isinstance(error, ServerError) and "memory" in str(error)


class Retry:
    """The tries on one server. Once `stopped` is set, none is started."""

    def __init__(self, url: str, ping: Callable[[], object]) -> None:
        self.url = url
        self.ping = ping
        self.stopped = threading.Event()
        self.outages = 0
        self.after_silence: Callable[[Silent], None] | None = None  # raises ServerGone if the server is frozen
        self.frozen: ServerGone | None = None  # once that is found, nothing more is asked of it
        self._gone = False  # it has been waited for in vain, so it is not waited for again

    def run(self, attempt: Callable[[], T], may_restart: bool = True) -> T:
        """What `attempt` returns. A failure that is given up on is final, so that nested calls add no tries."""
        failures, was_broken_off = 0, False
        while True:
            self.pause(0)
            if self.frozen:
                raise self.frozen  # pylint: disable=raising-bad-type
            try:
                return attempt()
            except ServerError as error:
                self.pause(0)
                if error.final or (isinstance(error, (Unreachable, TimedOut)) and not may_restart):
                    raise
                if may_restart and (isinstance(error, Unreachable) or error.status == 502):
                    self.outages += 1
                    self.wait_for(self.ping)
                elif isinstance(error, TimedOut):
                    self.rule_out_freeze(error)
                if isinstance(error, Silent) and error.early and not was_broken_off:
                    was_broken_off = True
                    continue
                pauses = _pauses(error)
                if failures >= len(pauses):
                    error.final = True
                    raise
                self.pause(_seconds(error.retry_after) if error.retry_after else pauses[failures])
                failures += 1

    def wait_for(self, sign_of_life: Callable[[], object], trouble: str = "went away") -> None:
        """Give the server a while to stop raising a ServerError."""
        deadline = time.monotonic() + (0 if self._gone else _RESTART_GRACE)
        while True:
            try:
                sign_of_life()
            except ServerError as error:
                if time.monotonic() >= deadline:
                    self._gone = True
                    raise ServerGone(  # pylint: disable=bad-exception-cause
                        f"The instance at {self.url} {trouble} and was not back after {_RESTART_GRACE} s ({error}). "
                        "Restart it and run again."
                    ) from error
                self.pause(0.25)
            else:
                self._gone = False
                return

    def pause(self, seconds: float) -> None:
        if self.stopped.wait(seconds):
            raise Stopped("The run was stopped.")

    def rule_out_freeze(self, error: TimedOut) -> None:
        """Raise ServerGone if the timeout was the server's doing."""
        try:
            self.wait_for(self.ping, "stopped answering")
        except ServerGone as gone:
            self.frozen = gone if self.after_silence else None
            raise
        if isinstance(error, Silent) and self.after_silence:
            self.after_silence(error)


def _pauses(error: ServerError) -> Sequence[float]:
    if lacks_memory(error):
        return ()
    return _PAUSES_AFTER_TIMEOUT if isinstance(error, TimedOut) else _PAUSES_BY_STATUS.get(error.status or 0, _PAUSES)


def _seconds(retry_after: str) -> float:
    """A Retry-After header, which holds seconds or a date."""
    try:
        seconds = float(retry_after)
    except ValueError:
        date = email.utils.parsedate_tz(retry_after)
        seconds = email.utils.mktime_tz(date) - time.time() if date else 1
    return min(seconds, _LONGEST_RETRY_AFTER) if seconds > 0 else 0
