import pytest

from plugins.module_utils._grading.checks import grade
from plugins.module_utils._types.task import CUT_OFF, PASSED, WRONG, Task, Tool, ToolCall

SCHEMA = {
    "city": {"type": "string"},
    "days": {"type": "integer"},
    "unit": {"type": "string", "enum": ["c", "f"], "default": "c"},
    "path": {"type": "string"},
    "zip": {"type": "string"},
    "alerts": {"type": "boolean"},
    "route": {"type": "array", "items": {"type": "string"}},
    "tags": {"type": "array", "uniqueItems": True},
}
TOOLS = [Tool("weather", "The forecast.", {"type": "object", "properties": SCHEMA})]


def task(*expected):
    calls = [{"name": "weather", "arguments": arguments} for arguments in expected]
    return Task("suite/1", "coding", "Will it rain?", {"type": "calls", "expect": calls}, tools=TOOLS)


@pytest.mark.parametrize(
    ("expected", "right", "wrong"),
    [
        ({"city": "New York"}, {"city": " new york"}, {"city": "York"}),
        ({"days": 3}, {"days": 3.0}, {"days": "3"}),
        ({"days": 1}, {"days": 1, "city": None}, {"days": True}),
        ({"days": 1}, {"days": 1, "unit": "c", "zip": ""}, {"days": 1, "unit": "f"}),
        ({"days": 1}, {"days": 1, "tags": []}, {"days": 1, "invented": 2}),
        ({"unit": "c"}, {}, {"unit": "C"}),
        ({"alerts": False}, {"alerts": False}, {}),
        ({"path": "src/a.py"}, {"path": "src/a.py"}, {"path": "src/A.py"}),
        ({"zip": 10115}, {"zip": "10115"}, {"zip": "10116"}),
        ({"route": ["a", "b"]}, {"route": ["A", "b"]}, {"route": ["b", "a"]}),
        ({"tags": ["a", "b"]}, {"tags": ["b", "a"]}, {"tags": ["a"]}),
    ],
)
def test_arguments(expected, right, wrong):
    verdicts = [grade(task(expected), "", calls=[ToolCall("weather", given)]) for given in (right, wrong)]
    assert [verdict.status for verdict in verdicts] == [PASSED, WRONG]


@pytest.mark.parametrize(
    ("cities", "status"), [("ab", PASSED), ("ba", PASSED), ("a", WRONG), ("aa", WRONG), ("abb", WRONG), ("", WRONG)]
)
def test_calls_count_in_any_order(cities, status):
    calls = [ToolCall("weather", {"city": city}) for city in cities]
    assert grade(task({"city": "a"}, {"city": "b"}), "Let me look.", calls=calls).status == status


def test_the_reason_names_what_was_expected_and_called():
    verdict = grade(task({"days": 1}), "", calls=[ToolCall("news", {"days": 1})])
    assert verdict.reason == 'expected weather({"days": 1}); called news({"days": 1})'


@pytest.mark.parametrize(
    ("text", "calls", "status"),
    [
        ("I have no tool for that, only weather.", [], PASSED),
        ("<think>No tool fits.</think>", [], WRONG),
        ('{"name": "weather", "arguments": {}}', [], WRONG),
        ("No.", [ToolCall("weather", {})], WRONG),
    ],
)
def test_calling_none(text, calls, status):
    assert grade(task(), text, calls=calls).status == status


def test_a_call_may_have_been_on_its_way():
    assert grade(task({}), "Let me", truncated=True).status == CUT_OFF


def test_calling_again_is_no_answer():
    asked = Task("suite/1", "coding", "How warm?", {"type": "number", "expect": "9"}, tools=TOOLS)
    assert grade(asked, "", calls=[ToolCall("weather", {})]).reason == "called weather instead of answering"
