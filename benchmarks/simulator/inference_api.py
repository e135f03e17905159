"""Ollama's /api/generate and /api/chat, and loading by /api/embed."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Generator
from contextlib import closing
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from flask import Blueprint, Response, jsonify
from pydantic import AfterValidator, BaseModel, StrictBool, StrictFloat

from . import web
from .client import ApiError
from .generation import Done, Generation, Query, Stream, Token

routes = Blueprint("inference", __name__)

_UNITS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}
_SPAN = rf"(\d+\.?\d*|\.\d+)({'|'.join(_UNITS)})"

Wording = Callable[[str, str], dict[str, Any]]  # a chunk's fields, from its text and its thinking


def _seconds(keep_alive: float | str) -> float:
    """A number of seconds or a Go duration. Any negative one means for ever."""
    if isinstance(keep_alive, str):
        if not re.fullmatch(rf"[-+]?(0|({_SPAN})+)", keep_alive):
            raise ValueError(f'time: missing unit in duration "{keep_alive}"')
        span = sum(float(number) * _UNITS[unit] for number, unit in re.findall(_SPAN, keep_alive))
        keep_alive = -span if keep_alive.startswith("-") else span
    return math.inf if keep_alive < 0 else keep_alive


class Message(BaseModel):
    role: str
    content: str | list[dict[str, Any]] | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n".join(str(part.get("text", "")) for part in self.content)
        return self.content or ""


class _Request(BaseModel):
    model: str = ""
    prompt: str = ""
    system: str = ""
    messages: list[Message] = []
    options: dict[str, Any] = {}
    keep_alive: Annotated[StrictFloat | str, AfterValidator(_seconds)] | None = None
    think: StrictBool | Literal["low", "medium", "high"] | None = None
    stream: StrictBool = True
    truncate: StrictBool = True
    shift: StrictBool = True


def conversation(messages: list[Message]) -> dict[str, Any]:
    """The prompt, context and system text of a query. The question is the last message of the user."""
    turns = [message for message in messages if message.role != "system"]
    asked = next((message for message in reversed(turns) if message.role == "user"), None)
    return {
        "prompt": (asked and asked.text) or ("\n" if messages else ""),
        "context": "".join(f"{message.text}\n" for message in turns if message is not asked),
        "system": "\n".join(message.text for message in messages if message.role == "system"),
    }


def gather(stream: Stream) -> tuple[str, str, Done | None]:
    """A whole reply's text, thinking and end."""
    tokens: list[Token] = []
    done = None
    for piece in stream:
        if isinstance(piece, Done):
            done = piece
        else:
            tokens += piece
    text, thinking = ("".join(text for thought, text in tokens if thought is kind) for kind in (False, True))
    return text, thinking, done


@routes.post("/api/generate")
def generate() -> Response:
    asked = web.body(_Request)

    def wording(text: str, thinking: str) -> dict[str, Any]:
        return {"response": text, **_thinking(thinking)}

    return _answer(asked, "generate", {"prompt": asked.prompt, "system": asked.system}, wording)


@routes.post("/api/chat")
def chat() -> Response:
    asked = web.body(_Request)

    def wording(text: str, thinking: str) -> dict[str, Any]:
        return {"message": {"role": "assistant", "content": text, **_thinking(thinking)}}

    if not asked.model:
        raise ApiError(400, "model is required")
    return _answer(asked, "chat", conversation(asked.messages), wording)


@routes.post("/api/embed")
def embed() -> Response:
    """Loads the model, as a request without input does. It computes no embedding."""
    asked, node = web.body(_Request), web.node()
    query = Query(node.installed(asked.model), "", **asked.model_dump(include={"options", "keep_alive"}))
    gather(Generation(node, web.client(), query).run())
    return jsonify(model=asked.model, embeddings=[])


def _answer(asked: _Request, verb: str, texts: dict[str, Any], wording: Wording) -> Response:
    node = web.node()

    def chunk(text: str = "", thinking: str = "", done: Done | None = None) -> dict[str, Any]:
        ending = {"done": True, "done_reason": done.reason, **done.metrics} if done else {"done": False}
        now = datetime.now(UTC).isoformat().replace("+00:00", "Z")
        return {"model": asked.model, "created_at": now, **wording(text, thinking), **ending}

    def lines(stream: Stream) -> Generator[str, None, None]:
        with closing(stream):
            for piece in stream:
                if isinstance(piece, Done):
                    yield web.line(chunk(done=piece))
                else:
                    yield "".join(web.line(chunk("", text) if thought else chunk(text)) for thought, text in piece)

    if not texts["prompt"] and asked.keep_alive == 0:
        node.scheduler.unload(node.installed(asked.model))
        return jsonify(chunk(done=Done("unload")))
    model = node.runnable(asked.model, verb)
    if asked.think and "thinking" not in model.abilities():
        raise ApiError(400, f'"{asked.model}" does not support thinking')
    query = Query(
        model,
        **texts,
        **asked.model_dump(include={"options", "keep_alive", "think", "truncate", "shift"}, warnings=False),
    )
    stream = Generation(node, web.client(), query).run()
    # A load is answered in one line either way, and sending it as a stream lets faults spoil it.
    return web.streamed(lines(stream)) if asked.stream or not query.prompt else jsonify(chunk(*gather(stream)))


def _thinking(thinking: str) -> dict[str, str]:
    return {"thinking": thinking} if thinking else {}
