"""Telling a failing model from a failing instance, by asking other models there."""

from __future__ import annotations

from collections.abc import Sequence

from .._engine.model_run import ModelRun
from .._engine.probes import latency_request
from .._engine.workers import ServerWorker
from .._servers.http import ServerError
from .._servers.sizes import request_timeout
from .._types.settings import Settings

_CONTROL_MODELS = 4


def instance_was_at_fault(worker: ServerWorker, others: Sequence[ModelRun], settings: Settings) -> bool:
    """Whether a control model failed too. If all do, the instance is waited for, and ServerGone ends that."""
    able = (run for run in others if run.is_open_to(worker))
    controls = sorted(able, key=lambda run: (not run.answers, run.model.size_gb))[:_CONTROL_MODELS]
    failed: list[ServerError] = []

    def ask_one() -> None:
        for model in (run.offers[worker] for run in controls):
            try:
                worker.ask(model, latency_request(model), request_timeout(model, settings))
                return
            except ServerError as error:
                failed.append(error)
        if failed:
            raise failed[-1]

    worker.server.retry.wait_for(ask_one, "fails with every model")
    return bool(failed)
