"""HTTP with what requests lacks: a deadline on the whole exchange, and abort from another thread."""

from __future__ import annotations

import contextlib
import json
import os
import socket
import threading
import time
from collections.abc import Callable, Generator, Iterator
from typing import Any
from urllib.parse import urlsplit

from .._errors import InputError, SlotbenchError
from .._libraries import library
from .._text import excerpt
from .._types.codec import Json
from .._types.reply import Request

with library("requests"):
    import requests

CONNECT_TIMEOUT = 4.0
MAX_LINE_BYTES = 16_000_000
_LOOK_EVERY_S = 15.0  # of silence


class ServerError(SlotbenchError):
    """A request failed; another try may succeed."""

    def __init__(self, message: str, status: int | None = None, retry_after: str | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after  # the header, as sent
        self.final = False  # no further try is to be made


class Unreachable(ServerError):
    """No connection could be made, or it broke."""


class TimedOut(ServerError):
    """The exchange outlasted its deadline."""


class Silent(TimedOut):
    """No word came for a load or a reply. If `early`, it was broken off before its deadline."""

    def __init__(self, message: str, request: Request, early: bool) -> None:
        super().__init__(message)
        self.request, self.early = request, early


class Connection:
    """One server, spoken to by one thread at a time. Proxy variables and redirects are ignored."""

    def __init__(self, url: str, api_key: str | None = None) -> None:
        self.url = url.rstrip("/")
        self.api_key = api_key = api_key and api_key.strip()
        self.session = requests.Session()
        self.session.trust_env = False
        self.session.verify = os.environ.get("REQUESTS_CA_BUNDLE") or True
        if api_key:
            if not (api_key.isascii() and api_key.isprintable()):
                raise InputError(f"The API key for {self.url} has a character that HTTP cannot carry.")
            self.session.headers["Authorization"] = f"Bearer {api_key}"
        self.seems_hung: Callable[[Request, float], bool] | None = None  # after so many seconds of silence
        self._socket: socket.socket | None = None
        self._remember_sockets()

    def abort(self) -> None:
        """Break off the exchange under way, even one that still waits for its headers."""
        if self._socket is not None:
            with contextlib.suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)

    def call(
        self, path: str, body: Any = None, timeout: float = 30, method: str | None = None, work: Request | None = None
    ) -> Json:
        """The JSON object at `path`; POST when there is a body."""
        content = b"".join(self.lines(path, body, timeout, method, work))
        return self.parse(content) if content else {}

    def lines(
        self, path: str, body: Any, timeout: float, method: str | None = None, work: Request | None = None
    ) -> Generator[bytes]:
        """The non-empty lines of a response, as they arrive. Closing the generator disconnects.

        `work` is the load or the reply that is asked for, whose silence is then watched.
        """
        watchdog = _Watchdog(self, timeout, work)
        expired = watchdog.expired
        try:
            with self.session.request(
                method or ("GET" if body is None else "POST"),
                self.url + path,
                json=body,
                stream=True,
                allow_redirects=False,
                timeout=(CONNECT_TIMEOUT, timeout + 1),
            ) as response:
                if response.status_code != 200:
                    raise self._refusal(response)
                for line in _split_lines(response):
                    if expired.is_set():
                        break
                    watchdog.heard = time.monotonic()
                    yield line
        except requests.RequestException as error:
            if not expired.is_set():
                raise Unreachable(self._safe(_root_cause(error))) from error
        finally:
            watchdog.over.set()
        if expired.is_set():
            raise watchdog.error()

    def parse(self, line: bytes) -> Json:
        """The object on a line, unless the line reports an error or is no JSON object."""
        try:
            value = json.loads(line)
        except (ValueError, RecursionError):
            value = None
        if not isinstance(value, dict):
            raise ServerError(f"the answer is not JSON: {self._describe(line)}")
        if value.get("error"):
            raise ServerError(self._describe(line))
        return value

    def _refusal(self, response: requests.Response) -> ServerError:
        detail = self._describe(next(response.iter_content(8192), b""))
        return ServerError(
            f"HTTP {response.status_code}: {detail or response.reason}",
            response.status_code,
            response.headers.get("Retry-After"),
        )

    def _describe(self, content: bytes) -> str:
        text = content.decode(errors="replace")
        with contextlib.suppress(ValueError, RecursionError, KeyError, TypeError):
            error = json.loads(text)["error"]
            text = str(error["message"] if isinstance(error, dict) else error)
        return "an HTML page, perhaps a proxy's" if text.lstrip().startswith("<") else self._safe(text)

    def _safe(self, text: str) -> str:
        return excerpt(text.replace(self.api_key, "********") if self.api_key else text)

    def _remember_sockets(self) -> None:
        """Have urllib3 hand over each socket that it opens, for `abort`."""
        owner = self
        pools = self.session.get_adapter(self.url).poolmanager  # type: ignore[attr-defined]
        scheme = urlsplit(self.url).scheme.lower()
        pool = pools.pool_classes_by_scheme[scheme]

        class Remembered(pool.ConnectionCls):  # type: ignore[name-defined]
            def connect(self) -> None:
                super().connect()
                owner._socket = self.sock

        pools.pool_classes_by_scheme = {scheme: type(pool.__name__, (pool,), {"ConnectionCls": Remembered})}


class _Watchdog:
    """Breaks off an exchange at its deadline, or earlier if it seems hung."""

    def __init__(self, connection: Connection, timeout: float, work: Request | None) -> None:
        self.connection, self.timeout, self.work = connection, timeout, work
        self.over, self.expired = threading.Event(), threading.Event()
        self.started = self.heard = time.monotonic()
        self.early = False
        threading.Thread(target=self._watch, daemon=True).start()

    def error(self) -> TimedOut:
        late = f"timed out after {round(self.timeout, 1):g} s"
        if not self.work or not (self.early or self.heard == self.started):
            return TimedOut(late)
        silent = f"no answer for {time.monotonic() - self.heard:.0f} s"
        return Silent(silent if self.early else late, self.work, self.early)

    def _watch(self) -> None:
        while not self.early and (left := self.started + self.timeout - time.monotonic()) > 0:
            if self.over.wait(min(left, _LOOK_EVERY_S)):
                return
            heard, seems_hung = self.heard, self.connection.seems_hung
            if self.work and seems_hung and left > _LOOK_EVERY_S <= (silent_s := time.monotonic() - heard):
                self.early = seems_hung(self.work, silent_s) and heard == self.heard
        if not self.over.is_set():
            self.expired.set()
            self.connection.abort()


def _split_lines(response: requests.Response) -> Iterator[bytes]:
    # A body that only its closing delimits has to be read bytewise, or tokens would wait in a buffer.
    delimited = response.raw.chunked or "Content-Length" in response.headers
    pending = bytearray()
    for chunk in response.iter_content(65536 if delimited else 1):
        pending += chunk
        if b"\n" in chunk:
            *lines, pending = pending.split(b"\n")
            yield from (bytes(line) for line in lines if line.strip())
        if len(pending) > MAX_LINE_BYTES:
            raise ServerError(f"a line of the answer is over the limit of {MAX_LINE_BYTES // 10**6} MB")
    if pending.strip():
        yield bytes(pending)


def _root_cause(error: BaseException) -> str:
    while (inner := error.__cause__ or error.__context__) is not None:
        error = inner
    if isinstance(error, OSError):
        return error.strerror or str(error)
    return "the connection broke"
