"""What becomes of model_selection.json, and of results that cannot be written."""

import json
import re
import shlex

import pytest

from benchmarks.simulator import Fleet, Model, Simulator
from tests.copies import use_copy
from tests.playbooks import ROOT, Operator


@pytest.fixture
def simulator():
    models = [Model(name, size_gb=1, tokens_per_sec=30) for name in ("chat:1b", "a-coder:1b")]
    with Simulator(Fleet(models, time_scale=0)) as running:
        yield running


def test_a_result_awaits_approval_and_the_printed_command_adopts_it_beside_a_hand_edit(tmp_path, simulator):
    operator = Operator(tmp_path, simulator.urls, benchmark_profile="classic")
    assert "This is the first selection." in operator.play("03_benchmark").output
    edited = json.dumps({**operator.selection(), "slot1_general": "mine:7b"})
    (file := operator.results / "model_selection.json").write_text(edited)

    waiting = operator.play("03_benchmark", benchmark_adopt="never").output
    assert "awaits your approval" in waiting and "Slot 1 would go from mine:7b to chat:1b." in waiting
    assert file.read_text() == edited

    simulator.log.clear()
    _, playbook, *options = shlex.split(re.search("ansible-playbook .*report_adopt=true.*", waiting)[0])
    adopted = operator.play(tmp_path / playbook, *options).output
    assert "Slot 1 went from mine:7b to chat:1b." in adopted and "-e slot1_model=mine:7b" in adopted
    assert (operator.selection()["slot1_general"], simulator.log) == ("chat:1b", [])
    assert operator.newest("model_selection_kept_*.json").read_text() == edited

    file.write_text(real := json.dumps({**operator.selection(), "simulated": False}))
    held = operator.play("03_benchmark")
    assert "was measured on a real server" in held.text and "No slot changed." in held.text
    assert file.read_text() == real


@pytest.mark.parametrize(
    ("playbook", "printed"), [("03_benchmark", "General (locked)"), ("evaluate", "🏆"), ("summarize", "Invented")]
)
def test_results_that_cannot_be_written_are_printed_and_saved_elsewhere(tmp_path, simulator, playbook, printed):
    operator = Operator(
        tmp_path,
        simulator.urls,
        benchmark_profile="classic",
        benchmark_models="chat:1b",
        evaluate_endpoints=f"{simulator.urls[0]}/v1",
        benchmark_runs=1,
        summary_chat=ROOT / "roles" / "summary" / "files" / "example-chat.txt",
        summary_results_dir=tmp_path / "results",
        summary_threads=2,
    )
    # The results folder's disk is full from the first reply on.
    fills = (
        """os.write(os.open("/dev/full", os.O_WRONLY), b"x") if path.parent.name == "results" and b'"text"' in data"""
    )
    use_copy(operator, {"os.fsync(file.fileno())": f"{fills} else None"})
    copy = tmp_path / "collections" / "ansible_collections" / "slotbench" / "ollama"
    played = operator.play(copy / "playbooks" / f"{playbook}.yml", fails=True)

    [rescued] = (operator.state / "unsaved").iterdir()
    assert printed in played.text and f"No space left on device. The record is safe in {rescued}" in played.text
    record = json.loads(rescued.read_text())
    replies = record["runs" if playbook == "summarize" else "replies"]
    assert len(replies) > 1 and all(reply["text"] for reply in replies)
    assert not (operator.results / "model_selection.json").exists()
