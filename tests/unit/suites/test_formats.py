import json
import re
from pathlib import Path

import pytest

from plugins.module_utils._errors import InputError
from plugins.module_utils._grading.checks import grade
from plugins.module_utils._types.task import PASSED, WRONG, Tool, ToolCall, ToolResult
from plugins.plugin_utils._suites.loader import load_suites

CASES = Path(__file__).parents[2] / "fixtures" / "suites"
PAGE = (Path(__file__).parents[3] / "docs" / "suites.md").read_text(encoding="utf-8")
ANIMALS = ["trout", "heron", "otter", "newt"]
LISTED = "Which?\n\nA. trout\nB. heron\nC. otter\nD. newt\n\n"


@pytest.fixture
def warnings():
    return []


@pytest.fixture
def load(tmp_path, warnings):
    def load(*rows, name="a.jsonl"):
        text = "\n".join(row if isinstance(row, str) else json.dumps(row) for row in rows)
        (tmp_path / name).write_bytes(text.encode())
        return load_suites([name], tmp_path, warnings.append)

    return load


def answers(tasks):
    return [task.check.get("expect", task.check.get("accept")) for task in tasks]


@pytest.mark.parametrize(
    ("name", "shown", "right", "wrong"),
    [
        ("choices.jsonl", "mammal?\n\nA. trout\nB. heron\nC. otter\nD. newt", "Answer: C", "Answer: B"),
        ("story.jsonl", "gave 5 away.\n\nHow many stamps are left?", "Answer: 7", "Answer: 12"),
        ("plus.jsonl", "def halve", "def halve(x):\n    return x / 2", "def halve(x):\n    return x"),
        ("mbpp.jsonl", "assert add(1,2)==3", "def add(a, b):\n    return a + b", "def add(a, b):\n    return a"),
        ("qa.csv", "What is 2+2?", "4", "5"),
        ("qa.yml", "What is 2+2?", "4", "5"),
        ("array.json", "What is 2+2?", "4", "5"),
        ("textqa.jsonl", "Capital of France?", "Answer: Paris", "Answer: Lyon"),
        ("regex.yml", "Describe the sea", "calm and blue", "Calm"),
    ],
)
def test_a_sample_of_each_kind_is_scored(name, shown, right, wrong):
    task = load_suites([name], CASES, lambda message: None)[0]
    assert shown in task.prompt
    assert [grade(task, reply).status for reply in (right, wrong)] == [PASSED, WRONG]


@pytest.mark.parametrize(("extension", "text"), re.findall(r"```(yaml|jsonl|csv)\n(.*?)```", PAGE, re.DOTALL))
def test_every_documented_suite_loads_and_passes_its_references(load, warnings, extension, text):
    tasks = load(text, name=f"a.{extension}")
    assert {grade(task, task.reference).status for task in tasks if task.reference} == {PASSED}
    assert not warnings


@pytest.mark.parametrize(
    "row",
    [
        {"question": "Which?", "subject": "x", "choices": ANIMALS, "answer": 2},
        {"question": "Which?", "options": ANIMALS, "answer": "C", "answer_index": 2, "cot_content": "a b c d"},
        {"question": "Which?", "choices": {"text": ANIMALS, "label": list("ABCD")}, "answerKey": "C"},
        {"question": "Which?", "choices": {"text": ANIMALS, "label": list("1234")}, "answerKey": "3"},
        {
            "question": {
                "stem": "Which?",
                "choices": [{"label": a, "text": b} for a, b in zip("ABCD", ANIMALS, strict=True)],
            },
            "answerKey": "C",
        },
        {"ctx": "Which?", "ctx_a": "Wh", "activity_label": "a b c", "endings": ANIMALS, "label": "2"},
        {"question": "Which?", "options": ["A)trout", "B)heron", "C)otter", "D)newt"], "correct": "C"},
        {"question": "Which?", "options": dict(zip("ABCD", ANIMALS, strict=True)), "answer": "(c)"},
        {"question": "Which?", "choices": "trout|heron|otter|newt", "answer": "Otter"},
        {"question": "Which?", "choices": repr(ANIMALS), "answer": "C. otter"},
        {"Question": "Which?", **dict(zip("ABCDE", [*ANIMALS, ""], strict=True)), "Correct Answer": "c"},
        {"sentence": "Which?", **{f"option{n}": text for n, text in enumerate(ANIMALS, 1)}, "answer": "3"},
    ],
)
def test_multiple_choice_in_its_shapes(load, row):
    [task] = load(row)
    assert LISTED in task.prompt
    assert task.check == {"type": "choice", "options": ANIMALS, "expect": 2}


