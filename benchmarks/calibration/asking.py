"""Asking a model its tasks, through Ollama or in batches through llama.cpp's server."""

import contextlib
import itertools
import re
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import cast

from plugins.module_utils._engine.probes import SAMPLING
from plugins.module_utils._servers.http import Connection, ServerError
from plugins.module_utils._servers.ollama import OllamaClient
from plugins.module_utils._types.reply import LENGTH, STOP, Options, Request
from plugins.module_utils._types.task import Task

from .replies import RawReply, context_of

TOKEN_CAP = 300  # above every task's own limit, so that what a limit costs can be seen

_SLOTS = 16
_TIMEOUT = 3600
_PENALTY = {"repeat_penalty": 1.1, "repeat_last_n": 64}  # the defaults of Ollama 0.24
_PLACEHOLDER = "PROMPT-GOES-HERE"


def ask_ollama(client: OllamaClient, model: str, tasks: Sequence[Task], threads: int) -> Iterator[RawReply]:
    options = cast(Options, {**SAMPLING, **_PENALTY, "num_predict": TOKEN_CAP, "num_thread": threads})
    for task in tasks:
        lengths: list[int] = []

        def note_length(text: str, lengths: list[int] = lengths) -> bool:
            lengths.append(len(text))
            return False

        request = Request(model, task.prompt, options, task.system, tools=task.tools, tool_results=task.tool_results)
        reply = client.generate(request, _TIMEOUT, note_length)
        counts = reply.tokens or 0, reply.prompt_tokens or 0
        yield RawReply(
            model, task.id, task.prompt, reply.text, reply.end, *counts, lengths, reply.tool_calls, context_of(task)
        )
    client.unload(model)


def ask_llama_server(
    client: OllamaClient, model: str, tasks: Sequence[Task], threads: int, program: str
) -> Iterator[RawReply]:
    """Run Ollama's own weights file, with the prompt as Ollama renders it. Tasks must have no tools or system text."""
    shown = client.show(model)
    weights = re.findall(r"^FROM (.+)", shown.modelfile, re.MULTILINE)[0]
    stops = re.findall(r'^stop +"(.+)"', shown.parameters, re.MULTILINE)
    body = {"model": model, "prompt": _PLACEHOLDER, "think": False, "keep_alive": 0, "_debug_render_only": True}
    template = client.connection.call("/api/generate", body, _TIMEOUT)["_debug_info"]["rendered_template"]
    with _llama_server(program, weights, threads) as url, ThreadPoolExecutor(_SLOTS) as pool:
        asked = [pool.submit(_complete, url, model, task, template, stops) for task in tasks]
        yield from (each.result() for each in as_completed(asked))


def _complete(url: str, model: str, task: Task, template: str, stops: list[str]) -> RawReply:
    body = {**SAMPLING, **_PENALTY, "n_predict": TOKEN_CAP, "stop": stops, "preserved_tokens": stops, "stream": True}
    connection = Connection(url)
    lines = connection.lines("/completion", {**body, "prompt": template.replace(_PLACEHOLDER, task.prompt)}, _TIMEOUT)
    *chunks, last = (connection.parse(line.removeprefix(b"data:")) for line in lines)
    pieces = [chunk["content"] for chunk in chunks]
    end = LENGTH if last["stop_type"] == "limit" else STOP
    counts = last["tokens_predicted"], last["tokens_evaluated"]
    lengths = list(itertools.accumulate(map(len, pieces)))
    return RawReply(model, task.id, task.prompt, "".join(pieces), end, counts[0], counts[1], lengths)


@contextlib.contextmanager
def _llama_server(program: str, weights: str, threads: int) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = f"--port {port} --threads {threads} --parallel {_SLOTS} --kv-unified --ctx-size 8192 --cache-ram 0"
    connection = Connection(f"http://127.0.0.1:{port}")
    with subprocess.Popen([program, "--model", weights, *settings.split(), "--log-verbosity", "1"]) as server:
        try:
            while not _is_ready(connection):
                if server.poll() is not None:
                    raise ServerError(f"{program} ended before it had loaded {weights}")
                time.sleep(0.5)
            yield connection.url
        finally:
            server.terminate()


def _is_ready(connection: Connection) -> bool:
    with contextlib.suppress(ServerError):
        return bool(connection.call("/health"))
    return False
