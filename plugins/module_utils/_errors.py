"""The family of errors that reach the user as a message instead of a traceback."""

from __future__ import annotations


class SlotbenchError(Exception):
    """A failure whose message names the cause and, where there is one, the cure."""


class InputError(SlotbenchError):
    """A setting or a file that the user gave cannot be used."""


class Stopped(SlotbenchError):
    """The run was cancelled, ran out of time or failed elsewhere while this work was under way."""
