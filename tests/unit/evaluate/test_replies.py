"""What becomes of tool calls, refusals, reasoning and replies that are none, on both APIs."""

import json

import pytest

from benchmarks.simulator import Fault, Fleet, Model, Simulator
from benchmarks.simulator.fleet import OpenAIStyle
from plugins.module_utils._engine.runner import _key
from plugins.module_utils._servers.chat import Calls
from plugins.module_utils._servers.http import ServerError
from plugins.module_utils._servers.ollama import OllamaClient
from plugins.module_utils._servers.openai import OpenAIClient
from plugins.module_utils._servers.pace import Piece, clocked_speed
from plugins.module_utils._types.reply import BAD_CALL, LENGTH, STOP, Request
from plugins.module_utils._types.task import Task, Tool, ToolCall, ToolResult

WEATHER = [Tool("weather", "In a city.", {"type": "object", "properties": {"city": {"type": "string"}}})]
OSLO = ToolCall("weather", {"city": "Oslo"})
CALLS = [
    Task(f"t/{city}", "general", f"Weather in {city}?", {"type": "calls", "expect": [call]}, "", "Be brief.", WEATHER)
    for city in ("Oslo", "Rome", "Lima", "Bern")
    for call in [{"name": "weather", "arguments": {"city": city}}]
]
FOUR = {"type": "number", "expect": "4"}
RESULT = Task("t/result", "general", "How warm?", FOUR, "4", tools=WEATHER, tool_results=[ToolResult(OSLO, "4 C")])
PLAIN = Task("t/plain", "general", "What is 2 plus 2?", FOUR, "4")
LONG = [Task(f"t/long{n}", "general", f"{n} " + "word " * 6000, FOUR, "4") for n in range(4)]
APIS = pytest.mark.parametrize("path", ["", "/v1"])


def serve(capabilities=("completion", "tools"), fleet=(), **model):
    model = Model("a", success_rate=1, capabilities=list(capabilities), **model)
    return Simulator(Fleet([model], time_scale=0, **dict(fleet)), instances=1, tasks=[*CALLS, RESULT, PLAIN, *LONG])


@APIS
@pytest.mark.parametrize("version", ["0.24.0", "0.33.0"])
def test_calls_and_results_reach_the_grader_and_the_record(evaluate, path, version):
    with serve(fleet={"version": version}) as simulator:
        records = [evaluate([simulator.urls[0] + path], [CALLS[0], RESULT]) for _ in range(2)]
    for record in records:
        call, _ = record["replies"]
        assert record["leaderboard"][0]["passed"] == 2
        assert (call["tool_calls"], call["first_token_s"]) == ([vars(OSLO)], 0)
        assert call["reused"] == (record is records[1] and not path)


@APIS
@pytest.mark.parametrize("tokens", [0, 3])
def test_a_malformed_call_is_wrong_and_asked_once(evaluate, path, tokens):
    with serve(faults=[Fault("bad_call", tokens=tokens)]) as simulator:
        record = evaluate([simulator.urls[0] + path], [*CALLS, PLAIN])
    assert [each["reason"] for each in record["replies"]][:4] == ["the reply has a malformed tool call"] * 4
    assert (record["leaderboard"][0]["passed"], record["leaderboard"][0]["total"]) == (1, 5)
    assert len([event for event in simulator.events("generate") if event.tools]) == 4


@APIS
def test_a_model_without_tools_fails_those_tasks_and_answers_the_others(evaluate, path):
    with serve(["completion"]) as simulator:
        record = evaluate([simulator.urls[0] + path], [*CALLS, PLAIN])
    assert [each["status"] for each in record["replies"]] == ["wrong"] * 4 + ["passed"]
    assert record["replies"][0]["reason"] == "the model does not support tools"


