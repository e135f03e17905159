"""The clients' files. Real clients read them in tests/integration/models."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest
import yaml

from plugins.plugin_utils._clients.files import write_clients


@pytest.fixture
def reports(host):
    host.fleet.max_loaded = 4
    result = host.serve(
        {"all_metrics": {"thinker:1b": {"thinking": "off"}}},
        slot1_model="none",
        slot3_model="thinker:1b",
        benchmark_needs={"coding": {"context": 16384}},
        models_also_warm=[{"model": "embed:1b"}],
    )
    return [*result.slots, *result.also_warm]


def environment(path):
    script = 'set -a; . "$0"; "$1" -c "import json, os; print(json.dumps(dict(os.environ)))"'
    done = subprocess.run(
        ["/bin/sh", "-c", script, path, sys.executable], env={"OLLAMA_API_KEY": "k"}, capture_output=True, check=True
    )
    return json.loads(done.stdout)


def test_every_client_gets_each_slot_at_its_port_and_context(host, reports, tmp_path):
    general, coding = (f"{url}/v1" for url in host.simulator.urls)
    expected = {f"slotbench/slot{n}": (general, 4096) if n in (2, 5) else (coding, 16384) for n in (2, 5, 3, 4, 6)}
    assert len(write_clients(tmp_path, reports, has_key=False)) == 6
    assert write_clients(tmp_path, reports, has_key=False) == []

    def read(name):
        return yaml.safe_load((tmp_path / name).read_text())

    litellm = {
        entry["model_name"]: {**entry["litellm_params"], **entry["model_info"]}
        for entry in read("litellm.yaml")["model_list"]
    }
    assert litellm.pop("embed:1b")["mode"] == "embedding"
    assert (litellm.pop("general"), litellm.pop("coding")) == (litellm["slotbench/slot2"], litellm["slotbench/slot3"])
    assert {name: (each["api_base"], each["max_input_tokens"]) for name, each in litellm.items()} == expected
    assert [name for name, each in litellm.items() if each.get("reasoning_effort") == "none"] == ["slotbench/slot3"]

    *chatting, embedding = read("continue.yaml")["models"]
    assert {m["model"]: (m["apiBase"], m["defaultCompletionOptions"]["contextLength"]) for m in chatting} == expected
    assert (chatting[0]["capabilities"], embedding["roles"]) == (["tool_use"], ["embed"])
    assert [m["model"] for m in chatting if "requestOptions" in m] == ["slotbench/slot3"]

    sizes, aider = (
        read("aider.model.metadata.json"),
        {each["name"]: each["extra_params"] for each in read("aider.model.settings.yml")},
    )
    assert {name[7:]: (each["api_base"], sizes[name]["max_input_tokens"]) for name, each in aider.items()} == expected
    assert [name for name, each in aider.items() if "extra_body" in each] == ["openai/slotbench/slot3"]

    webui = environment(tmp_path / "open-webui.env")
    bases, connections = webui["OPENAI_API_BASE_URLS"].split(";"), json.loads(webui["OPENAI_API_CONFIGS"])
    listed = {name: bases[int(index)] for index, each in connections.items() for name in each["model_ids"]}
    assert listed == {name: base for name, (base, _) in expected.items()}
    assert (webui["RAG_EMBEDDING_MODEL"], webui["RAG_OPENAI_API_BASE_URL"]) == ("embed:1b", general)


def test_names_stay_text_and_a_key_is_only_named(reports, tmp_path):
    name = "a'b\"$(exit 1)\n: {x}"
    write_clients(tmp_path, [*reports[:6], replace(reports[6], name=name)], has_key=True)
    webui = environment(tmp_path / "open-webui.env")
    assert (webui["RAG_EMBEDDING_MODEL"], webui["OPENAI_API_KEYS"]) == (name, "k;k")
    last = yaml.safe_load((tmp_path / "litellm.yaml").read_text())["model_list"][-1]
    assert (last["model_name"], last["litellm_params"]["api_key"]) == (name, "os.environ/OLLAMA_API_KEY")


def test_a_slot_that_is_left_cold_is_offered_to_no_client(host, tmp_path):
    write_clients(tmp_path, host.serve(single=True).slots, has_key=False)
    names = [each["model_name"] for each in yaml.safe_load((tmp_path / "litellm.yaml").read_text())["model_list"]]
    assert sorted(names) == ["coding", "general", "slotbench/slot1", "slotbench/slot2", "slotbench/slot3"]
    write_clients(tmp_path, host.serve(**{f"slot{n}_model": "none" for n in range(1, 7)}).slots, has_key=False)
    assert not [path.name for path in tmp_path.glob("*.*") if "slot1" in path.read_text() and path.suffix != ".json"]
    assert not list(tmp_path.glob("aider*"))
