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


def records(name):
    return [json.loads(line) for line in (DATA / name).read_text(encoding="utf-8").splitlines()]


def test_every_humaneval_solution_passes(sandbox):
    tasks = load_suites(["HumanEval.jsonl.gz"], DATA)
    assert [grade(task, task.reference).status for task in tasks] == [PASSED] * 164


def test_code_replies(sandbox):
    agreed = []
    for record in records("code_replies.jsonl"):
        entry = {"prompt": record["signature"], "function": record["entry_point"], "test": record["test"]}
        verdict = grade(task_from_entry(entry, "published", "coding", 1), record["reply"])
        agreed.append((verdict.status == PASSED) == record["passed"])
    assert sum(agreed) / len(agreed) >= 0.98


def test_math_replies():
    problems = zip(load_suites(["math_replies.jsonl"], DATA), records("math_replies.jsonl"), strict=True)
    agreed = [
        (grade(task, reply["reply"]).status == PASSED) == reply["passed"]
        for task, record in problems
        for reply in record["replies"]
    ]
    assert sum(agreed) / len(agreed) >= 0.995
