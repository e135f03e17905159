"""Telling a frozen server from a slow load, a long prompt, or one model that hangs.

A request that is silent for longer than its work explains is broken off, and the smallest other models are asked for
one token. If one answers, the request is made again and gets all its time. If none does, the server is gone.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence

from .._servers.chat import objects
from .._servers.http import Connection, ServerError, Silent, TimedOut
from .._servers.names import answers_to, normalize
from .._servers.retry import ServerGone
from .._servers.sizes import request_timeout
from .._types.model import ModelInfo
from .._types.reply import Request
from .._types.settings import Settings
from .model_run import ModelRun
from .probes import latency_request
from .workers import ServerWorker

# Silence that is no cause for doubt, in seconds.
_QUIET_S = 45.0
_S_PER_GB = 20.0  # of a load
_S_PER_CHAR = 0.125  # of a prompt
_S_PER_TOKEN = 0.5  # of a tool call, which is sent only when it is whole
_UNKNOWN_GB = 4  # for a server that may load a model on demand, and tells no size

_GLANCE_TIMEOUT = 20.0
_CONTROLS = 2


@contextlib.contextmanager
def watching(workers: Sequence[ServerWorker], runs: Sequence[ModelRun], settings: Settings) -> Iterator[None]:
    for worker in workers:
        liveness = Liveness(worker, [run.offers[worker] for run in runs if worker in run.offers], settings)
        for client in worker.clients:
            client.connection.seems_hung, client.retry.after_silence = liveness.seems_hung, liveness.check
    try:
        yield
    finally:
        for client in (client for worker in workers for client in worker.clients):
            client.connection.seems_hung = client.retry.after_silence = None


class Liveness:
    def __init__(self, worker: ServerWorker, models: Sequence[ModelInfo], settings: Settings) -> None:
        self.worker, self.models, self.settings = worker, sorted(models, key=lambda model: model.size_gb), settings
        self._leniency = max(settings.benchmark_load_timeout / Settings().benchmark_load_timeout, 1)
        self._trusted: Request | None = None  # the one that was last broken off for nothing
        self._checking = False

    def seems_hung(self, request: Request, silent_s: float) -> bool:
        """Called from another thread, while a request waits. One without a prompt is a load."""
        if request == self._trusted:
            return False
        try:
            at_work = self._glance(request)
        except ServerError as error:
            return isinstance(error, TimedOut)
        return not at_work and silent_s > self._leniency * self._explained_s(request)

    def check(self, silence: Silent) -> None:
        """Raise ServerGone unless the server still does some work."""
        if self._checking:
            silence.final = True
            raise silence
        own = [model for model in self.models if answers_to(model, silence.request.model)]
        others = [model for model in self.models if model not in own and not self.worker.lacks_memory_for(model)]
        self._checking, self._trusted = True, None
        try:
            is_alive = any(self._answers(model, alone=not others) for model in others[:_CONTROLS] or own)
        finally:
            self._checking = False
        if (others or own) and not is_alive:
            gone = ServerGone(
                f"The instance at {self.worker.url} accepts connections but does not answer: it stayed silent with "
                "every model that was tried. Restart it and run again. If it is only very slow, raise "
                "benchmark_load_timeout and the other timeouts."
            )
            for client in self.worker.clients:
                client.retry.frozen = gone
            raise gone
        if silence.early:
            self._trusted, self._leniency = silence.request, 1.5 * self._leniency

    def _glance(self, request: Request) -> bool:
        """Whether Ollama shows a load under way. What is asked here needs no work, so a sound one answers at once."""
        if not self.worker.instance:
            return False
        client = self.worker.instance.client
        beside = Connection(client.url, client.connection.api_key)
        with beside.session:
            if request.prompt:
                options = {key: value for key, value in request.options.items() if key in ("num_ctx", "num_thread")}
                load = {"model": request.model, "options": options, "stream": False}
                beside.call("/api/generate", load, _GLANCE_TIMEOUT)
                return False
            listed = beside.call("/api/ps", timeout=_GLANCE_TIMEOUT).get("models")
        names = {normalize(str(entry.get("name"))) for entry in objects(listed)}
        return normalize(request.model) in names - client.seen_loaded  # before 0.30 it is listed from the start

    def _explained_s(self, request: Request) -> float:
        size_gb = next((model.size_gb for model in self.models if answers_to(model, request.model)), 0) or _UNKNOWN_GB
        may_load = not (request.prompt and self.worker.instance)
        held_back = request.options.get("num_predict", 0) if request.tools else 0
        return _QUIET_S + may_load * size_gb * _S_PER_GB + request.size * _S_PER_CHAR + held_back * _S_PER_TOKEN

    def _answers(self, model: ModelInfo, alone: bool) -> bool:
        """Even an error is an answer. The only model of an Ollama may be busy with other clients, so it only loads."""
        worker, instance = self.worker, self.worker.instance
        request = latency_request(model)
        request.options.update(worker.options)
        try:
            before = instance.runners() if instance else {}
            if worker.residency:
                worker.residency.forget()
                worker.residency.ensure_loaded(model, request.options)
                worker.residency.forget()
            if not (alone and instance):
                worker.server.generate(request, request_timeout(model, self.settings))
            if instance and not alone and before.keys().isdisjoint(model.runner_names):
                instance.client.unload(model.name)  # its memory was not planned for
        except ServerError as error:
            return not isinstance(error, Silent)
        return True
