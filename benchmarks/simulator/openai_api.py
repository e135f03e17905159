"""The OpenAI-compatible routes under /v1."""

from __future__ import annotations

import json
import time
import uuid
from collections.abc import Generator
from contextlib import closing
from typing import Any

from flask import Blueprint, Response, jsonify
from pydantic import AliasChoices, BaseModel, Field

from plugins.module_utils._servers.names import display

from . import web
from .client import ApiError
from .generation import Done, Generation, Query, Stream
from .inference_api import Message, conversation, gather

routes = Blueprint("openai", __name__, url_prefix="/v1")

_ERROR_TYPES = {400: "invalid_request_error", 404: "not_found_error"}


class _Request(BaseModel):
    model: str = ""
    messages: list[Message] = Field(min_length=1)
    stream: bool = False
    stream_options: dict[str, Any] = {}
    reasoning_effort: str | None = None
    num_predict: int | None = Field(None, validation_alias=AliasChoices("max_completion_tokens", "max_tokens"))
    seed: int | None = None
    temperature: float | None = None
    top_p: float | None = None


def error_body(error: ApiError) -> dict[str, Any]:
    kind = _ERROR_TYPES.get(error.status, "api_error")
    return {"error": {"message": str(error), "type": kind, "param": None, "code": None}}


@routes.get("/models")
def models() -> Response:
    web.misbehave("list")
    entries = [
        {"id": display(model.name), "object": "model", "created": int(time.time()), "owned_by": "simulator"}
        for model in web.node().host.fleet.models
    ]
    return jsonify(object="list", data=entries, simulated=True)


@routes.post("/chat/completions")
def completions() -> Response:
    asked, node = web.body(_Request), web.node()
    fleet = node.host.fleet
    stand_in = fleet.any_model and fleet.models and not fleet.find(asked.model)
    model = node.runnable(fleet.models[0].name if stand_in else asked.model, "chat")
    options = asked.model_dump(include={"num_predict", "seed", "temperature", "top_p"}, exclude_none=True)
    think = False if asked.reasoning_effort == "none" else asked.reasoning_effort
    stream = Generation(
        node, web.client(), Query(model, **conversation(asked.messages), options=options, think=think)
    ).run()
    head = {"id": f"chatcmpl-{uuid.uuid4().hex[:12]}", "created": int(time.time()), "model": asked.model or model.name}
    if asked.stream:
        events = _events(stream, head, with_usage=bool(asked.stream_options.get("include_usage")))
        return web.streamed(events, "text/event-stream", lambda error: _event(error_body(error)))
    text, thinking, done = gather(stream)
    choice = {"index": 0, "message": _message(text, thinking), "finish_reason": done and done.reason}
    return jsonify({**head, "object": "chat.completion", "choices": [choice], **_usage(done)})


def _events(stream: Stream, head: dict[str, Any], with_usage: bool) -> Generator[str, None, None]:
    head = {**head, "object": "chat.completion.chunk"}

    def delta(text: str = "", thinking: str = "", reason: str | None = None) -> str:
        return _event({**head, "choices": [{"index": 0, "delta": _message(text, thinking), "finish_reason": reason}]})

    with closing(stream):
        for piece in stream:
            if isinstance(piece, Done):
                usage = _event({**head, "choices": [], **_usage(piece)}) if with_usage else ""
                yield delta(reason=piece.reason) + usage + "data: [DONE]\n\n"
            else:
                yield "".join(delta("", text) if thought else delta(text) for thought, text in piece)


def _event(value: dict[str, Any]) -> str:
    return f"data: {json.dumps(value)}\n\n"


def _message(text: str, thinking: str) -> dict[str, str]:
    return {"role": "assistant", "content": text, **({"reasoning": thinking} if thinking else {})}


def _usage(done: Done | None) -> dict[str, Any]:
    """Token counts, and `timings` as llama-server adds them, so that speeds stay true at any time scale."""
    if not done or not done.metrics:
        return {}
    read, written = done.metrics["prompt_eval_count"], done.metrics["eval_count"]
    prompt_ms, eval_ms = (done.metrics.get(key, 0) / 1e6 for key in ("prompt_eval_duration", "eval_duration"))
    return {
        "usage": {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written},
        "timings": {"prompt_n": read, "prompt_ms": prompt_ms, "predicted_n": written, "predicted_ms": eval_ms},
    }
