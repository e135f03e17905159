"""HTTP with what requests lacks: a deadline on the whole exchange, and abort from another thread."""

from __future__ import annotations

import contextlib
import json
import os
import socket
import threading
from collections.abc import Generator, Iterator
from typing import Any
from urllib.parse import urlsplit

from .._errors import InputError, SlotbenchError
from .._libraries import library
from .._text import excerpt
from .._types.codec import Json

with library("requests"):
    import requests

CONNECT_TIMEOUT = 4.0
MAX_LINE_BYTES = 16_000_000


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
        self._socket: socket.socket | None = None
        self._remember_sockets()

    def abort(self) -> None:
        """Break off the exchange under way, even one that still waits for its headers."""
        if self._socket is not None:
            with contextlib.suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)

    def call(self, path: str, body: Any = None, timeout: float = 30, method: str | None = None) -> Json:
        """The JSON object at `path`; POST when there is a body."""
        content = b"".join(self.lines(path, body, timeout, method))
        return self.parse(content) if content else {}

    def lines(self, path: str, body: Any, timeout: float, method: str | None = None) -> Generator[bytes]:
        """The non-empty lines of a response, as they arrive. Closing the generator disconnects."""
        expired = threading.Event()

        def expire() -> None:
            expired.set()
            self.abort()

        watchdog = threading.Timer(timeout, expire)
        watchdog.daemon = True
        watchdog.start()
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
                    yield line
        except requests.RequestException as error:
            if not expired.is_set():
                raise Unreachable(self._safe(_root_cause(error))) from error
        finally:
            watchdog.cancel()
        if expired.is_set():
            raise TimedOut(f"timed out after {round(timeout, 1):g} s")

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
