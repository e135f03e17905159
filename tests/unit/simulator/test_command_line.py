import json
import subprocess
import sys
import threading
from pathlib import Path

import ollama
import openai
import pytest
from werkzeug import Request, Response
from werkzeug.serving import make_server

from benchmarks.simulator.__main__ import build
from benchmarks.simulator.datasets import load_dataset
from plugins.module_utils._errors import SlotbenchError
from tests.contract.plain_http import Api

QUESTION = "A box holds $29$ rows of $4$ marbles. How many marbles does it hold?"
ROWS = [{"id": 1, "problem": QUESTION, "answer": "116"}, {"id": 2, "problem": "What is five squared?", "answer": "025"}]


@pytest.fixture
def arguments(tmp_path):
    (tmp_path / "aime.jsonl").write_text("\n".join(map(json.dumps, ROWS)))
    return ["--port", "0", "--dataset", str(tmp_path / "aime.jsonl")]


def complete(simulator, question, **more):
    client = openai.OpenAI(base_url=f"{simulator.urls[0]}/v1", api_key="unused")
    return client.chat.completions.create(model="any", messages=[{"role": "user", "content": question}], **more)


@pytest.mark.parametrize(("rate", "content"), [("0.8", "116"), ("0", "117")])
def test_right_and_wrong_answers(arguments, rate, content):
    with build([*arguments, "--success-rate", rate]) as simulator:
        reply = complete(simulator, QUESTION)
    assert (reply.object, reply.model, reply.choices[0].finish_reason) == ("chat.completion", "any", "stop")
    assert reply.choices[0].message.content == content
    assert reply.usage.total_tokens == reply.usage.prompt_tokens + reply.usage.completion_tokens


def test_eight_of_ten(arguments):
    with build([*arguments, "--success-rate", "0.8"]) as simulator:
        api = Api(simulator.urls[0])
        answers = [api.ask("llama", QUESTION)["response"] for _ in range(10)]
        stats = api.get("/simulator/stats").json()
    assert (answers.count("116"), answers.count("117")) == (8, 2)
    assert stats == {"right": 8, "wrong": 2, "models": {"llama:latest": {"right": 8, "wrong": 2}}}


def test_an_unknown_question_is_refused_on_both_apis(arguments):
    with build(arguments) as simulator:
        client = ollama.Client(simulator.urls[0])
        with pytest.raises(openai.BadRequestError, match="No matching question found"):
            complete(simulator, "What is the capital of France?")
        with pytest.raises(ollama.ResponseError, match="No matching question found"):
            client.generate("llama", "What is the capital of France?")
        assert [client.generate("llama", prompt).done_reason for prompt in ("", "Hi")] == ["load", "stop"]


def test_the_openai_client_streams(arguments):
    with build(arguments) as simulator:
        *chunks, last = complete(simulator, QUESTION, stream=True, stream_options={"include_usage": True})
    assert "".join(chunk.choices[0].delta.content for chunk in chunks) == "116"
    assert last.usage.completion_tokens == 2


def test_the_ollama_client_on_the_demo_fleet():
    with build(["--time-scale", "0"]) as simulator:
        client = ollama.Client(simulator.urls[1])
        assert list(client.pull("mistral:7b", stream=True))[-1].status == "success"
        client.create("mine", from_="mistral:7b", parameters={"num_ctx": 8192})
        client.copy("mine", "yours")
        client.delete("mine")
        assert client.list().models[0].model == "yours:latest"
        assert client.show("yours").capabilities == ["completion"]
        assert list(client.chat("yours", [{"role": "user", "content": "Hi"}], stream=True))[-1].done
        assert [model.context_length for model in client.ps().models] == [8192]


@pytest.mark.parametrize("option", ["--success-rate=80", "--time-scale=-1"])
def test_a_bad_value_names_its_option(option):
    with pytest.raises(SlotbenchError, match=option.partition("=")[0]):
        build([option])


def test_the_process_announces_itself_logs_matches_and_ends_cleanly(arguments):
    command = [sys.executable, "-m", "benchmarks.simulator", *arguments, "--debug"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=Path(__file__).parents[3], text=True, **pipes) as process:
        try:
            Api(process.stdout.readline().split()[-1]).ask("llama", QUESTION.replace("box", "tin"))
        finally:
            process.terminate()
        assert "aime/1, distance 0.0" in process.stderr.read()
    assert process.returncode == 0


def test_aime_is_read_page_by_page():
    @Request.application
    def rows(request):
        page = [{"row": ROWS[int(request.args["offset"])]}]
        body = json.dumps({"rows": page, "num_rows_total": len(ROWS)})
        return Response(body, 200 if request.args["split"] == "train" else 404)

    server = make_server("127.0.0.1", 0, rows)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    url = f"http://127.0.0.1:{server.port}/rows"
    try:
        assert [task.check["expect"] for task in load_dataset("aime", "train", url)] == ["116", "25"]
        with pytest.raises(SlotbenchError, match="split test"):
            load_dataset("aime", "test", url)
    finally:
        server.shutdown()