@pytest.mark.parametrize(
    ("complaint", "status"),
    [("m does not support tools", "wrong"), ("tools param requires --jinja flag", "not_measured")],
)
def test_a_refusal_of_tools_is_the_models_or_the_servers(evaluate, scripted, complaint, status):
    plain = json.dumps({"choices": [{"message": {"content": "4"}}]})
    scripted.answer = lambda body: (400, json.dumps({"error": complaint})) if "tools" in body else (200, plain)
    record = evaluate([scripted.url], [*CALLS, PLAIN], benchmark_models="m")
    assert [each["status"] for each in record["replies"]] == [status] * 4 + ["passed"]
    assert len(scripted.bodies) == 5


@APIS
@pytest.mark.parametrize("version", ["0.24.0", "0.33.0"])
def test_an_oversize_prompt_is_not_measured_and_costs_no_other_task(evaluate, path, version):
    with serve(fleet={"version": version}) as simulator:
        record = evaluate([simulator.urls[0] + path], [*LONG, PLAIN])
    (model,) = record["leaderboard"]
    assert (model["passed"], model["total"], model["not_measured"], model["problem"]) == (1, 1, 4, "")
    assert (model["incomplete"], model["excellent"], model["total_duration_s"]) == (True, False, None)
    assert "OLLAMA_CONTEXT_LENGTH" in model["tests"][0]["why_not_measured"]
    assert len([event for event in simulator.events("generate") if "word" in event.prompt]) == (8 if path else 4)


@pytest.mark.parametrize(
    ("family", "think"), [("gptoss", False), ("gpt-oss", False), ("gemma4", True)], ids=lambda value: value
)
def test_a_thinking_model_is_asked_where_its_reasoning_is_set_apart(evaluate, family, think):
    with serve(["completion", "thinking"], family=family, reasoning_markers="unopened") as simulator:
        (reply,) = evaluate(simulator.urls, [PLAIN], benchmark_think=think)["replies"]
    assert reply["thinking"]
    assert "</think>" not in reply["text"]


def test_a_request_without_tools_keeps_the_key_of_the_release():
    assert _key(Request("m", "Hi", {"seed": 42}, may_reason=True)) == "92d4a0a4e141d4e61dac96cf"
    assert _key(Request("m", "Hi", {}, tools=WEATHER)) != _key(Request("m", "Hi", {}))


def entry(index, name=None, arguments=None):
    return {"index": index, "function": {"name": name, "arguments": arguments}}


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        ([entry(0, "weather"), entry(1, "x"), entry(0, None, '{"city":'), entry(0, "", '"Oslo"}')], [OSLO, "x"]),
        ([entry(0, "weather", '{"city"'), entry(0, "weather", ':"Oslo"}')], [OSLO]),
        ([entry(0, "weather", '{"city":"Oslo"}')] * 2, [OSLO, OSLO]),
        ([entry(None, "weather", {"city": "Oslo"}), entry(None, "x", {})], [OSLO, "x"]),
        *(([entry(0, "weather", text)], None) for text in ('{"city"', "[1]", '{"a": NaN}')),
        ([entry(0, None, "{}")], None),
    ],
)
def test_calls_are_joined_from_their_pieces(entries, expected):
    calls = Calls()
    for each in entries:
        calls.add({"tool_calls": [each]})
    assert calls.read() == (expected and [ToolCall("x", {}) if each == "x" else each for each in expected])


def choice(finish="stop", usage=None, **message):
    return json.dumps({"choices": [{"message": message, "finish_reason": finish}], "usage": usage})


