"""A reply as tokens: reasoning, which is apart or left in the text, then the answer and its tool calls."""

import json
import random

from .answers import Reply
from .query import Query, Token
from .texts import filler, tokenize

_MARKERS = {
    "think": "<think>\n{}\n</think>\n\n",
    "unopened": "{}\n</think>\n\n",  # the template has opened the block
    "gemma": "<|channel>thought\n{}<channel|>",
    "harmony": "<|channel|>analysis<|message|>{}<|end|><|start|>assistant<|channel|>final<|message|>",
}


def spoken(query: Query, reply: Reply, thinking_tokens: int) -> list[Token]:
    thoughts, text = _thoughts(query, thinking_tokens), reply.text
    if query.model.reasoning_markers and not query.chat:
        thoughts, text = "", _MARKERS[query.model.reasoning_markers].format(thoughts) + text
    calls = "".join(json.dumps({"name": call.name, "arguments": call.arguments}) for call in reply.calls)
    parts: list[Token] = [("thinking", thoughts), ("text", text), ("held", calls)]
    return [(kind, piece) for kind, part in parts for piece in tokenize(part)]


def _thoughts(query: Query, tokens: int) -> str:
    if "thinking" not in query.model.abilities() or (query.think is False and not query.model.always_thinks):
        return ""
    return filler(tokens // (4 if query.think == "low" else 1), random.Random(query.prompt))
