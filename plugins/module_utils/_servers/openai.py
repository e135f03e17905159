"""The OpenAI-compatible chat API, as llama-server, vLLM, Ollama's /v1 and hosted services speak it."""

from __future__ import annotations

import itertools
import json
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any

from .._text import excerpt
from .._types.codec import Json
from .._types.reply import BAD_CALL, LENGTH, SETTLED, STOP, Reply, Request
from .chat import conversation, objects, part
from .http import Connection, ServerError, TimedOut, Unreachable
from .ollama import OllamaClient
from .pace import clocked_speed
from .refusals import TooLong, is_bad_call, raise_if_refusal
from .retry import Retry
from .server import IsSettled
from .transcript import NO_REPLY, Transcript, count, figure

_FIELDS = {
    "num_predict": "max_tokens",
    "temperature": "temperature",
    "top_p": "top_p",
    "top_k": "top_k",
    "seed": "seed",
}
_SAMPLING = ("top_k", "top_p", "temperature", "seed")
# Fields that some servers refuse and that a reply can do without, in the order in which they are given up.
_DISPENSABLE = ("stream_options", "stream", "max_tokens", *_SAMPLING)
_FITS_ANY_CONTEXT = 2000  # characters
_DONE: Json = {}  # [DONE], which ends a reply that gave no reason
_EVENT_STARTS = (b"data:", b"error:", b"event:", b"id:", b"retry:", b":")


class OpenAIClient:
    api = "openai"

    def __init__(self, url: str, api_key: str | None = None) -> None:
        self.connection = Connection(url, api_key)
        self.url = self.connection.url
        self.retry = Retry(self.url, self.ping)
        self.switchable: set[str] = set()  # models whose thinking reasoning_effort is known to turn off
        self.ollama: OllamaClient | None = None  # the one that is known to be behind this API
        self.simulated = False
        self._refused: dict[str, set[str]] = {}  # fields, by model

    def ping(self) -> None:
        try:
            self.models(timeout=5)
        except ServerError as error:  # a server without /models is up all the same
            if isinstance(error, (Unreachable, TimedOut)) or error.status in (502, 503, 504):
                raise

    def models(self, timeout: float = 30) -> list[Json]:
        """The entries of /models, each with an `id`."""
        content = b"".join(self.connection.lines("/models", None, timeout)).strip()
        listing = self.connection.parse(b'{"data": %s}' % content if content.startswith(b"[") else content)
        self.simulated = bool(listing.get("simulated"))
        return [entry for entry in objects(listing.get("data")) if isinstance(entry.get("id"), str)]

    def generate(self, request: Request, timeout: float, is_settled: IsSettled | None = None) -> Reply:
        """`total_s` is set only when the server gave timings; otherwise any `generation_s` is by our clock."""
        while True:
            body, transcript = self._body(request), Transcript(self.url)
            try:
                reply = self._complete(transcript, request, body, timeout, is_settled)
            except ServerError as error:
                raise_if_refusal(error, request)
                if is_bad_call(error, request):
                    return transcript.reply(BAD_CALL)
                if not (field := _refused_field(error, body)):
                    raise
                self._refused.setdefault(request.model, set()).add(field)
            else:
                self._refuse_if_cut(request, timeout)
                return reply

    def warnings(self) -> list[str]:
        """What was asked otherwise than the settings say."""
        return [
            f"{excerpt(model)} at {self.url} refuses {' and '.join(fields)}, so it answered with the server's own "
            "sampling, and another run may give other replies."
            for model, refused in self._refused.items()
            if (fields := [field for field in _SAMPLING if field in refused])
        ]

    def _refuse_if_cut(self, request: Request, timeout: float) -> None:
        """Ollama's /v1 cuts a long prompt in silence. Its own API refuses it, or else finds it in the cache."""
        if self.ollama and request.size > _FITS_ANY_CONTEXT:
            check = replace(request, options={"num_predict": 1}, think=False, may_reason=True)
            try:
                self.ollama.generate(check, timeout)
            except TooLong:
                raise
            except ServerError:
                pass  # no reason to lose the reply

    def _body(self, request: Request) -> Json:
        body = {
            "model": request.model,
            **conversation(request, openai=True),
            **{_FIELDS[option]: value for option, value in request.options.items() if option in _FIELDS},
        }
        if (
            not request.tools
        ):  # in a stream, Ollama loses the error of a malformed call, which then looks like an outage
            body.update(stream=True, stream_options={"include_usage": True})
        if isinstance(request.think, str):
            body["reasoning_effort"] = request.think
        elif not request.think and request.model in self.switchable:
            body["reasoning_effort"] = "none"
        refused = self._refused.get(request.model, set())
        if "max_tokens" in refused:
            body["max_completion_tokens"] = body["max_tokens"]
        return {field: value for field, value in body.items() if field not in refused}

    def _complete(
        self, transcript: Transcript, request: Request, body: Json, timeout: float, is_settled: IsSettled | None
    ) -> Reply:
        end, has_text = "", False
        usage: Json = {}
        timings: Json = {}
        with closing(self.connection.lines("/chat/completions", body, timeout, work=request)) as lines:
            for message in self._messages(lines):
                if message is _DONE:
                    end = end or (STOP if transcript.pieces or transcript.calls else "")
                    continue
                usage, timings = part(message, "usage") or usage, part(message, "timings") or timings
                choice = next(iter(objects(message.get("choices"))), {})
                said = part(choice, "delta") or part(choice, "message")
                has_text |= isinstance(said.get("content"), str)
                if any(piece := _text_and_reasoning(said)):  # the opening chunk comes before the first token
                    transcript.add(*piece)
                transcript.calls.add(said)
                end = _end(choice.get("finish_reason")) or end or (STOP if "message" in choice else "")
                if is_settled and not end and is_settled(transcript.text):
                    return transcript.reply(SETTLED)
        if not end:
            return transcript.unfinished()
        reply = _timed(transcript, end, usage, timings)
        reply.thinking_hidden |= end == LENGTH and not (transcript.pieces or request.tools)
        # llama-server's empty reply has no text either, but it counts the token that ends it.
        if not (has_text or transcript.pieces or transcript.calls or end == LENGTH or reply.tokens == 1):
            raise ServerError(NO_REPLY)
        return reply

    def _messages(self, lines: Iterator[bytes]) -> Iterator[Json]:
        """The objects of a stream of server-sent events, or the one object of a server that does not stream."""
        first = next(lines, b":")
        if not first.startswith(_EVENT_STARTS):
            yield self.connection.parse(b"".join([first, *lines]))
            return
        event = b""
        for line in itertools.chain([first], lines):
            field, __, value = (part.strip() for part in line.partition(b":"))
            if field == b"event":
                event = value
            elif field == b"error" or (field == b"data" and event == b"error"):
                self.connection.parse(value)  # raises with the server's words, when they are in the usual place
                self.connection.parse(json.dumps({"error": value.decode(errors="replace")}).encode())
            elif field == b"data" and value:
                yield _DONE if value == b"[DONE]" else self.connection.parse(value)


