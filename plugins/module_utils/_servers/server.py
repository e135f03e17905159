"""What the engine needs of any server."""

from __future__ import annotations

from collections.abc import Callable
from typing import Protocol

from .._types.reply import Reply, Request
from .http import Connection
from .retry import Retry

IsSettled = Callable[[str], bool]  # whether the text so far is all that is needed


class Server(Protocol):
    url: str
    api: str
    simulated: bool
    connection: Connection
    retry: Retry

    def generate(self, request: Request, timeout: float, is_settled: IsSettled | None = None) -> Reply:
        """One try."""

    def ping(self) -> object:
        """Raise a ServerError unless the server is up."""