@pytest.mark.parametrize(
    ("client", "text", "end"),
    [
        (OllamaClient, '{"response": null, "done": true}', None),
        (OllamaClient, '{"done": true, "eval_count": 9}', None),
        (OllamaClient, '{"response": 7, "done": true}', None),
        (OllamaClient, '{"message": null, "done": true}', None),
        (OllamaClient, '{"response": "", "done": true, "done_reason": "load"}', None),
        (OllamaClient, '{"response": "", "done": true, "done_reason": "stop"}', STOP),
        (OpenAIClient, choice(content=None), None),
        (OpenAIClient, choice(content=None, usage={"completion_tokens": 30}), None),
        (OpenAIClient, '{"choices": []}', None),
        (OpenAIClient, "data: [DONE]", None),
        (OpenAIClient, choice(content=""), STOP),
        (OpenAIClient, choice(content=None, usage={"completion_tokens": 1}), STOP),
        (OpenAIClient, choice("length", content=None), LENGTH),
        (OpenAIClient, choice(tool_calls=[entry(0, "weather", "{")]), BAD_CALL),
    ],
)
def test_no_reply_is_an_outage_and_an_empty_one_is_a_reply(scripted, client, text, end):
    scripted.answer = lambda _: (200, text)
    if end:
        reply = client(scripted.url).generate(Request("m", "Hi", {}), 30)
        assert (reply.end, reply.text, reply.prompt_tokens) == (end, "", None)
    else:
        with pytest.raises(ServerError):
            client(scripted.url).generate(Request("m", "Hi", {}), 30)


def arrivals(tokens, per_piece=1, start_s=0.05, per_burst=1):
    """At 100 tokens a second."""
    ends = range(per_piece, tokens + 1, per_piece)
    return [Piece(start_s + -(-end // per_burst) * per_burst / 100, 4 * per_piece, True) for end in ends]


@pytest.mark.parametrize(
    ("pieces", "tokens", "reasoning", "speed"),
    [
        (arrivals(100, start_s=30), 101, None, 100),
        (arrivals(100, per_piece=50), 100, None, 100),
        (arrivals(100, per_burst=25, start_s=3), 100, None, 100),
        (arrivals(40, start_s=4), 440, 400, 100),
        (arrivals(100, per_piece=10, start_s=30), 100, 0, 100),
        (arrivals(40, start_s=4), 440, None, None),
        (arrivals(40, start_s=4), 440, 0, None),
        (arrivals(100, start_s=0.3), 130, None, None),
        (arrivals(100, per_piece=100), 100, 0, None),
        (arrivals(100, per_burst=100), 100, 0, None),
    ],
)
def test_our_clock_gives_the_true_speed_or_none(pieces, tokens, reasoning, speed):
    assert clocked_speed(pieces, tokens, reasoning) == (speed and pytest.approx(speed, rel=0.03))


def test_thinking_in_content_parts_is_reasoning(evaluate):
    with serve(["completion", "thinking"], {"openai": OpenAIStyle(thinking="parts")}) as simulator:
        (reply,) = evaluate([f"{simulator.urls[0]}/v1"], [PLAIN], benchmark_think=True)["replies"]
    assert (bool(reply["thinking"]), reply["status"]) == (True, "passed")


def test_a_refused_temperature_is_left_out_and_reported_for_the_judge_too(evaluate):
    essay = Task("t/essay", "general", "Decline a meeting.", {"type": "judge", "criteria": "It is polite."})
    with serve(fleet={"openai": OpenAIStyle(refuses=["temperature"], usage=False, timings=False)}) as simulator:
        url = f"{simulator.urls[0]}/v1"
        record = evaluate([url], [PLAIN, essay], {"url": url, "model": "a"})
    assert [("refuses temperature" in each) for each in record["warnings"]] == [True]
    assert record["replies"][1]["judge_opinion"]
    assert (record["replies"][0]["tokens"], record["leaderboard"][0]["tokens_per_sec"]) == (None, None)


def test_a_call_that_the_server_dropped_is_named(evaluate, scripted):
    scripted.answer = lambda _: (200, choice(content="", usage={"completion_tokens": 36}))
    (reply,) = evaluate([scripted.url], CALLS[:1], benchmark_models="m")["replies"]
    assert (reply["status"], reply["reason"]) == ("wrong", "the reply has a malformed tool call")
