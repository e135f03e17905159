"""A request and its reply, whichever API they travel by."""

from collections.abc import Generator
from dataclasses import dataclass, field
from typing import Any, Literal

from plugins.module_utils._types.task import Tool, ToolCall

from .model import Model

# A held token takes time and is counted, but is not sent: the text of a tool call.
Token = tuple[Literal["text", "thinking", "held"], str]


@dataclass
class Query:
    """What a client asked for. Without a prompt it only loads the model."""

    model: Model
    prompt: str
    context: str = ""  # earlier messages
    later: str = ""  # messages after the prompt: calls and their results
    system: str = ""
    tools: list[Tool] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)
    keep_alive: float | None = None
    think: bool | str | None = None
    truncate: bool = True
    shift: bool = True
    chat: bool = True  # false on /api/generate, which may leave reasoning in the text


@dataclass
class Done:
    """The end of a reply, with Ollama's counts and its durations in simulated nanoseconds."""

    reason: str
    metrics: dict[str, int] = field(default_factory=dict)
    calls: tuple[ToolCall, ...] = ()
    thinking_tokens: int = 0


Stream = Generator[list[Token] | Done]


def joined(tokens: list[Token]) -> tuple[str, str]:
    """The text and the thinking."""
    text, thinking = ("".join(piece for kind, piece in tokens if kind == wanted) for wanted in ("text", "thinking"))
    return text, thinking


def gather(stream: Stream) -> tuple[str, str, Done | None]:
    """A whole reply's text, thinking and end."""
    tokens: list[Token] = []
    done = None
    for piece in stream:
        if isinstance(piece, Done):
            done = piece
        else:
            tokens += piece
    return *joined(tokens), done
