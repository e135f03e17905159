"""The real LiteLLM proxy and the real aider, on the files that 04_models.yml wrote for two real instances."""

import json
import os
import re
import secrets
import shlex
import shutil
import socket
import subprocess
from contextlib import contextmanager, suppress

import pytest
import requests

from plugins.module_utils._servers.messages import FOREVER
from plugins.module_utils._servers.ollama import OllamaClient
from plugins.module_utils._types.layout import SLOTS
from tests.conftest import require
from tests.integration.models.registry import certify, registry
from tests.playbooks import ROOT, Operator, wait_for
from tests.real_ollama import SMALLEST, model_store, real_instances

pytestmark = pytest.mark.real

PAGE = (ROOT / "docs/clients.md").read_text()
PULLED = "smollm2:135m-q4"
OWN_OPTIONS = {"keep_alive": 0, "num_ctx": 1024, "options": {"num_ctx": 1024, "num_thread": 3}}
KEY = f"sk-{secrets.token_hex(32)}"
AUTHORIZED = {"Authorization": f"Bearer {KEY}"}
NOTHING = {"format_version": 1, **{slot.key: "none" for slot in SLOTS}}


def documented(program, operator):
    """The page's command, on this operator's files."""
    require(shutil.which(program), f"{program} is not on PATH")
    line = re.search(rf"^{program} .*", PAGE, re.MULTILINE)[0]
    return [word.replace("benchmarks/results", str(operator.results)) for word in shlex.split(line, comments=True)]


def offline(home):
    """Neither client is to fetch its list of prices."""
    cache = home / ".aider/caches/model_prices_and_context_window.json"
    cache.parent.mkdir(parents=True, exist_ok=True)
    cache.write_text('{"none": {}}')
    return {"PATH": os.environ["PATH"], "HOME": str(home), "LITELLM_LOCAL_MODEL_COST_MAP": "True"}


@contextmanager
def litellm(operator):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command, log = [*documented("litellm", operator), "--port", str(port)], operator.folder / "litellm.log"
    with log.open("w") as file:
        proxy = subprocess.Popen(
            command,
            env={**offline(operator.folder), "LITELLM_MASTER_KEY": KEY},
            cwd=operator.folder,
            stdout=file,
            stderr=file,
        )

    def is_up():
        assert proxy.poll() is None, log.read_text()
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    try:
        wait_for(is_up, 300)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        proxy.kill()
        proxy.wait()


def chat(url, model, **more):
    body = {"model": model, "messages": [{"role": "user", "content": "Hi"}], "max_tokens": 4, **OWN_OPTIONS, **more}
    response = requests.post(f"{url}/chat/completions", json=body, headers=AUTHORIZED, timeout=300)
    assert response.ok, response.text
    assert response.json()["choices"][0]["message"]["content"]


def count(instances, text):
    return [each.log.read_text().count(text) for each in instances]


def loads(instances):
    return count(instances, "runner started in")


def is_pinned(instances):
    return [[each.keep_alive_left() for each in OllamaClient(i.url).resident()].count(FOREVER) for i in instances]


def test_real_clients_reach_the_slots_and_disturb_none(tmp_path):
    certificate = certify(tmp_path)
    with (
        real_instances(pinned=True, env={"SSL_CERT_FILE": str(certificate)}) as instances,
        registry(model_store(), PULLED, certificate) as published,
    ):
        operator = Operator(tmp_path, [each.url for each in instances], ollama_num_thread=1)
        path, coding = operator.results / "model_selection.json", OllamaClient(instances[1].url)
        operator.results.mkdir()
        selection = {**NOTHING, "slot1_general": SMALLEST, "slot3_coding": "smollm2:135m-fp16"}
        path.write_text(json.dumps(selection))
        operator.play("04_models")
        before = loads(instances)
        assert all(before)

        with litellm(operator) as url:
            listed = {
                each["id"] for each in requests.get(f"{url}/models", headers=AUTHORIZED, timeout=60).json()["data"]
            }
            assert listed == {"general", "coding", "slotbench/slot1", "slotbench/slot3"}
            for name in listed:
                chat(url, name)
            chat(url, "coding", extra_body={"model": SMALLEST, **OWN_OPTIONS})
            assert (loads(instances), is_pinned(instances)) == (before, [1, 1])
            wait_for(lambda: count(instances, "/v1/chat/completions") == [2, 3])

            weights = coding.show(PULLED).weights
            coding.delete(PULLED)
            assert not (instances[0].store / "blobs" / f"sha256-{weights}").exists()
            path.write_text(json.dumps({**selection, "slot3_coding": published}))
            printed = operator.play("04_models").text
            assert f"Pulled {published}" in printed
            assert "is unchanged" in printed
            before = loads(instances)
            chat(url, "slotbench/slot3")
            assert [coding.show(each.name).weights for each in coding.resident()] == [weights]

        own = [{"name": "aider/extra_params", "extra_params": {"max_tokens": 4, "keep_alive": 0, "num_ctx": 1024}}]
        (tmp_path / ".aider.model.settings.yml").write_text(json.dumps(own))
        quiet = ["--no-git", "--no-check-update", "--no-analytics", "--no-show-release-notes", "--no-pretty"]
        command = [*documented("aider", operator), *quiet, "--chat-mode", "ask", "--message", "Hi"]
        # After a reply that was cut short it offers to open a web page, which is declined.
        done = subprocess.run(command, env=offline(tmp_path), cwd=tmp_path, input="n\n", capture_output=True, text=True)
        assert "openai/slotbench/slot3" in done.stdout, done.stdout + done.stderr
        assert "Warning for" not in done.stdout
        assert re.search(r"Output tokens: ~[1-9].* of 1,024|, [1-9]\d* received", done.stdout), done.stdout
        wait_for(lambda: count(instances, "/v1/chat/completions")[1] > 4, 10)
        assert (loads(instances), is_pinned(instances)) == (before, [1, 1])
        operator.play("status")


def test_a_simulated_selection_is_not_served_on_a_real_server(tmp_path):
    with real_instances(1) as (instance,):
        operator = Operator(tmp_path, [instance.url])
        operator.results.mkdir()
        selection = {**NOTHING, "slot1_general": SMALLEST, "simulated": True}
        (operator.results / "model_selection.json").write_text(json.dumps(selection))
        assert "made on the simulator" in operator.play("04_models", fails=True).text
        assert not OllamaClient(instance.url).resident()
