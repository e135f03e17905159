"""Errors that say something lasting about a request, so that no further try is made and no outage is counted."""

from __future__ import annotations

import re

from .._types.reply import Request
from .http import ServerError

_TOO_LONG = re.compile(r"context[ _](?:length|size|window|limit)|(?:prompt|input) is too long", re.IGNORECASE)
_NO_TOOLS = re.compile(r"not support (?:tool|function)|(?:tools?|function).{0,12} not supported", re.IGNORECASE)
_TOOLS_OFF = re.compile(r"--jinja|--enable-auto-tool-choice")
_REJECTED_CALL = re.compile(r"failed to call a function|tool call validation failed", re.IGNORECASE)
_UNPARSED_CALL = re.compile(
    r"(?:invalid|malformed|pars\w+) (?:\w+ ){0,2}tool call|tool call pars|failed to parse (?:input|json|xml)"
    r"|XML syntax error|unexpected end of JSON input|invalid character '",
    re.IGNORECASE,
)


class Refused(ServerError):
    """The server will never take this request, although it takes others."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message, status)
        self.final = True


class TooLong(Refused):
    """The prompt exceeds the context."""


class NoTools(Refused):
    """The model cannot be given tools."""


def raise_if_refusal(error: ServerError, request: Request) -> None:
    text = str(error)
    if error.status in (400, 413, 422) and _TOO_LONG.search(text):
        raise TooLong(text, error.status) from error
    if request.tools and _TOOLS_OFF.search(text):
        raise Refused(f"the server was started without tool calls ({text})", error.status) from error
    if request.tools and _NO_TOOLS.search(text):
        raise NoTools(text, error.status) from error


def is_bad_call(error: ServerError, request: Request) -> bool:
    """Whether the server could not read a call that the model wrote. Status 400 is mostly about what we sent."""
    pattern = _UNPARSED_CALL if error.status in (None, 500) else _REJECTED_CALL
    return bool(request.tools and pattern.search(str(error)))
