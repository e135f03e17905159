"""The OpenAI-compatible chat API, as llama-server, vLLM, Ollama's /v1 and hosted services speak it."""

from __future__ import annotations

import itertools
import json
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from .._types.codec import Json
from .._types.reply import LENGTH, SETTLED, STOP, Reply, Request
from .http import Connection, ServerError, TimedOut, Unreachable
from .retry import Retry
from .server import IsSettled
from .transcript import Transcript, figure

_FIELDS = {
    "num_predict": "max_tokens",
    "temperature": "temperature",
    "top_p": "top_p",
    "top_k": "top_k",
    "seed": "seed",
}
# Fields that some servers refuse and that a reply can do without, in the order in which they are given up.
_DISPENSABLE = ("stream_options", "stream", "max_tokens", "seed")
_DONE: Json = {"choices": [{"message": {}}]}  # like a whole message, [DONE] ends a reply that gave no reason
_EVENT_STARTS = (b"data:", b"error:", b"event:", b"id:", b"retry:", b":")


class OpenAIClient:
    api = "openai"

    def __init__(self, url: str, api_key: str | None = None) -> None:
        self.connection = Connection(url, api_key)
        self.url = self.connection.url
        self.retry = Retry(self.url, self.ping)
        self.switchable: set[str] = set()  # models whose thinking reasoning_effort is known to turn off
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
        return [entry for entry in _objects(listing.get("data")) if isinstance(entry.get("id"), str)]

    def generate(self, request: Request, timeout: float, is_settled: IsSettled | None = None) -> Reply:
        """`total_s` is set only when the server gave timings; otherwise `generation_s` is by our clock."""
        while True:
            body = self._body(request)
            try:
                return self._complete(body, timeout, is_settled)
            except ServerError as error:
                if not (field := _refused_field(error, body)):
                    raise
                self._refused.setdefault(request.model, set()).add(field)

    def _body(self, request: Request) -> Json:
        system = [{"role": "system", "content": request.system}] if request.system else []
        body = {
            "model": request.model,
            "messages": [*system, {"role": "user", "content": request.prompt}],
            "stream": True,
            "stream_options": {"include_usage": True},
            **{_FIELDS[option]: value for option, value in request.options.items() if option in _FIELDS},
        }
        if isinstance(request.think, str):
            body["reasoning_effort"] = request.think
        elif not request.think and request.model in self.switchable:
            body["reasoning_effort"] = "none"
        refused = self._refused.get(request.model, set())
        if "max_tokens" in refused:
            body["max_completion_tokens"] = body["max_tokens"]
        return {field: value for field, value in body.items() if field not in refused}

    def _complete(self, body: Json, timeout: float, is_settled: IsSettled | None) -> Reply:
        transcript = Transcript(self.url)
        end = ""
        usage: Json = {}
        timings: Json = {}
        with closing(self.connection.lines("/chat/completions", body, timeout)) as lines:
            for message in self._messages(lines):
                usage, timings = _object(message, "usage") or usage, _object(message, "timings") or timings
                choice = next(iter(_objects(message.get("choices"))), {})
                text, thinking = _said(_object(choice, "delta") or _object(choice, "message"))
                if text or thinking:  # the opening chunk comes before the first token
                    transcript.add(text, thinking)
                end = _end(choice.get("finish_reason")) or end or (STOP if "message" in choice else "")
                if is_settled and not end and is_settled(transcript.text):
                    return transcript.reply(SETTLED)
        if not end:
            return transcript.unfinished()
        return _timed(transcript, end, usage, timings)

    def _messages(self, lines: Iterator[bytes]) -> Iterator[Json]:
        """The objects of a stream of server-sent events, or the one object of a server that does not stream."""
        first = next(lines, b":")
        if not first.startswith(_EVENT_STARTS):
            yield self.connection.parse(b"".join([first, *lines]))
            return
        event = b""
        for line in itertools.chain([first], lines):
            field, _, value = (part.strip() for part in line.partition(b":"))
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
    return next((each for each in _DISPENSABLE if each in body and signs.get(each, each) in str(error).lower()), None)


def _said(message: Json) -> tuple[str, str]:
    """The text and the reasoning in a message, or in a piece of one."""
    content = message.get("content")
    text = content if isinstance(content, str) else "".join(str(part.get("text", "")) for part in _objects(content))
    return text, str(message.get("reasoning_content") or message.get("reasoning") or "")


def _end(finish_reason: Any) -> str:
    if finish_reason in ("error", "abort", "content_filter"):
        raise ServerError(f"the server broke off the reply ({finish_reason})")
    return "" if not finish_reason else LENGTH if finish_reason == "length" else STOP


def _timed(transcript: Transcript, end: str, usage: Json, timings: Json) -> Reply:
    reply = transcript.reply(
        end,
        tokens=int(figure(usage, "completion_tokens") or figure(timings, "predicted_n")),
        prompt_tokens=int(figure(usage, "prompt_tokens") or figure(timings, "prompt_n")),
        prompt_s=figure(timings, "prompt_ms") / 1000,
        generation_s=figure(timings, "predicted_ms") / 1000,
    )
    if reply.generation_s:
        reply.total_s = reply.prompt_s + reply.generation_s
    else:  # a reply that came in one piece does not show when its first token was ready
        reply.generation_s = reply.wall_s - (reply.first_token_s if transcript.pieces > 1 else 0)
    return reply


def _object(message: Json, key: str) -> Json:
    return message[key] if isinstance(message.get(key), dict) else {}


def _objects(value: Any) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
