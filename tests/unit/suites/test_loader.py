import gzip
import json
import re
from dataclasses import asdict
from pathlib import Path

import pytest

from plugins.module_utils._errors import InputError
from plugins.module_utils._grading.checks import grade
from plugins.module_utils._types.task import PASSED, Task
from plugins.plugin_utils._suites import files, loader
from plugins.plugin_utils._suites.loader import load_suites

HEAD = "category: general\ntasks:\n  - prompt: Why?\n"
GSM8K = json.dumps({"question": "How many?", "answer": "2 + 2\n#### 1,200"})
HUMANEVAL = json.dumps(
    {"task_id": "HumanEval/7", "prompt": 'def f():\n    """One."""\n', "entry_point": "f", "test": "def check(f): f()"}
)


@pytest.fixture
def load(tmp_path):
    def load(content, name="mine.yml"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_suites([name], tmp_path)

    return load


@pytest.mark.parametrize(
    "line", ["text: no", "text: 007", "output: 1.10", "text: 2024-01-02", "text: null", "number: 3/4"]
)
def test_answers_are_read_as_written(load, line):
    [task] = load(f"{HEAD}    {line}")
    assert task.reference == line.partition(": ")[2]
    assert grade(task, task.reference).status == PASSED


def test_the_documented_example_loads_and_survives_json(load):
    page = (Path(__file__).parents[3] / "docs" / "suites.md").read_text(encoding="utf-8")
    tasks = load(re.search(r"```yaml\n(.*?)\n```", page, re.DOTALL)[1])
    assert {task.check["type"] for task in tasks} == {"code", "number", "text", "output", "rules", "judge"}
    assert [Task(**json.loads(json.dumps(asdict(task)))) for task in tasks] == tasks


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("", "line 3: a task needs exactly one"),
        ("text: a\nnumber: 1", "this has number and text"),
        ("numbr: 1", "line 4: unknown key numbr. Did you mean number?"),
        ("number: many", "line 4: many is not a number"),
        ("number: 1/0", "not a number"),
        ("number: 1,5", "not a number"),
        ("number: 1\nnot: [a]", "line 5: not does not go with number"),
        ("number: 1\ncategory: maths", "line 5: category must be coding or general"),
        ("text:", "text is empty"),
        ("text: a\nnot: [A]", "both text and not"),
        ("output: [1, 2]", "Put it in quotes"),
        ("rules: {words: [3, 2]}", "words must be a whole number"),
        ("rules: {matches: '('}", "not a regular expression"),
        ("rules: {word: 1}", "Did you mean words?"),
        ("function: f", "either cases or test"),
        ("function: f(x)\ntest: x", "must be a Python name"),
        ("function: f\ntest: 'def check(:'", "line 5: test is not valid Python"),
        ("function: f\ntest: 'assert f()'", "must define the function check"),
        ("function: f\ncases:\n- {args: 1, expect: 1}", "line 6: args must be a list"),
        ("function: f\ncases:\n- {args: [1]}", "either expect or raises"),
        ("function: f\ncases:\n- {args: [1], expect: None}", "line 6: None is ambiguous"),
        ("function: f\ncases:\n- {args: [no], expect: 1}", "no is ambiguous"),
        ("function: f\ncases:\n- {args: [(1, 2)], expect: 1}", "(1 is ambiguous"),
    ],
)
def test_a_broken_task_is_refused_with_its_line(load, rest, message):
    with pytest.raises(InputError, match=r"mine\.yml, line") as refusal:
        load(HEAD + "".join(f"    {line}\n" for line in rest.splitlines()))
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.yml", "", "must be a mapping"),
        ("a.yml", "tasks: []", "has no tasks"),
        ("a.yml", "tasks:\n- {prompt: a, text: b}", "line 2: no category"),
        ("a.yml", "tasks:\n- words", "line 2: a task must be a mapping"),
        ("a.yml", f"{HEAD}    text: a\n  - {{id: 1, prompt: b, text: c}}", "line 5: the id a/1 is already"),
        ("a.jsonl", f"{GSM8K}\n\n{GSM8K[:-5]}", "line 3: not valid JSON"),
        ("a.jsonl", '{"question": "a"}', "line 1: answer is missing"),
        ("a.jsonl", "[1]", "task 1: a task must be a mapping"),
        ("a.jsonl", b"\n\xff", "line 2: not UTF-8"),
        ("a.jsonl.gz", GSM8K, "Not a gzipped file"),
        ("a.jsonl.gz", gzip.compress(GSM8K.encode(), mtime=0)[:-9], "Cannot read"),
    ],
)
def test_a_broken_file_is_refused(load, name, content, message):
    with pytest.raises(InputError, match=name) as refusal:
        load(content, name)
    assert message in str(refusal.value)


def test_published_formats(load):
    lines = ["\ufeff" + GSM8K, "", json.dumps({"Problem": "Find n.", "Answer": "073"}), HUMANEVAL]
    tasks = load(gzip.compress("\r\n".join(lines).encode()), "Mix.JSONL.GZ")
    assert [(task.id, task.category, task.check.get("expect")) for task in tasks] == [
        ("Mix/1", "general", "1200"),
        ("Mix/2", "general", "73"),
        ("Mix/7", "coding", None),
    ]
    assert tasks[0].prompt.startswith("How many?\n\n")
    assert json.loads(HUMANEVAL)["prompt"] in tasks[2].prompt


def test_ids_are_unique_and_a_suite_counts_once(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("a/math.jsonl", "b/math.jsonl", "a/form.jsonl"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(GSM8K)
    tasks = load_suites(["a/math.jsonl", "b/math.jsonl", "~/b/../a/math.jsonl", "a/form.jsonl"], tmp_path)
    assert [task.id for task in tasks] == ["math/1", "math-2/1", "form-2/1"]
    assert load_suites(["codebench", "CodeBench"], tmp_path) == load_suites(["codebench"], tmp_path)


@pytest.mark.parametrize(("name", "message"), [("codng", "Did you mean coding"), ("gone.yml", "no suite file")])
def test_unknown_suites(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        load_suites([name], tmp_path)


def test_limits(load, monkeypatch):
    monkeypatch.setattr(loader, "MAX_TASKS", 2)
    monkeypatch.setattr(files, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="line 3: more than the limit of 2 tasks"):
        load(f"{GSM8K}\n" * 3, "a.jsonl")
    with pytest.raises(InputError, match="unpacked"):
        load(gzip.compress(b"\n" * 2000), "a.jsonl.gz")
