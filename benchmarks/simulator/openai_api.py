"""The OpenAI-compatible routes under /v1."""

import json
import time
import uuid
from collections.abc import Generator, Iterator
from contextlib import closing
from typing import Any

from flask import Blueprint, Response, jsonify, request
from pydantic import AliasChoices, BaseModel, Field

from plugins.module_utils._servers.names import display

from . import web
from .client import ApiError
from .faults import BAD_CALL
from .fleet import OpenAIStyle
from .generation import Generation
from .messages import Message, Wrapped, call_id, conversation, offered
from .query import Done, Query, Stream, Token, gather, joined
from .texts import tokenize

routes = Blueprint("openai", __name__, url_prefix="/v1")

_ERROR_TYPES = {400: "invalid_request_error", 404: "not_found_error"}


class _Request(BaseModel):
    model: str = ""
    messages: list[Message] = Field(min_length=1)
    tools: list[Wrapped] = []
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
    fleet, style = node.host.fleet, node.host.fleet.openai
    for name in style.refuses:
        if name in request.get_json(force=True):
            raise ApiError(400, f"Unsupported parameter: '{name}' is not supported with this model.")
    stand_in = fleet.any_model and fleet.models and not fleet.find(asked.model)
    model = node.runnable(fleet.models[0].name if stand_in else asked.model, "chat")
    options = asked.model_dump(include={"num_predict", "seed", "temperature", "top_p"}, exclude_none=True)
    think = False if asked.reasoning_effort == "none" else asked.reasoning_effort
    texts, tools = conversation(asked.messages, str), offered(asked.tools, model)
    stream = Generation(node, web.client(), Query(model, **texts, tools=tools, options=options, think=think)).run()
    head = {"id": f"chatcmpl-{uuid.uuid4().hex[:12]}", "created": int(time.time()), "model": asked.model or model.name}
    if asked.stream:
        events = _events(stream, head, style, with_usage=bool(asked.stream_options.get("include_usage")))
        return web.streamed(events, "text/event-stream", _error_event)
    text, thinking, done = gather(stream)
    message = {**_message(text, thinking, style), **({"tool_calls": _calls(done)} if done and done.calls else {})}
    choice = {"index": 0, "message": message, "finish_reason": done and _finish_reason(done)}
    return jsonify({**head, "object": "chat.completion", "choices": [choice], **_usage(done, style)})


def _events(stream: Stream, head: dict[str, Any], style: OpenAIStyle, with_usage: bool) -> Generator[str]:
    head = {**head, "object": "chat.completion.chunk"}
    waiting: list[Token] = []

    def delta(fields: dict[str, Any], reason: str | None = None) -> str:
        return _event({**head, "choices": [{"index": 0, "delta": fields, "finish_reason": reason}]})

    def chunks(least: int) -> Iterator[str]:
        while len(waiting) >= least:
            yield delta(_message(*joined(waiting[: style.chunk_tokens]), style))
            del waiting[: style.chunk_tokens]

    with closing(stream):
        for piece in stream:
            if isinstance(piece, Done):
                calls = (delta({"tool_calls": part}) for part in _call_deltas(piece, style))
                usage = _usage(piece, style)
                last = _event({**head, "choices": [], **usage}) if with_usage and (usage or style.usage) else ""
                end = delta(_message("", "", style), _finish_reason(piece))
                yield "".join([*chunks(1), *calls, end, last, "data: [DONE]\n\n"])
            else:
                waiting.extend(token for token in piece if token[0] == "text" or style.thinking != "hidden")
                yield "".join(chunks(style.chunk_tokens))


def _event(value: dict[str, Any]) -> str:
    return f"data: {json.dumps(value)}\n\n"


def _error_event(error: ApiError) -> str:
    """Ollama loses the error of a malformed call once it has begun to stream."""
    return "" if str(error) == BAD_CALL else _event(error_body(error))


def _finish_reason(done: Done) -> str:
    return "tool_calls" if done.calls else done.reason


def _message(text: str, thinking: str, style: OpenAIStyle) -> dict[str, Any]:
    if not thinking or style.thinking == "hidden":
        return {"role": "assistant", "content": text}
    if style.thinking != "parts":
        return {"role": "assistant", "content": text, style.thinking: thinking}
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": thinking}]}
    return {"role": "assistant", "content": [thought, *([{"type": "text", "text": text}] if text else [])]}


def _calls(done: Done) -> list[dict[str, Any]]:
    functions = ({"name": call.name, "arguments": json.dumps(call.arguments)} for call in done.calls)
    return [
        {"id": call_id(), "index": index, "type": "function", "function": function}
        for index, function in enumerate(functions)
    ]


def _call_deltas(done: Done, style: OpenAIStyle) -> Iterator[list[dict[str, Any]]]:
    """Each call whole, or its name and then its arguments in pieces."""
    for call in _calls(done):
        if not style.call_fragments:
            yield [call]
            continue
        yield [{**call, "function": {**call["function"], "arguments": ""}}]
        for piece in tokenize(call["function"]["arguments"]):
            yield [{"index": call["index"], "function": {"arguments": piece}}]


def _usage(done: Done | None, style: OpenAIStyle) -> dict[str, Any]:
    """Token counts, and `timings` as llama-server adds them, so that speeds stay true at any time scale."""
    if not done or not done.metrics:
        return {}
    read, written = done.metrics["prompt_eval_count"], done.metrics["eval_count"]
    prompt_ms, eval_ms = (done.metrics.get(key, 0) / 1e6 for key in ("prompt_eval_duration", "eval_duration"))
    usage: dict[str, Any] = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    if style.reasoning_tokens:
        usage["completion_tokens_details"] = {"reasoning_tokens": done.thinking_tokens}
    timings = {"prompt_n": read, "prompt_ms": prompt_ms, "predicted_n": written, "predicted_ms": eval_ms}
    return {**({"usage": usage} if style.usage else {}), **({"timings": timings} if style.timings else {})}
