"""One request's way through an instance, whichever API it came by: load, prompt, tokens, metrics."""

import itertools
import json
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager
from typing import Any

from .answers import Reply
from .client import ApiError, Client
from .faults import BAD_CALL, CRASH, Fault
from .host import Node
from .query import Done, Query, Stream, Token
from .runner import Runner
from .speech import spoken
from .texts import count_tokens

_TEMPLATE_START = "<|start|>system\n{system}<|end|>\n<|start|>user\n"
_TEMPLATE_END = "<|end|>\n<|start|>assistant\n"
_SHORTEST_SLEEP = 0.001  # real seconds; tokens that fall due within it are written together
_LOOP_LENGTH = 31
_NUMERIC_OPTIONS = (
    *("num_ctx", "num_batch", "num_thread", "num_gpu", "main_gpu", "num_predict", "num_keep", "seed"),
    *("temperature", "top_k", "top_p", "min_p", "repeat_penalty", "presence_penalty", "frequency_penalty"),
)


class Generation:
    """Iterate `run()` for batches of tokens and then `Done`, which a fault may withhold."""

    def __init__(self, node: Node, client: Client, query: Query) -> None:
        self._node, self._client, self._query = node, client, query
        self._fleet, self._model = node.host.fleet, query.model
        num_ctx = node.settings.default_context(self._fleet.num_ctx)
        self._options = _checked({"num_ctx": num_ctx, **query.model.parameters, **query.options})
        self._options["shift"] = False if self._fleet.runs_llama_server and not query.shift else None
        self._load_fails = False
        self._thinking_tokens = 0
        self._noise = 1 + self._fleet.jitter * node.noise.uniform(-1, 1)
        self._eval_seconds = 0.0

    def run(self) -> Stream:
        query, scheduler = self._query, self._node.scheduler
        self._node.wait_while_frozen(self._client, generating=True)
        fault = None
        if not query.prompt or scheduler.needs_load(self._model, self._options):
            fault = self._node.fault("load", self._model, query.prompt)
            self._load_fails = bool(fault and fault.kind == "load_fails")
        if query.prompt:
            if query.tools and not fault:
                fault = self._node.fault("tools", self._model, query.prompt)
            yield from self._generate(fault or self._node.fault("generate", self._model, query.prompt))
            return
        if fault:
            fault.refuse(self._model.name)
            fault.hold(self._client)
            if (yield from self._break_off(fault)):
                return
        with self._runner():
            pass
        yield Done("load")

    def _runner(self) -> AbstractContextManager[tuple[Runner, float]]:
        keep_alive = self._query.keep_alive
        return self._node.scheduler.runner(self._model, self._options, keep_alive, self._client, self._load_fails)

    def _generate(self, fault: Fault | None) -> Stream:
        query, node = self._query, self._node
        with node.logged("generate", self._model.name, prompt=query.prompt, options=query.options) as self._event:
            self._event.system, self._event.tools = query.system, [tool.name for tool in query.tools]
            if fault:
                self._event.fault = fault.kind
                fault.refuse(self._model.name)
            reply = node.host.answers.reply(query, self._options.get("seed"))
            self._event.task = reply.task
            with self._runner() as (runner, load):
                waited = fault.hold(self._client) if fault and fault.kind == "busy" else 0
                with runner.turns.take(self._client) as queued, node.generating():
                    prompt_count, prompt_seconds = self._read_prompt(runner)
                    done = yield from self._speak(runner, reply, prompt_count, fault)
            if not done:
                self._event.finish("failed")
                return
            seconds = {"load": load, "prompt_eval": prompt_seconds, "eval": self._eval_seconds}
            seconds["total"] = sum(seconds.values()) + waited + queued
            metrics = {f"{name}_duration": round(value * 1e9) for name, value in seconds.items()}
            metrics.update(prompt_eval_count=prompt_count, eval_count=self._event.tokens + (done == "stop"))
            self._event.finish(done)
        hidden = fault and fault.kind == "missing_metrics"
        shown = {name: value for name, value in metrics.items() if value and not hidden}
        yield Done(done, shown, reply.calls if done == "stop" else (), self._thinking_tokens)

    def _read_prompt(self, runner: Runner) -> tuple[int, float]:
        """Spend the time up to the first token, on the part of the prompt that is not cached."""
        query, newer = self._query, self._fleet.runs_llama_server
        tools = "".join(json.dumps(vars(tool)) for tool in query.tools)
        start = _TEMPLATE_START.format(system=(query.system or self._model.system) + tools)
        text = start + query.context + query.prompt + query.later + _TEMPLATE_END
        count = count_tokens(text)
        if count > runner.context_length:
            if not query.truncate:
                raise ApiError(400, _oversize(count, runner.context_length, newer))
            count = runner.context_length // (2 if newer else 1)
        room = self._node.settings.cache_ram_mib * 2**20 if newer else 0
        cached = runner.cache.read(text, self._model.cache_bytes(count) if room else 0, room)
        if room and self._node.scheduler.out_of_memory():
            runner.dead = True
            raise ApiError(500, CRASH)
        seconds = self._model.prompt_time(min(count_tokens(text[cached:]), count)) / self._pace()
        self._client.spend(seconds, attentive=False)
        runner.turns.worked += seconds
        return count, seconds

    def _speak(
        self, runner: Runner, reply: Reply, prompt_count: int, fault: Fault | None
    ) -> Generator[list[Token], None, str | None]:
        """Send the reply, and return why it ended, or nothing when it broke off."""
        whole = spoken(self._query, reply, self._fleet.lengths(self._model).thinking)
        limit = self._limit(runner, prompt_count)
        tokens = whole[:limit]
        self._thinking_tokens = sum(kind == "thinking" for kind, _ in tokens)
        if fault and fault.kind not in ("busy", "missing_metrics"):
            # The last token is held back, so that even a short reply goes wrong before its end.
            early = min(fault.tokens, len(tokens) - 1)
            yield from self._send(runner, tokens[:early])
            self._eval_seconds += fault.hold(self._client)
            if (yield from self._break_off(fault)):
                return None
            tokens = tokens[early:]
        yield from self._send(runner, tokens)
        if reply.right is not None:
            self._event.right = reply.right and len(whole) < limit
        if len(whole) >= limit:
            return "length"
        self._work(runner, 1)  # the end-of-text token
        return "stop"

    def _send(self, runner: Runner, tokens: list[Token]) -> Iterator[list[Token]]:
        sent = 0
        while sent < len(tokens):
            size = 1
            if self._event.tokens:  # the first token's time is the prompt's
                real_seconds = self._fleet.time_scale / self._speed()
                size = max(int(_SHORTEST_SLEEP / real_seconds), 1) if real_seconds else len(tokens)
                self._work(runner, min(size, len(tokens) - sent))
            batch = tokens[sent : sent + size]
            sent += len(batch)
            self._event.tokens += len(batch)
            if shown := [token for token in batch if token[0] != "held"]:
                yield shown

    def _break_off(self, fault: Fault) -> Generator[list[Token], None, bool]:
        """Play a fault that spoils a stream, and return whether the stream is over."""
        if fault.kind in ("error_line", "bad_call"):
            if fault.tokens:
                yield []  # commits the status line
            raise ApiError(500, BAD_CALL if fault.kind == "bad_call" else CRASH)
        if fault.kind == "loop":
            yield self._counted([("text", " again")] * _LOOP_LENGTH)
        if fault.kind == "trickle":
            for word in itertools.cycle((" and", " so", " on")):
                yield self._counted([("text", word)])
                fault.drip(self._client)
        return fault.kind in ("loop", "no_done")

    def _counted(self, tokens: list[Token]) -> list[Token]:
        if self._query.prompt:
            self._event.tokens += len(tokens)
        return tokens

    def _work(self, runner: Runner, tokens: int) -> None:
        self._node.wait_while_frozen(self._client, generating=True)
        if runner.dead:
            raise ApiError(500, CRASH)
        seconds = tokens / self._speed()
        self._client.spend(seconds)
        self._eval_seconds += seconds
        runner.turns.worked += seconds

    def _limit(self, runner: Runner, prompt_count: int) -> int:
        asked = int(self._options.get("num_predict", -1))
        room = 10 * runner.context_length if self._query.shift else max(runner.context_length - prompt_count, 1)
        return min(asked, room) if asked > 0 else room

    def _speed(self) -> float:
        return self._model.tokens_per_sec * self._pace()

    def _pace(self) -> float:
        return self._node.pace(self._options.get("num_thread")) * self._noise


def _oversize(tokens: int, context: int, from_llama_server: bool) -> str:
    if not from_llama_server:
        return "the input length exceeds the context length"
    message = f"request ({tokens} tokens) exceeds the available context size ({context} tokens), try increasing it"
    error = {"code": 400, "message": message, "type": "exceed_context_size_error"}
    return json.dumps({"error": {**error, "n_prompt_tokens": tokens, "n_ctx": context}}, separators=(",", ":"))


def _checked(options: dict[str, Any]) -> dict[str, Any]:
    given = {key: value for key, value in options.items() if value is not None}
    for key in _NUMERIC_OPTIONS:
        if type(given.get(key, 0)) not in (int, float):
            raise ApiError(500, f'option "{key}" must be of type {"integer" if key.startswith("num") else "number"}')
    return {**given, "num_ctx": max(int(given.get("num_ctx", 0)), 4)}
