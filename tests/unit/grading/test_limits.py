"""No check outlasts its limit, whatever the reply or the suite's pattern; and all of it works from a zip."""

import os
import subprocess
import sys
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from plugins.module_utils._grading import checks
from plugins.module_utils._types.task import PASSED, WRONG, Task

CHECKS = [
    {"type": "number", "expect": "7"},
    {"type": "text", "accept": ["seven"], "not": ["b"]},
    {"type": "choice", "options": ["b", "seven", "c"], "expect": 2},
    {"type": "output", "expect": "7"},
    {"type": "rules", "rules": {"json": "7", "sentences": [0, 0], "bullets": [9, 9], "ends_with": "z"}},
    {"type": "code", "function": "f", "stub": "def f():\n", "cases": [{"args": "[]", "expect": "1"}]},
]
PIECES = ["9", " ", "\n", "(", "`", "*", "1, ", "b, ", "\\boxed{", "answer is ", "def f(", "```\nx\n", "\u0301\u0316"]


@pytest.mark.parametrize("piece", PIECES)
def test_odd_text_gets_a_small_verdict_soon(piece):
    reply = "x" + piece * (100_000 // len(piece)) + "x"
    for check in CHECKS:
        task, started = Task("suite/1", "general", "Well?", check), time.process_time()
        verdict = checks.grade(task, reply)
        assert time.process_time() - started < 3  # quadratic time would be minutes
        assert verdict.status == WRONG
        assert len(verdict.answer) <= checks.MAX_ANSWER_CHARS
        assert len(verdict.reason) <= checks.MAX_REASON_CHARS


def test_a_pattern_that_backtracks_gets_a_verdict_in_a_thread_without_a_sandbox(monkeypatch):
    monkeypatch.setenv("PATH", "")
    task = Task("suite/1", "general", "Well?", {"type": "rules", "rules": {"matches": "([a-z]+ ?)+"}})
    words = "the sea is calm tonight and the boats drift slowly home"
    before = os.times()
    with ThreadPoolExecutor() as pool:
        statuses = [verdict.status for verdict in pool.map(checks.grade, [task] * 2, [words, words + "."])]
    assert statuses == [PASSED, WRONG]
    assert sum(os.times()[:4]) - sum(before[:4]) < 1


def test_the_oldest_python_grades_from_a_zip_and_its_version_covers_every_file(tmp_path, sandbox):
    folder = Path(checks.__file__).parents[1]
    with zipfile.ZipFile(tmp_path / "payload.zip", "w") as archive:
        for path in [*folder.glob("*.py"), *folder.glob("_grading/*.py"), *folder.glob("_types/*.py")]:
            archive.write(path, "ours" / path.relative_to(folder))
        for package in ("ours", "ours/_grading", "ours/_types"):
            archive.writestr(f"{package}/__init__.py", "")
    program = """
from ours._grading import checks
check = {"type": "code", "function": "f", "test": "import numpy\\ndef check(f): numpy.testing.assert_allclose(f(), 1)"}
verdict = checks.grade(checks.Task("s/1", "coding", "?", check), "f = lambda: 1")
print(checks.GRADER_VERSION, len(checks._MODULES), verdict.status)
"""
    python = os.environ.get("SLOTBENCH_TEST_PYTHON39", sys.executable)
    printed = subprocess.check_output([python, "-c", program], env={**os.environ, "PYTHONPATH": archive.filename})
    assert printed.decode().split() == [checks.GRADER_VERSION, str(len(list(folder.glob("_grading/*.py")))), PASSED]
