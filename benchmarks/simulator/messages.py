"""The messages and tools of a chat request, on either API."""

import json
import uuid
from typing import Any

from pydantic import BaseModel

from plugins.module_utils._servers.names import display
from plugins.module_utils._types.task import Tool

from .client import ApiError
from .model import Model


class _Function(BaseModel):
    name: str
    description: str | None = None
    parameters: dict[str, Any] | None = None  # of a tool
    arguments: dict[str, Any] | str | None = None  # of a call


class Wrapped(BaseModel):
    """A tool, or a call of one."""

    function: _Function


class Message(BaseModel):
    role: str
    content: str | list[dict[str, Any]] | None = None
    tool_calls: list[Wrapped] | None = None

    @property
    def text(self) -> str:
        calls = "".join(json.dumps([call.function.name, call.function.arguments]) for call in self.tool_calls or ())
        if isinstance(self.content, list):
            return "\n".join(str(part.get("text", "")) for part in self.content) + calls
        return (self.content or "") + calls


def conversation(messages: list[Message], arguments_type: type) -> dict[str, Any]:
    """The texts of a query. The question is the last message of the user. Each API has its type for arguments."""
    for call in (call for message in messages for call in message.tool_calls or ()):
        if not isinstance(call.function.arguments, arguments_type | None):
            raise ApiError(400, "invalid tool call arguments")
    turns = [message for message in messages if message.role != "system"]
    asked = max((index for index, message in enumerate(turns) if message.role == "user"), default=len(turns))
    return {
        "prompt": "".join(message.text for message in turns[asked : asked + 1]) or ("\n" if messages else ""),
        "context": "".join(f"{message.text}\n" for message in turns[:asked]),
        "later": "".join(f"\n{message.text}" for message in turns[asked + 1 :]),
        "system": "\n".join(message.text for message in messages if message.role == "system"),
    }


def offered(tools: list[Wrapped], model: Model) -> list[Tool]:
    """The request's tools, which only a model with the capability accepts."""
    if tools and "tools" not in model.abilities():
        name = display(model.name)
        registry = ("registry.ollama.ai/library/", "registry.ollama.ai/", "")[min(name.count("/"), 2)]
        raise ApiError(400, f"{registry}{name} does not support tools")
    functions = (tool.function for tool in tools)
    return [Tool(each.name, each.description or "", each.parameters or {}) for each in functions]


def call_id() -> str:
    return f"call_{uuid.uuid4().hex[:8]}"
