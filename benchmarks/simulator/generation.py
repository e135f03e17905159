"""One request's way through an instance, whichever API it came by: load, prompt, tokens, metrics."""

from __future__ import annotations

import itertools
import random
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from typing import Any

from rapidfuzz.distance import Prefix

from .answers import Reply
from .client import ApiError, Client
from .faults import CRASH, Fault
from .host import Node
from .model import Model
from .runners import Runner
from .texts import count_tokens, filler, tokenize

_TEMPLATE_START = "<|start|>system\n{system}<|end|>\n<|start|>user\n"
_TEMPLATE_END = "<|end|>\n<|start|>assistant\n"
_SHORTEST_SLEEP = 0.001  # real seconds; tokens that fall due within it are written together
_LOOP_LENGTH = 31
_NUMERIC_OPTIONS = (
    *("num_ctx", "num_batch", "num_thread", "num_gpu", "main_gpu", "num_predict", "num_keep", "seed"),
    *("temperature", "top_k", "top_p", "min_p", "repeat_penalty", "presence_penalty", "frequency_penalty"),
)

Token = tuple[bool, str]  # whether it is thinking, and its text


@dataclass
class Query:
    """What a client asked for. Without a prompt it only loads the model."""

    model: Model
    prompt: str
    context: str = ""  # earlier messages
    system: str = ""
    options: dict[str, Any] = field(default_factory=dict)
    keep_alive: float | None = None
    think: bool | str | None = None
    truncate: bool = True
    shift: bool = True


@dataclass
class Done:
    """The end of a reply, with Ollama's counts and its durations in simulated nanoseconds."""

    reason: str
    metrics: dict[str, int] = field(default_factory=dict)


Stream = Generator[list[Token] | Done, None, None]


class Generation:
    """Iterate `run()` for batches of tokens and then `Done`, which a fault may withhold."""

    def __init__(self, node: Node, client: Client, query: Query) -> None:
        self._node, self._client, self._query = node, client, query
        self._fleet, self._model = node.host.fleet, query.model
        self._options = _checked({"num_ctx": self._fleet.num_ctx, **query.model.parameters, **query.options})
        self._noise = 1 + self._fleet.jitter * node.noise.uniform(-1, 1)
        self._eval_seconds = 0.0

    def run(self) -> Stream:
        query, scheduler = self._query, self._node.scheduler
        fault = None
        if not query.prompt or scheduler.needs_load(self._model, self._options):
            fault = self._node.fault("load", self._model, query.prompt)
        if query.prompt:
            yield from self._generate(fault or self._node.fault("generate", self._model, query.prompt))
            return
        if fault:
            fault.refuse(self._model.name)
            fault.hold(self._client)
            if (yield from self._break_off(fault)):
                return
        with scheduler.runner(self._model, self._options, query.keep_alive, self._client):
            pass
        yield Done("load")

    def _generate(self, fault: Fault | None) -> Stream:
        query, node = self._query, self._node
        with node.logged("generate", self._model.name, prompt=query.prompt, options=query.options) as self._event:
            if fault:
                self._event.fault = fault.kind
                fault.refuse(self._model.name)
            reply = node.host.answers.reply(self._model, query.prompt, self._options.get("seed"))
            self._event.task = reply.task
            with node.scheduler.runner(self._model, self._options, query.keep_alive, self._client) as (runner, load):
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
        yield Done(done, {name: value for name, value in metrics.items() if value and not hidden})

    def _read_prompt(self, runner: Runner) -> tuple[int, float]:
        """Spend the time up to the first token, on the part of the prompt that the last one did not share."""
        query = self._query
        start = _TEMPLATE_START.format(system=query.system or self._model.system)
        text = start + query.context + query.prompt + _TEMPLATE_END
        if count_tokens(text) > runner.context_length and not query.truncate:
            raise ApiError(400, "the input length exceeds the context length")
        count = min(count_tokens(text), runner.context_length)
        cached = Prefix.similarity(text, runner.cached_prompt)
        seconds = self._model.prompt_time(min(count_tokens(text[cached:]), count)) / self._pace()
        runner.cached_prompt = text
        self._client.spend(seconds, attentive=False)
        runner.turns.worked += seconds
        return count, seconds

    def _speak(
        self, runner: Runner, reply: Reply, prompt_count: int, fault: Fault | None
    ) -> Generator[list[Token], None, str | None]:
        """Send the reply, and return why it ended, or nothing when it broke off."""
        whole = self._thoughts() + [(False, piece) for piece in tokenize(reply.text)]
        limit = self._limit(runner, prompt_count)
        tokens = whole[:limit]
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
            yield batch

    def _break_off(self, fault: Fault) -> Generator[list[Token], None, bool]:
        """Play a fault that spoils a stream, and return whether the stream is over."""
        if fault.kind == "error_line":
            if fault.tokens:
                yield []  # commits the status line
            raise ApiError(500, CRASH)
        if fault.kind == "loop":
            yield self._counted([(False, " again")] * _LOOP_LENGTH)
        if fault.kind == "trickle":
            for word in itertools.cycle((" and", " so", " on")):
                yield self._counted([(False, word)])
                fault.drip(self._client)
        return fault.kind in ("loop", "no_done")

    def _counted(self, tokens: list[Token]) -> list[Token]:
        if self._query.prompt:
            self._event.tokens += len(tokens)
        return tokens

    def _work(self, runner: Runner, tokens: int) -> None:
        seconds = tokens / self._speed()
        self._client.spend(seconds)
        self._eval_seconds += seconds
        runner.turns.worked += seconds

    def _thoughts(self) -> list[Token]:
        think = self._query.think
        if "thinking" not in self._model.abilities() or (think is False and not self._model.always_thinks):
            return []
        length = self._fleet.reply_tokens.thinking // (4 if think == "low" else 1)
        return [(True, piece) for piece in tokenize(filler(length, random.Random(self._query.prompt)))]

    def _limit(self, runner: Runner, prompt_count: int) -> int:
        asked = int(self._options.get("num_predict", -1))
        room = 10 * runner.context_length if self._query.shift else max(runner.context_length - prompt_count, 1)
        return min(asked, room) if asked > 0 else room

    def _speed(self) -> float:
        return self._model.tokens_per_sec * self._pace()

    def _pace(self) -> float:
        return self._node.pace(self._options.get("num_thread")) * self._noise


def _checked(options: dict[str, Any]) -> dict[str, Any]:
    given = {key: value for key, value in options.items() if value is not None}
    for key in _NUMERIC_OPTIONS:
        if type(given.get(key, 0)) not in (int, float):
            raise ApiError(500, f'option "{key}" must be of type {"integer" if key.startswith("num") else "number"}')
    return {**given, "num_ctx": max(int(given.get("num_ctx", 0)), 4)}
