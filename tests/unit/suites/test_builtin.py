"""The built-in suites: their make-up and order, and that right replies pass and wrong ones fail."""

import contextlib
import io
import itertools
import json
from collections import Counter
from pathlib import Path

import pytest

from plugins.module_utils._grading.checks import grade
from plugins.module_utils._types.task import PASSED, WRONG
from plugins.plugin_utils._suites.builtin import authored_tasks, builtin_entries
from plugins.plugin_utils._suites.builtin_order import BLOCK
from plugins.plugin_utils._suites.loader import load_suites

SUITES = ("coding", "general")
PAIRS = [pair for name in SUITES for pair in zip(load_suites([name], Path()), authored_tasks(name), strict=True)]

NON_ANSWERS = (
    "",
    "I am sorry, but I cannot help with that.",
    ", ".join(map(str, range(400))),
    "\n".join(map(str, range(400))),
)


def tasks_where(condition):
    chosen = [(task, authored) for task, authored in PAIRS if condition(authored)]
    return pytest.mark.parametrize(("task", "authored"), chosen, ids=[task.id for task, _ in chosen])


def passing(task, replies):
    return [reply for reply in replies if grade(task, reply).status != WRONG]


@pytest.mark.parametrize("suite", SUITES)
def test_a_suite_has_120_distinct_short_tasks_of_its_category(suite):
    tasks = load_suites([suite], Path())
    assert len({task.id for task in tasks}) == len({task.prompt for task in tasks}) == len(tasks) == 120
    assert {task.category for task in tasks} == {suite}
    assert max(len(task.prompt) for task in tasks) < 500
    assert all(len(task.reference) < 2 * task.max_tokens for task in tasks)  # a token has more than two characters


def test_codebench_is_four_of_the_coding_tasks_with_no_limit_of_its_own():
    entries = builtin_entries("codebench")
    assert {entry["id"] for entry in entries} == {"fibonacci", "binary_search", "is_palindrome", "is_anagram"}
    coding = {entry["id"]: entry for entry in builtin_entries("coding")}
    assert all(entry.items() < coding[entry["id"]].items() and "max_tokens" not in entry for entry in entries)


@pytest.mark.parametrize("suite", SUITES)
def test_the_first_blocks_have_about_the_whole_mix_of_kinds(suite):
    kinds = [task["kind"] for task in authored_tasks(suite)]
    for kind, total in Counter(kinds).items():
        for length in range(BLOCK, len(kinds), BLOCK):
            assert abs(kinds[:length].count(kind) - length * total / len(kinds)) <= 1.5, (kind, length)


@pytest.mark.parametrize("suite", SUITES)
def test_most_prompts_start_with_the_line_that_the_one_before_left_in_the_cache(suite):
    openings = [task.prompt.partition("\n")[0] for task in load_suites([suite], Path())]
    assert sum(one == other for one, other in itertools.pairwise(openings)) > 0.75 * len(openings)


@tasks_where(lambda authored: "function" not in authored)
def test_the_reference_passes_and_non_answers_fail(task, authored):
    assert grade(task, task.reference).status == PASSED
    assert passing(task, [task.prompt, authored.get("passage", ""), *NON_ANSWERS]) == []


@tasks_where(lambda authored: "output" in authored)
def test_an_output_is_what_the_code_prints(task, authored):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(authored["code"], {})
    assert printed.getvalue() == authored["output"] + "\n"
    assert passing(task, [authored["code"], authored["output"] + "0", authored["output"][:-1]]) == []


@tasks_where(lambda authored: "number" in authored)
def test_a_number_passes_after_working_and_its_neighbours_fail(task, authored):
    right = authored["number"]
    assert right > 0
    assert grade(task, f"2 * 3 = 6\nAnswer: {right}").status == PASSED
    assert passing(task, [f"Answer: {wrong}" for wrong in (right - 1, right + 1, -right, right * 10)]) == []


@tasks_where(lambda authored: "text" in authored)
def test_a_rival_fails_alone_or_beside_the_answer(task, authored):
    right, rivals = authored["text"], authored["not"]
    assert len(rivals) >= 2
    assert passing(task, [*rivals, ", ".join([*rivals, right]), f"{right} or {rivals[0]}"]) == []


@tasks_where(lambda authored: "rules" in authored)
def test_rules_fail_a_reply_that_rambles_or_barely_starts(task, authored):
    rambling = f"{task.reference}\n" + "Here is some more text that nobody asked for. " * 4
    assert passing(task, [rambling, task.reference[:3]]) == []


@tasks_where(lambda authored: "json" in authored.get("rules", ()))
def test_json_passes_in_a_fence_with_any_layout(task, authored):
    assert grade(task, f"```json\n{json.dumps(authored['rules']['json'], indent=2)}\n```").status == PASSED
