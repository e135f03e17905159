"""The six prompts that are scored on the look of a reply, whatever it says."""

from __future__ import annotations

import re
from collections.abc import Callable

from .._types.task import PASSED, WRONG, Task, Verdict
from .scorer import Response

FULL_LENGTH = 800
_LIST_ITEM = re.compile(r"^[ \t]*(?:[-*+•]|\d+[.)])[ \t]", re.MULTILINE)
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")

# How far a text shows each marker, from 0 to 1; any other marker is looked for as it is spelt.
# None may fall as the text grows: is_settled relies on that.
_MEASURES: dict[str, Callable[[str], float]] = {
    "800 characters": lambda text: min(len(text) / FULL_LENGTH, 1),
    "a line break and over 100 characters": lambda text: len(text) > 100 and "\n" in text,
    "a list item": lambda text: bool(_LIST_ITEM.search(text)),
    "a blank line": lambda text: bool(_BLANK_LINE.search(text)),
}

# In hundredths, so that a full score is exactly 1.
_PROSE = {"800 characters": 35, "a line break and over 100 characters": 40, "a list item": 15, "a blank line": 10}
_WEIGHTS = {
    "code_gen": {
        "def ": 20,
        "return": 20,
        '"""': 15,
        " -> ": 15,
        "```": 10,
        "assert ": 8,
        "def test_": 7,
        "import ": 5,
    },
    "debug": {"def ": 30, "return": 30, "```": 25, "assert ": 15},
    "refactor": {"def ": 25, "return": 25, "```": 20, " -> ": 15, "import ": 15},
    "explain": _PROSE,
    "creative": _PROSE,
    "reasoning": _PROSE,
}

_DEBUG_PROMPT = """Find and fix 3 bugs in this Python function, and check the fix with an assert.

def average(values):
    total = 1
    for i in range(1, len(values)):
        total += values[i]
    return total // len(values)"""

_REFACTOR_PROMPT = """Refactor this Python loop into a typed function, for readability and performance.

repeated = []
for i in range(len(words)):
    if words.count(words[i]) > 1 and words[i] not in repeated:
        repeated.append(words[i])"""

FORM_TASKS: tuple[Task, ...] = tuple(
    Task(f"form/{test}", category, prompt, {"type": "form", "test": test})
    for test, category, prompt in (
        ("code_gen", "coding", "Write a merge sort in Python, with type hints, a docstring and 3 unit tests."),
        ("debug", "coding", _DEBUG_PROMPT),
        ("refactor", "coding", _REFACTOR_PROMPT),
        ("explain", "general", "Explain what Python's GIL does, and when it matters."),
        ("creative", "general", "Suggest 5 fun family activities for a rainy weekend."),
        (
            "reasoning",
            "general",
            "I have 24 apples. I give away a third, buy 9 more and eat 2. How many apples are left? Show each step.",
        ),
    )
)


def grade_form(task: Task, response: Response) -> Verdict:
    missing = missing_markers(task, response.text)
    reason = f"lacks {', '.join(missing)}" if missing else ""
    return Verdict(WRONG if missing else PASSED, reason, score=form_score(task, response.text))


def form_score(task: Task, text: str) -> float:
    """The weighted share of the test's markers in the raw text, from 0 to 1."""
    return sum(weight * _shown(marker, text) for marker, weight in _WEIGHTS[task.check["test"]].items()) / 100


def missing_markers(task: Task, text: str) -> list[str]:
    """What keeps the text from a full score."""
    missing = (marker for marker in _WEIGHTS[task.check["test"]] if _shown(marker, text) < 1)
    return [marker if marker in _MEASURES else repr(marker) for marker in missing]


def is_settled(task: Task, text: str) -> bool:
    """Whether no continuation of the text can change its score."""
    return all(_shown(marker, text) == 1 for marker in _WEIGHTS[task.check["test"]])


def _shown(marker: str, text: str) -> float:
    return _MEASURES[marker](text) if marker in _MEASURES else marker in text