def test_a_right_answer_beside_its_distractors_is_not_always_first(load):
    tasks = load(
        *({"question": "?", "correct_answer": f"r{n}", "distractor1": "x", "distractor2": "y"} for n in range(9))
    )
    assert [task.check["options"][task.check["expect"]] for task in tasks] == [f"r{n}" for n in range(9)]
    assert len(set(answers(tasks))) > 1


@pytest.mark.parametrize(
    ("options", "given", "expected"),
    [
        (ANIMALS, [0, 2], [0, 2]),
        (ANIMALS, [4, 2], [3, 1]),
        (ANIMALS, ["A", "otter"], [0, 2]),
        (["2", "3", "5", "7"], [2, 7], [0, 3]),
        (["2", "3", "5", "7"], [2, 0], [2, 0]),
        (["2", "3", "5", "7"], ["2", "3"], [0, 1]),
        (ANIMALS, [1, 2], "line 1: the answer 1 could be a position counted from 0 or a position counted from 1"),
        (["2", "3", "5", "7"], [2, 3], "could be the option's text or a position"),
        (["B", "A"], ["A"], "could be a letter or the option's text"),
        (ANIMALS, [0, 4], "line 2: the answer 4 is not a position counted from 0"),
        (ANIMALS, ["A", "E"], "line 2: the answer E is none of the 4 options"),
        (ANIMALS, [["A", "B"]], "exactly one of the options"),
    ],
)
def test_the_whole_file_settles_what_an_answer_means(load, options, given, expected):
    rows = [{"question": f"Which {n}?", "options": options, "answer": each} for n, each in enumerate(given)]
    if isinstance(expected, list):
        assert answers(load(*rows)) == expected
    else:
        with pytest.raises(InputError, match=expected):
            load(*rows)


@pytest.mark.parametrize(
    ("row", "start", "expected"),
    [
        ({"question": "is it", "passage": "It is.", "answer": True}, "It is.\n\nis it", ["yes", "true"]),
        (
            {"title": "t", "context": "C.", "question": "Q", "answers": {"text": ["a", "b", "a"], "answer_start": [1]}},
            "C.\n\nQ",
            ["a", "b"],
        ),
        ({"Question": "Q", "Answer": {"Value": "Rome", "Aliases": ["Roma", "Rome"]}}, "Q", ["Rome", "Roma"]),
        ({"problem": "P", "level": "Level 1", "solution": r"So $\boxed{\frac{\pi}{2}}$."}, "P", [r"\frac{\pi}{2}"]),
        ({"problem": "P", "solution": "a b c", "answer": r"3\sqrt{5}", "unique_id": "x"}, "P", [r"3\sqrt{5}"]),
        ({"problem": "P", "answer": r"\frac{3}{4}"}, "P", "3/4"),
        ({"instruction": "Add.", "input": "1 and 2", "output": "3"}, "Add.\n\n1 and 2", "3"),
        ({"question": "Q", "hint": "Count.", "_draft": "a b c", "answer": 0}, "Hint: Count.\n\nQ", "0"),
        (
            {"data": [{"paragraphs": [{"context": "C.", "qas": [{"question": "Q", "answers": [{"text": "a"}]}]}]}]},
            "C.\n\nQ",
            ["a"],
        ),
        ({"version": 1, "questions": [{"q": "Q", "a": "Rome"}]}, "Q", ["Rome"]),
    ],
)
def test_open_questions_in_their_shapes(load, warnings, row, start, expected):
    [task] = load(row)
    assert (task.prompt.rpartition("\n\n")[0], answers([task]), warnings) == (start, [expected], [])
    assert grade(task, task.reference).status == PASSED


