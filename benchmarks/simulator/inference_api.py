"""Ollama's /api/generate and /api/chat, and loading by /api/embed."""

import math
import re
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from flask import Blueprint, Response, jsonify
from pydantic import AfterValidator, BaseModel, StrictBool, StrictFloat

from plugins.module_utils._types.task import ToolCall

from . import web
from .client import ApiError
from .generation import Generation
from .messages import Message, Wrapped, call_id, conversation, offered
from .query import Done, Query, Stream, gather, joined

routes = Blueprint("inference", __name__)

_UNITS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}
_SPAN = rf"(\d+\.?\d*|\.\d+)({'|'.join(_UNITS)})"

Calls = tuple[ToolCall, ...]
Wording = Callable[[str, str, Calls], dict[str, Any]]  # a chunk's fields, from its text, thinking and calls


def _seconds(keep_alive: float | str) -> float:
    """A number of seconds or a Go duration. Any negative one means for ever."""
    if isinstance(keep_alive, str):
        if not re.fullmatch(rf"[-+]?(0|({_SPAN})+)", keep_alive):
            raise ValueError(f'time: missing unit in duration "{keep_alive}"')
        span = sum(float(number) * _UNITS[unit] for number, unit in re.findall(_SPAN, keep_alive))
        keep_alive = -span if keep_alive.startswith("-") else span
    return math.inf if keep_alive < 0 else keep_alive


class _Request(BaseModel):
    model: str = ""
    prompt: str = ""
    system: str = ""
    messages: list[Message] = []
    tools: list[Wrapped] = []
    options: dict[str, Any] = {}
    keep_alive: Annotated[StrictFloat | str, AfterValidator(_seconds)] | None = None
    think: StrictBool | Literal["low", "medium", "high", "max"] | None = None
    stream: StrictBool = True
    truncate: StrictBool = True
    shift: StrictBool = True


@routes.post("/api/generate")
def generate() -> Response:
    asked = web.body(_Request)

    def wording(text: str, thinking: str, _: Calls) -> dict[str, Any]:
        return {"response": text, **_thinking(thinking)}

    return _answer(asked, "generate", {"prompt": asked.prompt, "system": asked.system}, wording)


@routes.post("/api/chat")
def chat() -> Response:
    asked = web.body(_Request)

    def wording(text: str, thinking: str, calls: Calls) -> dict[str, Any]:
        made = [{"id": call_id(), "function": {"index": index, **vars(call)}} for index, call in enumerate(calls)]
        more = {**_thinking(thinking), **({"tool_calls": made} if made else {})}
        return {"message": {"role": "assistant", "content": text, **more}}

    if not asked.model:
        raise ApiError(400, "model is required")
    return _answer(asked, "chat", conversation(asked.messages, dict), wording)


@routes.post("/api/embed")
def embed() -> Response:
    """Loads the model, as a request without input does. It computes no embedding."""
    asked, node = web.body(_Request), web.node()
    query = Query(node.installed(asked.model), "", **asked.model_dump(include={"options", "keep_alive"}))
    gather(Generation(node, web.client(), query).run())
    return jsonify(model=asked.model, embeddings=[])


def _answer(asked: _Request, verb: str, texts: dict[str, Any], wording: Wording) -> Response:
    node = web.node()

    def chunk(text: str = "", thinking: str = "", done: Done | None = None, calls: Calls = ()) -> dict[str, Any]:
        ending = {"done": True, "done_reason": done.reason, **done.metrics} if done else {"done": False}
        now = datetime.now(UTC).isoformat().replace("+00:00", "Z")
        return {
            "model": asked.model,
            "created_at": now,
            **wording(text, thinking, done.calls if done else calls),
            **ending,
        }

    def lines(stream: Stream) -> Generator[str]:
        with closing(stream):
            for piece in stream:
                if not isinstance(piece, Done):
                    yield "".join(web.line(chunk(*joined([token]))) for token in piece)
                elif piece.calls and not node.host.fleet.runs_llama_server:
                    yield web.line(chunk(calls=piece.calls)) + web.line(chunk(done=replace(piece, calls=())))
                else:
                    yield web.line(chunk(done=piece))

    if not texts["prompt"] and asked.keep_alive == 0:
        node.scheduler.unload(node.installed(asked.model))
        return jsonify(chunk(done=Done("unload")))
    model = node.runnable(asked.model, verb)
    if asked.think and "thinking" not in model.abilities():
        raise ApiError(400, f'"{asked.model}" does not support thinking')
    query = Query(
        model,
        **texts,
        chat=verb == "chat",
        tools=offered(asked.tools, model) if verb == "chat" else [],
        **asked.model_dump(include={"options", "keep_alive", "think", "truncate", "shift"}, warnings=False),
    )
    stream = Generation(node, web.client(), query).run()
    # A load is answered in one line either way, and sending it as a stream lets faults spoil it.
    return web.streamed(lines(stream)) if asked.stream or not query.prompt else jsonify(chunk(*gather(stream)))


def _thinking(thinking: str) -> dict[str, str]:
    return {"thinking": thinking} if thinking else {}
