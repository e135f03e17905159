"""The method that the collection replaces: every tag, one request at a time, seven prompts, full replies."""

import statistics
import time
from dataclasses import dataclass

from plugins.module_utils._engine.probes import SAMPLING
from plugins.module_utils._grading.form import FORM_TASKS, form_score
from plugins.module_utils._servers.ollama import OllamaClient
from plugins.module_utils._slots.timing import GREETING
from plugins.module_utils._types.reply import Options, Request
from plugins.module_utils._types.settings import Settings
from plugins.module_utils._types.task import CATEGORIES


@dataclass
class Baseline:
    seconds: float
    tokens: int
    quality: dict[tuple[str, str], float]  # by model and category


def run_baseline(url: str, num_thread: int | None) -> Baseline:
    """It is given the right thread count, or on a pinned instance it would take hours and flatter us."""
    client, settings = OllamaClient(url), Settings()
    options: Options = {**SAMPLING, "num_predict": settings.benchmark_num_predict}
    if num_thread:
        options["num_thread"] = num_thread
    names = [entry.name for entry in client.installed().values()]
    started = time.monotonic()
    replies = {
        (name, task.id): client.generate(Request(name, task.prompt, options), settings.benchmark_large_timeout)
        for name in names
        for task in (*FORM_TASKS, GREETING)
    }
    seconds = time.monotonic() - started
    for runner in client.resident():
        client.unload(runner.name)
    quality = {
        (name, category): statistics.fmean(
            form_score(task, replies[name, task.id].text) for task in FORM_TASKS if task.category == category
        )
        for name in names
        for category in CATEGORIES
    }
    return Baseline(seconds, sum(reply.tokens or 0 for reply in replies.values()), quality)
