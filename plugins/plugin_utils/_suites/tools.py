"""The tools that a task offers, and its calls, in our shape or OpenAI's."""

from __future__ import annotations

from typing import Any

from ...module_utils._types.task import Tool, ToolCall, ToolResult


def tool_of(spec: Any) -> Tool:
    spec = spec.get("function", spec)
    return Tool(spec["name"], spec.get("description", ""), spec.get("parameters", {"type": "object", "properties": {}}))


def call_of(spec: Any) -> ToolCall:
    return ToolCall(spec["name"], spec.get("arguments", {}))


def result_of(spec: Any) -> ToolResult:
    return ToolResult(call_of(spec["call"]), spec["content"])
