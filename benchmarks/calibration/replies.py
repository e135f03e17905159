"""Raw replies, one file for each model, so that tasks can be graded and fitted again without inference."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from plugins.module_utils._types.codec import decode, encode
from plugins.module_utils._types.task import Task, ToolCall


@dataclass(frozen=True)
class RawReply:
    model: str
    task: str
    prompt: str
    text: str
    end: str
    tokens: int
    prompt_tokens: int
    lengths: list[int] = field(default_factory=list)  # of the text after each streamed piece
    calls: list[ToolCall] = field(default_factory=list)
    context: str = ""


def context_of(task: Task) -> str:
    """All that a model is sent besides the prompt."""
    parts = [task.system, task.tools, task.tool_results]
    return json.dumps(encode(parts)) if any(parts) else ""


def append_reply(folder: Path, reply: RawReply) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / f"{reply.model.replace(':', '-').replace('/', '-')}.jsonl").open("a", encoding="utf-8") as file:
        file.write(json.dumps(encode(reply)) + "\n")


def read_replies(folder: Path, tasks: Iterable[Task]) -> dict[tuple[str, str], RawReply]:
    """The latest reply by model and task. One to a question that has since changed is left out."""
    asked = {(task.id, task.prompt, context_of(task)) for task in tasks}
    lines = (line for path in sorted(folder.glob("*.jsonl")) for line in path.read_bytes().splitlines())
    replies = (decode(RawReply, json.loads(line)) for line in lines)
    return {(each.model, each.task): each for each in replies if (each.task, each.prompt, each.context) in asked}