def _refused_field(error: ServerError, body: Json) -> str | None:
    """The field to give up after a refusal that names it. A complaint about streaming costs its options first."""
    if error.status not in (400, 422):
        return None
    signs = {"stream_options": "stream", "max_tokens": "max_completion_tokens"}
    named = (each for each in _DISPENSABLE if re.search(rf"\b{signs.get(each, each)}", str(error), re.IGNORECASE))
    return next((each for each in named if each in body), None)


def _text_and_reasoning(message: Json) -> tuple[str, str]:
    """Of a message, or of a piece of one. Its content is a text, or a list of parts that are of either kind."""
    content = message.get("content")
    thoughts = [each for each in objects(content) if each.get("type") in ("thinking", "reasoning")]
    text = [each for each in objects(content) if each not in thoughts] if isinstance(content, list) else content
    reasoning = message.get("reasoning_content") or message.get("reasoning") or thoughts
    return _words(text or message.get("refusal")), _words(reasoning)


def _words(value: object) -> str:
    if isinstance(value, list):
        return "".join(_words(each.get("text") or each.get(str(each.get("type")))) for each in objects(value))
    return value if isinstance(value, str) else ""


def _end(finish_reason: Any) -> str:
    if finish_reason in ("error", "abort", "content_filter"):
        raise ServerError(f"the server broke off the reply ({finish_reason})")
    return "" if not finish_reason else LENGTH if finish_reason == "length" else STOP


def _timed(transcript: Transcript, end: str, usage: Json, timings: Json) -> Reply:
    tokens, prompt_tokens = count(usage, "completion_tokens"), count(usage, "prompt_tokens")
    details = part(usage, "completion_tokens_details")
    reasoning = None if details.get("reasoning_tokens") is None else count(details, "reasoning_tokens") or 0
    if tokens and reasoning and count(usage, "total_tokens") == (prompt_tokens or 0) + tokens + reasoning:
        tokens += reasoning  # this server counts them beside the others
    reply = transcript.reply(
        end,
        tokens=count(timings, "predicted_n") or tokens,
        prompt_tokens=prompt_tokens or count(timings, "prompt_n"),
        prompt_s=figure(timings, "prompt_ms") / 1000,
        generation_s=figure(timings, "predicted_ms") / 1000,
        thinking_hidden=bool(reasoning and not transcript.thinking),
    )
    if reply.generation_s:
        reply.total_s = reply.prompt_s + reply.generation_s
    elif tokens and not transcript.calls and (speed := clocked_speed(transcript.pieces, tokens, reasoning)):
        reply.generation_s = (tokens - 1) / speed
    return reply
