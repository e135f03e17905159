"""A worker on which no request profits from the prompt cache, although the prompt is sent unchanged."""

from __future__ import annotations

import contextlib

from .._engine.instances import Instance
from .._engine.probes import uncached
from .._engine.workers import ServerWorker
from .._servers.http import TimedOut
from .._servers.names import answers_to
from .._servers.refusals import TooLong
from .._servers.server import IsSettled
from .._types.model import ModelInfo
from .._types.reply import Options, Reply, Request


class UncachedWorker(ServerWorker):
    instance: Instance
    _refused = False  # whether the last prompt was turned away unread, which leaves the cache as it was

    def try_once(self, model: ModelInfo, request: Request, timeout: float, is_settled: IsSettled | None) -> Reply:
        if not self._refused:
            self._empty_cache(model, request, timeout)
        self._refused = False
        try:
            return super().try_once(model, request, timeout, is_settled)
        except TooLong:
            self._refused = True
            raise

    def forget_refusal(self) -> None:
        """Call before a request for another model or context size."""
        self._refused = False

    def _empty_cache(self, model: ModelInfo, request: Request, timeout: float) -> None:
        """A server may keep several prompts, so only a new runner is sure to have none."""
        for runner in self.instance.client.resident():
            if answers_to(model, runner.name):
                with contextlib.suppress(TimedOut):  # another client holds it; the request below displaces our prompt
                    self.instance.client.unload(runner.name)
        if self.residency:
            self.residency.forget()
        # The first request after a load is slower than those that a bot's users see.
        options: Options = {**request.options, "num_predict": 1}
        greeting = Request(request.model, "Hi", options, uncached("Be brief."), request.think)
        super().try_once(model, greeting, timeout, None)
