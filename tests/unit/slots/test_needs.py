"""benchmark_needs, against the simulator."""

from dataclasses import replace

import pytest

from benchmarks.simulator import Fault, Model
from plugins.module_utils._errors import InputError
from plugins.module_utils._types.task import TOOLS, Task
from plugins.plugin_utils._suites.loader import load_suites
from tests.playbooks import ROOT
from tests.unit.slots.conftest import SUMS

TOOL_TASKS = load_suites([TOOLS], ROOT)


def test_a_known_lack_costs_no_inference(rig):
    able = Model("able:1", capabilities=["vision"], context_length=65536, success_rate=1)
    bench = rig(able, Model("blind:1", context_length=8192))
    needs = {"general": {"vision": True}, "coding": {"context": 32768}}
    selection = bench.run("verified", benchmark_needs=needs)
    assert selection["slot1_general"] == "able:1"
    assert "8,192 tokens of context" in selection["left_out"]["blind:1"]
    assert "does not accept images" in selection["left_out"]["blind:1"]
    assert {event.model for event in bench.sim.log} == {"able:1"}


def test_the_tools_flag_proves_nothing(rig):
    def coder(name, speed, tools):
        return Model(
            name, tokens_per_sec=speed, capabilities=["tools"], success_rate={"coding": 1, "general": 0, "tools": tools}
        )

    bench = rig(
        coder("flagged-coder:1", 40, 0.1), coder("able-coder:1", 10, 1), Model("plain-coder:1"), tasks=TOOL_TASKS
    )
    tasks = [*SUMS, *(replace(task, category=TOOLS) for task in TOOL_TASKS)]
    selection = bench.run("verified", tasks=tasks, benchmark_needs={"coding": {"tools": True}})
    assert (selection["slot3_coding"], selection["slot4_coding"]) == ("able-coder:1", "none")
    assert "tool calls right" in bench.metrics["flagged-coder:1"]["ineligible_because"]
    assert bench.metrics["plain-coder:1"]["coding_asked"] == 0


def test_a_context_is_measured_at_and_lets_long_tasks_run_and_costs_no_stored_reply(rig):
    long = Task("long/1", "coding", "word " * 9000 + "What is 2 + 2?", {"type": "number", "expect": "4"}, "4")
    bench = rig(Model("coder:1", success_rate=1, context_length=32768), tasks=[long])
    bench.run("verified", tasks=[long, *SUMS], benchmark_models="coder:1")
    assert bench.metrics["coder:1"]["coding_unmeasured"] == 1
    selection = bench.run(
        "verified", tasks=[long, *SUMS], benchmark_models="coder:1", benchmark_needs={"coding": {"context": 16384}}
    )
    assert [(event.task, event.options["num_ctx"]) for event in bench.generations() if event.task] == [
        ("long/1", 16384)
    ]
    assert [entry["context"] for entry in selection["decisions"] if entry["slot"] == 3] == [16384]


def test_the_wait_is_measured_on_finalists_and_estimated_otherwise(rig):
    def chat(name, speed, prompt_speed):
        return Model(name, tokens_per_sec=speed, prompt_tokens_per_sec=prompt_speed, success_rate=1)

    bench = rig(chat("reader:1", 20, 200), chat("plodder:1", 30, 40), Model("poor:1", success_rate=0))
    wait = bench.run("verified")["decisions"][0]["wait"]
    assert (wait["prompt_tokens"], wait["measured"]) == (4000, False)

    needs = {"general": {"prompt_tokens": 3000, "max_wait_s": 30}}
    first = bench.run("verified", benchmark_needs=needs)["decisions"][0]
    assert (first["model"], first["wait"]["measured"]) == ("reader:1", True)
    assert first["wait"]["seconds"] == pytest.approx(15, 0.1)
    assert bench.metrics["plodder:1"]["waits"]["3000"] == pytest.approx(75, 0.1)
    long = [(event.model, len(event.prompt) > 5000) for event in bench.generations() if len(event.prompt) > 500]
    assert sorted(long) == [("plodder:1", False), ("reader:1", False), ("reader:1", True)]

    bench.run("verified", benchmark_needs=needs)
    assert all(len(event.prompt) < 500 for event in bench.generations())


def test_new_weights_and_pins_cost_no_stored_reply(rig):
    bench = rig(Model("a:1"), Model("b:1"), Model("e:1", capabilities=["embedding"]))
    bench.run("verified")
    asked = {(event.model, event.task) for event in bench.generations() if event.task}
    assert bench.run("verified", slot1_model="b:1", benchmark_weights={"speed": 0})["slot1_general"] == "b:1"
    assert not asked & {(event.model, event.task) for event in bench.generations()}
    with pytest.raises(InputError, match="slot2_model names e:1, which cannot hold a slot"):
        bench.run("verified", slot2_model="e:1")


def test_a_task_that_cannot_be_answered_holds_up_no_check(rig):
    models = [
        Model(f"m{n}:1", success_rate=0.8, faults=[Fault("500", prompt="general, what is 1 +")]) for n in range(5)
    ]
    few = [task for task in SUMS if int(task.id.rpartition("-")[2]) < 8]
    selection = rig(*models).run(
        "verified", tasks=few, benchmark_needs={"general": {"prompt_tokens": 1000, "max_wait_s": 600}}
    )
    assert selection["decisions"][0]["wait"]["measured"]


def test_a_need_that_unnamed_holders_were_never_checked_for_takes_a_full_run(rig):
    bench = rig(Model("a:1", success_rate=1), Model("b:1", success_rate=1), Model("short:1", context_length=2048))
    first = bench.run("verified", benchmark_needs={"general": {"prompt_tokens": 500, "max_wait_s": 600}})
    needs = {category: {"prompt_tokens": 3900, "max_wait_s": 600} for category in ("coding", "general")}
    assert (
        "cannot hold a prompt"
        in bench.run("verified", first, benchmark_needs=needs, benchmark_exclude="a*")["left_out"]["short:1"]
    )
    bench.run("verified", first, benchmark_needs=needs, benchmark_models="b:1")
    assert "a:1 would hold a slot" in bench.scored["needs_full_run"]
