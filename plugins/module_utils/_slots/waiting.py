"""Measuring the time to the first token after a long prompt."""

from __future__ import annotations

import random

from .._engine.model_run import ModelRun
from .._engine.probes import SAMPLING, uncached
from .._engine.runner import TaskRunner
from .._engine.store import fingerprint
from .._engine.workers import ServerWorker
from .._types.reply import Request
from .._types.settings import Need
from .._types.state import StoredWait

# Each is one token in every common vocabulary.
_WORDS = [
    "the",
    "and",
    "for",
    "are",
    "but",
    "not",
    "you",
    "all",
    "can",
    "had",
    "her",
    "was",
    "one",
    "our",
    "out",
    "day",
    "get",
    "has",
    "him",
    "his",
    "how",
    "man",
    "new",
    "now",
    "old",
    "see",
]
_FILL = 0.9  # of the prompt, so that it fits its context with the template around it
_TRIAL_SHARE, _LEAST_TRIAL = 8, 200
_HOPELESS = 1.25  # times max_wait_s; a longer prompt is read no faster
_SAME_PACE = 0.1


def recall_wait(run: ModelRun, need: Need, speed: float) -> float | None:
    """An earlier result, if the model is as fast as it was then."""
    stored = run.store.get(StoredWait, _key(run, need))
    return stored.seconds if stored and abs(speed / stored.tokens_per_sec - 1) <= _SAME_PACE else None


def measure_wait(runner: TaskRunner, worker: ServerWorker, run: ModelRun, need: Need, speed: float) -> float | None:
    """Seconds, or None after a failure. An eighth of the prompt comes first, and may show that the rest is too slow."""
    tokens, limit = need.prompt_tokens or 0, need.max_wait_s or 0
    for size in (tokens // _TRIAL_SHARE, tokens) if tokens // _TRIAL_SHARE >= _LEAST_TRIAL else (tokens,):
        prompt = uncached(" ".join(random.choices(_WORDS, k=int(size * _FILL))))
        reply = runner.send(worker, run, Request(run.model.name, prompt, {**SAMPLING, "num_predict": 1}))
        if reply is None:
            return None
        seconds = round(reply.reading_s * tokens / (reply.prompt_tokens or size), 2)
        if seconds > _HOPELESS * limit:
            break
    run.store.put(_key(run, need), StoredWait(seconds, speed))
    return seconds


def _key(run: ModelRun, need: Need) -> str:
    return fingerprint("wait", need.prompt_tokens, need.max_wait_s, run.options)
