"""A lane on which no request profits from the prompt cache, although the prompt is sent unchanged."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from typing import Any

from .._engine.crew import Lane
from .._engine.probes import uncached
from .._engine.residency import Residency
from .._errors import SlotbenchError
from .._servers.http import ServerError, TimedOut
from .._servers.names import answers_to
from .._servers.ollama import OllamaClient
from .._servers.reply import IsSettled, Reply, Request


class TooLong(SlotbenchError):
    """The server refused a prompt that exceeds the context. Another try cannot help."""


class ColdLane(Lane):
    client: OllamaClient
    residency: Residency
    _refused = False  # whether the last prompt was turned away unread, which leaves the cache as it was

    def _try(self, model: Mapping[str, Any], request: Request, timeout: float, is_settled: IsSettled | None) -> Reply:
        if not self._refused:
            self._empty_cache(model, request, timeout)
        self._refused = False
        try:
            return super()._try(model, request, timeout, is_settled)
        except ServerError as error:
            self._refused = error.status == 400 and "context" in str(error)
            if self._refused:
                raise TooLong from error
            raise

    def forget_refusal(self) -> None:
        """Call before a request for another model or context size."""
        self._refused = False

    def _empty_cache(self, model: Mapping[str, Any], request: Request, timeout: float) -> None:
        """A server may keep several prompts, so only a new runner is sure to have none."""
        for runner in self.client.resident():
            if answers_to(model, runner["name"]):
                with contextlib.suppress(TimedOut):  # another client holds it; the request below displaces our prompt
                    self.client.unload(runner["name"])
        self.residency.forget()
        # The first request after a load is slower than those that a bot's users see.
        options = {**request.options, "num_predict": 1}
        super()._try(model, Request(request.model, "Hi", options, uncached("Be brief."), request.think), timeout, None)
