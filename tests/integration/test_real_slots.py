"""From installed models to warm slots on two real instances, each started with a plain taskset."""

import re

import pytest

from plugins.module_utils._servers.messages import FOREVER
from plugins.module_utils._servers.ollama import OllamaClient
from plugins.module_utils._types.layout import SLOTS
from plugins.module_utils._types.reply import Request
from tests.playbooks import Operator
from tests.real_ollama import COPIED_FROM, COPIED_TAG, MODELS, SMALLEST, real_instances

pytestmark = pytest.mark.real
SHORT = {"benchmark_num_predict": 60, "benchmark_thresholds": {"min_quality_score": 0, "min_tokens_per_sec": 1}}


def test_one_quantization_of_each_model_ends_up_warm_on_the_right_ports(tmp_path):
    with real_instances(pinned=True) as instances:
        clients = {"general": OllamaClient(instances[0].url), "coding": OllamaClient(instances[1].url)}
        operator = Operator(tmp_path, [each.url for each in instances], benchmark_profile="classic", **SHORT)
        operator.variables.update(benchmark_coding_patterns=["360m"], benchmark_adopt="always")
        operator.play("03_benchmark")
        selection = operator.selection()
        assert selection["all_metrics"].keys() == MODELS.keys()
        assert [selection[slot.key][:12] for slot in SLOTS if selection[slot.key] != "none"] == [SMALLEST, COPIED_FROM]
        assert "same weights" in selection["left_out"][COPIED_TAG]
        assert [instance["num_thread"] for instance in selection["instances"]] == [1, 1]
        assert not any(client.resident() for client in clients.values())

        printed = operator.play("04_models").output
        for category, client in clients.items():
            chosen = {selection[slot.key] for slot in SLOTS if slot.category == category} - {"none"}
            runners = client.resident()
            assert {client.show(each.name).weights for each in runners} == {
                selection["all_metrics"][name]["weights"] for name in chosen
            }
            for runner in runners:
                assert re.search(rf"{client.url}.*{re.escape(runner.name.removesuffix(':latest'))}", printed)
                client.generate(Request(runner.name, "Hi", {"num_predict": 4}), 60)
        assert operator.play("04_models").changed == 0

        before = [sorted(runner.name for runner in client.resident()) for client in clients.values()]
        operator.play("03_benchmark")
        assert [sorted(runner.name for runner in client.resident()) for client in clients.values()] == before
        # A reload by the plain calls above, or by the benchmark, would have set the default expiry.
        assert {runner.keep_alive_left() for client in clients.values() for runner in client.resident()} == {FOREVER}


def test_an_instance_killed_and_restarted_mid_run(tmp_path):
    with real_instances(1, pinned=True) as (instance,):
        operator = Operator(tmp_path, [instance.url], benchmark_models=[SMALLEST], **SHORT)
        operator.variables["model_category_overrides"] = {SMALLEST: "general"}  # or a long race would decide that
        playbook = operator.start("03_benchmark")
        assert any(line.startswith("Plan:") for line in playbook.stdout)
        instance.restart()
        output, _ = playbook.communicate()
        assert playbook.returncode == 0, output
        figures = operator.selection()["all_metrics"][SMALLEST]
        assert min(figures["coding_asked"], figures["general_asked"]) >= 8
        assert figures["coding_unmeasured"] == figures["general_unmeasured"] == 0
