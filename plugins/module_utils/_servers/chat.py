"""The messages, tools and calls of a chat, which both APIs spell almost alike."""

from __future__ import annotations

import json
from typing import Any

from .._types.codec import Json, encode
from .._types.reply import Request
from .._types.task import ToolCall


def conversation(request: Request, openai: bool) -> Json:
    """The fields `messages` and, if there are any, `tools`."""
    messages: list[object] = [{"role": "system", "content": request.system}] if request.system else []
    messages.append({"role": "user", "content": request.prompt})
    for number, result in enumerate(request.tool_results):
        call, call_id = result.call, f"call{number:05}"  # Mistral takes only nine letters and digits
        function = {"name": call.name, "arguments": json.dumps(call.arguments) if openai else call.arguments}
        made = {"id": call_id, "type": "function", "function": function}
        named = {} if openai else {"tool_name": call.name}
        messages.append({"role": "assistant", "content": "", "tool_calls": [made]})
        messages.append({"role": "tool", "content": result.content, "tool_call_id": call_id, **named})
    tools = [{"type": "function", "function": encode(tool)} for tool in request.tools]
    return {"messages": messages, "tools": tools} if tools else {"messages": messages}


class Calls:
    """Gathers a reply's calls, which come whole, or as a name and then pieces of JSON text under the same index."""

    def __init__(self) -> None:
        self._calls: list[list[Any]] = []  # each a name and its arguments
        self._by_index: dict[str, list[Any]] = {}

    def __bool__(self) -> bool:
        return bool(self._calls)

    def add(self, message: Json) -> None:
        for entry in objects(message.get("tool_calls")):
            function, index = part(entry, "function"), str(entry.get("index"))
            name, arguments, call = function.get("name"), function.get("arguments"), self._by_index.get(index)
            if call and isinstance(call[1], str) and (not name or (name == call[0] and not _is_object(call[1]))):
                call[1] += str(arguments or "")
            else:
                self._by_index[index] = call = [name, arguments or ""]
                self._calls.append(call)

    def read(self) -> list[ToolCall] | None:
        """None if one is malformed."""
        calls = [(name, _parsed(arguments)) for name, arguments in self._calls]
        if not all(name and isinstance(name, str) and isinstance(arguments, dict) for name, arguments in calls):
            return None
        return [ToolCall(_storable(name), arguments) for name, arguments in calls]


def part(message: Json, key: str) -> Json:
    return message[key] if isinstance(message.get(key), dict) else {}


def objects(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _is_object(text: str) -> bool:
    return bool(text.strip()) and isinstance(_parsed(text), dict)


def _parsed(arguments: object) -> Any:
    try:
        return _storable(json.loads(arguments.strip() or "{}") if isinstance(arguments, str) else arguments)
    except (ValueError, RecursionError):
        return None


def _storable(value: object) -> Any:
    """Python's JSON reader lets through NaN, which raises a ValueError here, and lone surrogates."""
    return json.loads(json.dumps(value, allow_nan=False, ensure_ascii=False).encode(errors="replace"))
