"""Our verdicts against those that others published."""

import json
import os
from pathlib import Path

import pytest

from plugins.module_utils._grading.checks import grade
from plugins.module_utils._types.task import PASSED
from plugins.plugin_utils._suites.entries import task_from_entry
from plugins.plugin_utils._suites.loader import load_suites

DATA = Path(__file__).parents[4] / "shared" / "data"

pytestmark = pytest.mark.skipif(not DATA.is_dir() and os.environ.get("CI") != "true", reason=f"no data in {DATA}")

# The lines of code_replies.jsonl that hold a right function which the publisher's grader failed.
DISAGREEMENTS = {
    7: "prose follows code that has no fence",
    50: "another function, which it does not use, breaks off",
    56: "prose follows code that has no fence",
    62: "its example call uses an undefined name",
    137: "its last example call breaks off",
    198: "a [PYTHON] tag stands inside the fence",
    218: "its helper is in a later block",
    233: "an empty fence comes first",
    248: "an empty fence follows code that has none",
    255: "an empty fence comes first",
    256: "an empty fence comes first",
    263: "empty fences follow code that has none",
}


def records(name):
    return [json.loads(line) for line in (DATA / name).read_text(encoding="utf-8").splitlines()]


def test_every_humaneval_solution_passes(sandbox):
    tasks = load_suites(["HumanEval.jsonl.gz"], DATA)
    assert [grade(task, task.reference).status for task in tasks] == [PASSED] * 164


def test_code_replies(sandbox):
    differing = {}
    for line, record in enumerate(records("code_replies.jsonl"), 1):
        entry = {"prompt": record["signature"], "function": record["entry_point"], "test": record["test"]}
        verdict = grade(task_from_entry(entry, "published", "coding", 1), record["reply"])
        if (verdict.status == PASSED) != record["passed"]:
            differing[line] = verdict.status
    assert differing == dict.fromkeys(DISAGREEMENTS, PASSED)


def test_math_replies():
    problems = zip(load_suites(["math_replies.jsonl"], DATA), records("math_replies.jsonl"), strict=True)
    agreed = [
        (grade(task, reply["reply"]).status == PASSED) == reply["passed"]
        for task, record in problems
        for reply in record["replies"]
    ]
    assert agreed == [True] * 800
