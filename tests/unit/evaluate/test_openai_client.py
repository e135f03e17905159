import json

import pytest

from plugins.module_utils._servers.http import ServerError
from plugins.module_utils._servers.openai import OpenAIClient
from plugins.module_utils._types.reply import LENGTH, STOP, Request

REQUEST = Request("m", "Hi", {"num_predict": 9, "seed": 1, "temperature": 0, "repeat_penalty": 1})


def chunk(finish=None, **delta):
    return {"choices": [{"delta": delta, "finish_reason": finish}]}


def stream(*events):
    return ": ping\r\n\r\n" + "".join(f"data: {json.dumps(each)}\r\n\r\n" for each in events)


def generate(server, text):
    server.answer = lambda _: (200, text)
    return OpenAIClient(server.url).generate(REQUEST, 30)


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content"])
def test_takes_reasoning_usage_and_timings_from_the_stream(scripted, field):
    last = {"choices": [], "usage": {"completion_tokens": 11}, "timings": {"prompt_ms": 500, "predicted_ms": 2000}}
    events = chunk(content=None), chunk(**{field: "hm"}), chunk(content="é"), chunk("length"), last
    reply = generate(scripted, stream(*events) + "data: [DONE]\n\n")
    assert (reply.text, reply.thinking, reply.end, reply.tokens_per_sec, reply.total_s) == ("é", "hm", LENGTH, 5, 2.5)
    assert scripted.bodies[0]["max_tokens"] == 9
    assert "repeat_penalty" not in scripted.bodies[0]


def test_chunks_are_no_count_of_tokens(scripted):
    reply = generate(scripted, stream(chunk(content="a"), chunk(content="b"), chunk("stop")))
    assert (reply.tokens, reply.has_speed, reply.total_s) == (None, False, 0)


def test_done_ends_a_reply_that_gave_no_reason(scripted):
    assert generate(scripted, stream(chunk(content="a")) + "data: [DONE]\n\n").end == STOP


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        (stream({"error": {"message": "out of memory"}}), "out of memory"),
        ('event: error\ndata: {"message": "overloaded"}\n\n', "overloaded"),
        ('error: {"code": 500, "message": "no slot"}\n\n', "no slot"),
        (stream(chunk("error")), "broke off"),
        ("", "ended before"),
    ],
)
def test_a_broken_stream_is_an_outage(scripted, ending, message):
    with pytest.raises(ServerError, match=message):
        generate(scripted, stream(chunk(content="a")) + ending)


@pytest.mark.parametrize("field", ["stream_options", "stream", "max_tokens"])
def test_does_without_a_refused_field_from_then_on(scripted, field):
    complaint = json.dumps({"error": "use max_completion_tokens" if field == "max_tokens" else f"{field} is unknown"})
    whole = json.dumps({"choices": [{"message": {"content": "yes"}}]}, indent=2)
    scripted.answer = lambda body: (400, complaint) if field in body else (200, whole)
    client = OpenAIClient(scripted.url)
    client.generate(REQUEST, 30)
    scripted.bodies.clear()
    reply = client.generate(REQUEST, 30)
    (body,) = scripted.bodies
    assert (reply.text, reply.end, body.get("max_tokens") or body["max_completion_tokens"]) == ("yes", STOP, 9)
