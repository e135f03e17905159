"""How today's models and servers dress a reply."""

import json

import pytest

from benchmarks.simulator import Model, OpenAIStyle
from plugins.module_utils._types.task import Task

TASK = Task("t/1", "general", "Six times seven?", {"type": "number", "expect": "42"}, "42")
ASKED = [{"role": "user", "content": TASK.prompt}]


def thinker(**settings):
    lengths = {"checked_other": 0, "thinking": 20}
    return Model("m", capabilities=["thinking"], success_rate=1, reply_tokens=lengths, **settings)


def events(api):
    body = {"messages": ASKED, "stream": True, "stream_options": {"include_usage": True}}
    *found, _ = filter(None, api.post("/v1/chat/completions", model="m", **body).iter_lines())
    return [json.loads(line.removeprefix(b"data: ")) for line in found]


@pytest.mark.parametrize(
    ("markers", "start", "end"),
    [
        ("think", "<think>", "</think>\n\n42"),
        ("unopened", "", "</think>\n\n42"),
        ("gemma", "<|channel>thought", "<channel|>42"),
        ("harmony", "<|channel|>analysis", "final<|message|>42"),
    ],
)
def test_only_chat_separates_reasoning(serve, markers, start, end):
    _, api = serve(thinker(reasoning_markers=markers), dataset=[TASK])
    message = api.post("/api/chat", model="m", messages=ASKED, stream=False).json()["message"]
    reply = api.ask("m", TASK.prompt)
    assert (message["content"], "thinking" in reply) == ("42", False)
    assert reply["response"].startswith(start)
    assert reply["response"].endswith(end)
    assert message["thinking"] in reply["response"]
    assert message["thinking"] not in api.ask("m", TASK.prompt, think=False)["response"]


def test_a_model_can_ramble_on(serve):
    _, api = serve(thinker(ramble_tokens=100), dataset=[TASK])
    reply = api.ask("m", TASK.prompt, think=False)
    assert reply["response"].startswith("Answer: 42\n\n")
    assert reply["eval_count"] > 100


def test_thinking_as_content_parts_in_large_chunks(serve):
    _, api = serve(thinker(), dataset=[TASK], openai=OpenAIStyle(thinking="parts", chunk_tokens=10))
    contents = [event["choices"][0]["delta"]["content"] for event in events(api)[:-1]]
    assert [content[0]["type"] for content in contents[:2]] == ["thinking"] * 2
    assert contents[2:] == ["42", ""]


def test_thinking_that_is_counted_but_not_sent(serve):
    style = OpenAIStyle(thinking="hidden", reasoning_tokens=True, timings=False)
    _, api = serve(thinker(), dataset=[TASK], openai=style)
    text, _, last = events(api)
    assert text["choices"][0]["delta"] == {"role": "assistant", "content": "42"}
    assert last["usage"]["completion_tokens"] == 22
    assert (last["usage"]["completion_tokens_details"], "timings" in last) == ({"reasoning_tokens": 20}, False)


def test_a_server_without_usage_or_temperature(serve):
    _, api = serve(thinker(), dataset=[TASK], openai=OpenAIStyle(usage=False, timings=False, refuses=["temperature"]))
    assert events(api)[-1]["choices"][0]["finish_reason"] == "stop"
    refusal = api.post("/v1/chat/completions", model="m", messages=ASKED, temperature=0)
    assert (refusal.status_code, "'temperature'" in refusal.json()["error"]["message"]) == (400, True)
