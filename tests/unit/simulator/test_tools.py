import json
from dataclasses import asdict, replace
from pathlib import Path

import ollama
import openai
import pytest

from benchmarks.simulator import Fault, Fleet, Model, OpenAIStyle
from benchmarks.simulator.answers import Answers
from benchmarks.simulator.query import Query
from plugins.module_utils._grading.checks import grade
from plugins.module_utils._types.task import PASSED, WRONG, Task, Tool, ToolCall, ToolResult
from plugins.plugin_utils._suites.builtin import BUILTIN_SUITES
from plugins.plugin_utils._suites.loader import load_suites
from tests.contract.plain_http import lines

WEATHER = Tool("weather", "Today's weather.", {"properties": {"city": {"type": "string"}}, "required": ["city"]})
TOOLS = [{"type": "function", "function": asdict(WEATHER)}]
EXPECTED = [{"name": "weather", "arguments": {"city": city}} for city in ("Oslo", "Lima")]
TASK = Task("t/two", "coding", "Is Oslo warmer than Lima?", {"type": "calls", "expect": EXPECTED}, tools=[WEATHER])
ASKED = [{"role": "user", "content": TASK.prompt}]


def caller(**settings):
    return Model("m", **{"capabilities": ["tools"], "success_rate": 1, **settings})


def chat(api, **body):
    return api.post("/api/chat", **{"model": "m", "messages": ASKED, "tools": TOOLS, **body})


def calls_of(message):
    return [{key: call["function"][key] for key in ("name", "arguments")} for call in message.get("tool_calls") or ()]


@pytest.mark.parametrize(("version", "done"), [("0.24.0", [False, True]), ("0.33.0-rc2", [True])])
def test_calls_come_whole_and_in_newer_versions_on_the_last_line(serve, version, done):
    _, api = serve(caller(), dataset=[TASK], version=version)
    chunks = lines(chat(api))
    assert [chunk["done"] for chunk in chunks] == done
    assert [call for chunk in chunks for call in calls_of(chunk["message"])] == calls_of(chunks[0]["message"])
    assert calls_of(chunks[0]["message"]) == EXPECTED
    assert (chunks[-1]["done_reason"], chunks[-1]["eval_count"] > 20) == ("stop", True)
    assert calls_of(ollama.Client(api.url).chat("m", ASKED, tools=TOOLS).message.model_dump()) == EXPECTED


@pytest.mark.parametrize("fragments", [False, True])
def test_the_openai_client_gathers_the_calls(serve, fragments):
    _, api = serve(caller(), dataset=[TASK], openai=OpenAIStyle(call_fragments=fragments))
    completions = openai.OpenAI(base_url=f"{api.url}/v1", api_key="unused").chat.completions
    with completions.stream(model="m", messages=ASKED, tools=TOOLS) as stream:
        assert (sum(event.type == "chunk" for event in stream) > 3) == fragments
        streamed = stream.get_final_completion()
    for reply in (streamed, completions.create(model="m", messages=ASKED, tools=TOOLS)):
        (choice,) = reply.choices
        assert choice.finish_reason == "tool_calls"
        arguments = [json.loads(call.function.arguments) for call in choice.message.tool_calls]
        assert arguments == [call["arguments"] for call in EXPECTED]


@pytest.mark.parametrize("expect", [EXPECTED, []])
def test_a_model_can_have_the_flag_and_be_bad_at_it(serve, expect):
    task = replace(TASK, check={"type": "calls", "expect": expect})
    simulator, api = serve(caller(success_rate={"coding": 1, "tools": 0}), dataset=[task])
    for seed in range(6):
        assert calls_of(chat(api, stream=False, options={"seed": seed}).json()["message"]) != expect
    assert simulator.stats()["wrong"] == 6


@pytest.mark.parametrize(("rate", "status"), [(1, PASSED), (0, WRONG)])
def test_every_task_with_tools_is_graded_as_the_simulator_meant(rate, status):
    model = caller(success_rate=rate)
    answers = Answers(Fleet([model]), None, [TASK])
    for task in [TASK, *(task for task in load_suites(BUILTIN_SUITES, Path()) if task.tools)]:
        results = "\n".join(result.content for result in task.tool_results)
        reply = answers.reply(Query(model, task.prompt, later=results, system=task.system, tools=task.tools), 1)
        assert (reply.task, grade(task, reply.text, calls=reply.calls).status) == (task.id, status)


def test_a_reply_that_is_cut_off_has_no_call(serve):
    _, api = serve(caller(), dataset=[TASK])
    reply = chat(api, stream=False, options={"num_predict": 5}).json()
    assert (reply["done_reason"], calls_of(reply["message"])) == ("length", [])


def test_an_unknown_prompt_gets_a_call_of_the_first_tool(serve):
    _, api = serve(caller())
    reply = chat(api, stream=False, messages=[{"role": "user", "content": "Zzyzx forecast, quickly."}]).json()
    assert calls_of(reply["message"]) == [{"name": "weather", "arguments": {"city": "example"}}]


def test_tasks_with_one_prompt_are_told_apart_and_need_all_their_parts(serve):
    result = ToolResult(ToolCall("weather", {"city": "Oslo"}), "3 degrees")
    check = {"type": "text", "accept": ["no"], "not": ["yes"]}
    second = replace(TASK, id="t/used", check=check, reference="no", tool_results=[result], system="Be brief.")
    simulator, api = serve(caller(), dataset=[TASK, second])
    turns = [
        {"role": "system", "content": "Be brief."},
        *ASKED,
        {"role": "assistant", "tool_calls": [{"function": asdict(result.call)}]},
        {"role": "tool", "content": result.content},
    ]
    assert chat(api, stream=False, messages=turns).json()["message"]["content"].endswith("Answer: no")
    chat(api, stream=False)
    chat(api, stream=False, tools=[])
    outcomes = [(event.task, event.right) for event in simulator.events("generate")]
    assert outcomes == [("t/used", True), ("t/two", True), ("t/two", False)]
    assert api.post("/v1/chat/completions", model="m", messages=turns).status_code == 400  # its arguments are text


def test_a_malformed_call(serve):
    _, api = serve(caller(faults=[Fault("bad_call", tokens=0, first=1), "bad_call"]), dataset=[TASK])
    assert chat(api, tools=[], stream=False).status_code == 200
    early, late = chat(api), chat(api)
    assert (early.status_code, late.status_code) == (500, 200)
    assert "invalid tool call arguments" in early.json()["error"] == lines(late)[-1]["error"]
    lost = api.post("/v1/chat/completions", model="m", messages=ASKED, tools=TOOLS, stream=True)
    assert (lost.status_code, lost.text) == (200, "")
