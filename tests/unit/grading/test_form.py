import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plugins.module_utils._grading.checks import grade
from plugins.module_utils._grading.form import FORM_TASKS, form_score, is_settled
from plugins.module_utils._types.task import PASSED, WRONG

TASKS = {task.check["test"]: task for task in FORM_TASKS}
MARKERS = ["def ", "return", '"""', " -> ", "```", "assert ", "def test_", "import ", "\n- ", "\n\n", "x" * 800]


@pytest.mark.parametrize(
    ("test", "text", "score"),
    [
        ("code_gen", "def f() -> int: return 1", 0.55),
        ("code_gen", '"""', 0.15),
        ("code_gen", "def test_", 0.27),
        ("code_gen", "```import ", 0.15),
        ("debug", "```assert ", 0.40),
        ("debug", "def ", 0.30),
        ("refactor", "return import ", 0.40),
        ("refactor", "``` -> ", 0.35),
        ("explain", "x" * 400, 0.175),
        ("creative", "x" * 799 + "\n", 0.75),
        ("reasoning", "x" * 795 + "\n1. a", 0.90),
        ("reasoning", "x" * 900 + "\n\n", 0.85),
        ("explain", "", 0),
    ],
)
def test_weights(test, text, score):
    assert form_score(TASKS[test], text) == pytest.approx(score)


@pytest.mark.parametrize("task", FORM_TASKS, ids=TASKS)
def test_every_marker_gives_exactly_one(task):
    verdict = grade(task, "".join(MARKERS), truncated=True, looped=True)
    assert (verdict.status, verdict.score, is_settled(task, "".join(MARKERS))) == (PASSED, 1, True)


def test_missing_markers_are_named():
    verdict = grade(TASKS["debug"], "def f(): return 1")
    assert (verdict.status, verdict.reason) == (WRONG, "lacks '```', 'assert '")


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.permutations([*MARKERS, "1", ".", " ", "\n"]), st.sampled_from(FORM_TASKS))
def test_a_score_never_falls_and_a_settled_one_stays(pieces, task):
    texts = ["".join(pieces[:count]) for count in range(len(pieces) + 1)]
    scores = [form_score(task, text) for text in texts]
    assert scores == sorted(scores)
    assert [is_settled(task, text) for text in texts] == [score == scores[-1] for score in scores]
