"""What passes between an action plugin and the module or worker that it follows."""

from __future__ import annotations

from typing import Any, Optional, TypedDict


class HostArguments(TypedDict):
    """Of a module that works on the host's instances."""

    api_key: Optional[str]
    settings: Any  # encoded Settings
    payload: str  # a packed record


class Started(TypedDict, total=False):
    job: str  # the address to poll
    plan: list[str]  # in check mode


class Event(TypedDict, total=False):
    say: str  # a line to print
    began: object  # an encoded SummaryBegan
    made: object  # an encoded SummaryMade


class Ending(TypedDict, total=False):
    result: Any  # the encoded record that the work returned
    error: str
    gone: bool  # the worker was lost or cancelled