def test_a_number_question_keeps_its_id_and_prompt_whatever_labels_it_has(load, warnings):
    [task] = load({"id": 60, "problem": "Find n.", "solution": "a b c", "answer": "073", "url": "u", "batch": "two"})
    assert (task.id, task.prompt) == (
        "a/1",
        'Find n.\n\nWork it out briefly, then end with the line "Answer: <number>".',
    )
    assert "no model is shown batch" in warnings[0]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"question": "Q", "setting": "Noor has five stamps.", "answer": 5}], "setting may be part of the question"),
        ([{"question": "Spell the word.", "word": "cat", "answer": "c"}], "word may be part"),
        ([{"question": "Solve.", "equation": f"x={n}", "answer": n} for n in (1, 2)], "equation may be part"),
        ([{"intro": "Answer all in French.", "items": [{"question": "Q", "answer": 1}]}], "intro may be part"),
        ([{"question": "Translate the source.", "source": "a black cat", "answer": "x"}], "source may be part"),
        ([{"question": "Q", "image_url": "a.png", "answer": 1}], "only text"),
        ([{"question": "Q", "answer": "word " * 13}], "more than 12 words"),
        ([{"question": "Q", "context": "C", "answers": {"text": []}}], "answers is empty"),
        ([{"question": "Q", "answer": [2, 3]}], "several numbers"),
        ([{"sentence": "Good film.", "label": 1}], "has no choices"),
        ([{"ctx": "Q", "endings": ANIMALS, "label": ""}], "label is empty"),
        ([[{"question": "Q", "answer": 1}, {"question": "Q"}]], "task 2: answer is missing"),
        ([{"text": "T", "test_list": ["f(1) == 1"]}], "asserts nothing"),
        ([{"text": "T", "test_imports": ["import pandas"], "test_list": ["assert f(1)"]}], "imports pandas"),
    ],
)
def test_what_cannot_be_scored_is_refused_with_its_cause(load, rows, message):
    with pytest.raises(InputError, match=message):
        load(*rows)


def test_mbpp_tests_can_use_imports_and_the_solution_s_classes(load):
    code = "import math\r\nclass Box:\r\n\tdef __init__(self, n): self.n = n\r\ndef root(box): return math.sqrt(box.n)"
    [task] = load(
        [
            {
                "task_id": 2,
                "prompt": "P",
                "code": code,
                "test_imports": [],
                "test_list": ["assert math.isclose(root(Box(4)), 2)"],
            }
        ]
    )
    assert (task.id, task.check["function"]) == ("a/2", "root")
    assert "class Box" in task.prompt
    assert "sqrt" not in task.prompt
    assert grade(task, "def root(box):\n    return box.n ** 0.5").status == PASSED
    assert grade(task, "def root(box):\n    return box.n").status == WRONG


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\ufeffMy quiz;;\r\n;;\r\nNr; Question ;ANSWER\r\n1;A, b?;3,5\r\n;;\r\n2;C?;1.234\r\n", ["7/2", "1234"]),
        ("sep=;\nFrage;Antwort\nA?;1 234,50 €\nB?;0,125", ["2469/2", "1/8"]),
        (',question,answer\n0,"Two\nlines?","1,234"\n1,B?,007', ["1234", "7"]),
        ('question\tanswer\n"Emma" is by?\tJane Austen\nB?\tTRUE', [["Jane Austen"], ["yes", "true"]]),
        ("Question;Option A;Option B;Answer\nQ?;1,5;2,5;2,5", [1]),
        ("Which?,trout,heron,otter,newt,C", [2]),
        ("prompt,number,text\nA?,4,\nB?,,Rome", ["4", ["Rome"]]),
        ("question;answer\nA?;1,234", "line 2: 1,234 is ambiguous"),
        ("question;answer\nA?;1.5\nB?;2,5", "line 3: 2,5 is ambiguous"),
        ("question,answer\nA?,3,5", "line 2: more cells than the header"),
        ('question,answer\nA?,1\n"B?,2\nC?,3', "line 3: not valid CSV"),
        ("question,answer\nA?,#REF!", "line 2: answer is the spreadsheet's error"),
        ("question,answer,Answer\nA?,1,2", "line 1: two columns"),
        ("A?,1\nB?,2", "no row names the columns"),
    ],
)
def test_spreadsheets(load, text, expected):
    if isinstance(expected, list):
        assert answers(load(text, name="a.csv")) == expected
    else:
        with pytest.raises(InputError, match=expected):
            load(text, name="a.csv")


def test_tools_in_openai_s_shape(load):
    schema = {"type": "object", "properties": {"n": {"type": "integer"}}}
    call = {"type": "function", "function": {"name": "f", "arguments": '{"n": 1}'}}
    tool = {"type": "function", "function": {"name": "f", "description": "F.", "parameters": schema}}
    entry = {"prompt": "P", "system": "S", "tools": [tool], "tool_results": [{"call": call, "content": {"ok": True}}]}
    [task] = load(entry | {"calls": [call], "max_tokens": 50})
    assert (task.system, task.max_tokens, task.tools) == ("S", 50, [Tool("f", "F.", schema)])
    assert task.tool_results == [ToolResult(ToolCall("f", {"n": 1}), '{"ok": true}')]
    assert task.check == {"type": "calls", "expect": [{"name": "f", "arguments": {"n": 1}}]}
    with pytest.raises(InputError, match="g is not among the task's tools"):
        load(entry | {"calls": [{"name": "g"}]})
