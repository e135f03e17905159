"""The `tools` suite: its mix, and that only the right calls pass."""

from collections import Counter
from pathlib import Path

import pytest

from plugins.module_utils._grading.checks import grade
from plugins.module_utils._types.task import PASSED, ToolCall
from plugins.plugin_utils._suites.builtin import authored_tasks
from plugins.plugin_utils._suites.builtin_order import BLOCK
from plugins.plugin_utils._suites.loader import load_suites

TASKS = load_suites(["tools"], Path())
CALLING = [task for task in TASKS if task.check["type"] == "calls" and task.check["expect"]]
TYPES = {"string": str, "integer": int, "boolean": bool, "array": list}


def passes(task, text="", calls=()):
    return grade(task, text, calls=list(calls)).status == PASSED


def test_every_block_shares_its_tools_and_has_the_same_mix():
    tasks = authored_tasks("tools")
    assert len({task["id"] for task in tasks}) == len({task["prompt"] for task in tasks}) == len(tasks) == 40
    for block in (tasks[start : start + BLOCK] for start in range(0, len(tasks), BLOCK)):
        assert all(task["tools"] == block[0]["tools"] for task in block)
        mix = Counter(task["kind"] for task in block)
        assert mix == {"choose": 2, "arguments": 2, "two_calls": 1, "use_result": 2, "no_call": 1}


def test_a_model_that_never_calls_passes_at_most_a_quarter():
    passed = [passes(task, task.reference or "I cannot do that.") for task in TASKS]
    assert [sum(passed[start : start + BLOCK]) for start in range(0, len(TASKS), BLOCK)] == [2] * 5


@pytest.mark.parametrize("task", CALLING, ids=lambda task: task.id)
def test_the_expected_calls_fit_the_schema_and_no_others_pass(task):
    calls = [ToolCall(**call) for call in task.check["expect"]]
    assert passes(task, calls=calls)
    assert not passes(task, calls=calls[1:])
    assert not passes(task, calls=[*calls, calls[0]])
    for position, call in enumerate(calls):
        schema = next(tool.parameters for tool in task.tools if tool.name == call.name)
        assert set(schema.get("required", ())) <= set(call.arguments)
        for name, value in call.arguments.items():
            assert type(value) is TYPES[schema["properties"][name]["type"]]
            other = ToolCall(call.name, call.arguments | {name: not value if value is True else value * 2})
            assert not passes(task, calls=[*calls[:position], other, *calls[position + 1 :]])


@pytest.mark.parametrize("task", [task for task in TASKS if task.tool_results], ids=lambda task: task.id)
def test_a_result_holds_the_answer_and_calling_again_fails(task):
    (result,) = task.tool_results
    assert not passes(task, calls=[result.call])
    if task.check["type"] == "text":
        assert task.reference in result.content
        assert task.reference not in task.prompt
