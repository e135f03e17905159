import pytest

from plugins.module_utils._grading.checks import case_count, grade, unrunnable
from plugins.module_utils._grading.programs import extract_program
from plugins.module_utils._types.task import CUT_OFF, PASSED, WRONG, Task
from plugins.plugin_utils._suites.entries import task_from_entry

pytestmark = pytest.mark.usefixtures("sandbox")

RIGHT = "def add(a, b):\n    return a + b\n"
BUGGY = "def add(a, b):\n    return a - b\n"
CASES = [{"args": [1, 2], "expect": 3}, {"args": [5, 0], "expect": 5}]
STUB = 'import math\n\ndef add(a, b):\n    """The sum."""\n'


def task(prompt="Write add(a, b).", **keys):
    check = keys if "test" in keys else {"cases": CASES, **keys}
    return task_from_entry({"prompt": prompt, "function": "add", **check}, "suite", "coding", 1)


def fenced(code):
    return f"```python\n{code}```\n"


@pytest.mark.parametrize(
    "reply",
    [
        RIGHT,
        fenced(RIGHT).replace("\n", "\r\n"),
        f"```py\n{RIGHT}",
        f"{RIGHT}```",
        f"~~~python\n{RIGHT}~~~",
        "`def add(a, b): return a + b`",
        "add = lambda a, b: a + b",
        f"Sure! Here's the code:\n\n{RIGHT}\nIt adds (both) numbers.\nOutput: 3",
        "1. Define it:\n   ```python\n   def add(a, b):\n       return a + b\n   ```",
        f"```bash\npip install x\n```\n{fenced(RIGHT)}```\n>>> add(1, 2)\n3\n```",
        fenced(RIGHT + "\nassert add(1, 1) == 3\nx = int(input())\nwhile True:\n    print(add(x, 1))\n"),
        fenced(RIGHT + "\ndef main():\n    add(1, 1)\n    exit()\n\nmain()\n"),
        fenced(f"import pytest, unittest\n{RIGHT}unittest.main()\n"),
        fenced(RIGHT + ">>> add(1, 2)\n3\n"),
        fenced("import operator\n")
        + fenced("def add(a, b):\n    return plus(a, b)\n")
        + fenced("plus = operator.add\n"),
        fenced("def add(a: List[int] | None, b):\n    print(a)\n    return a + b\n"),
        fenced("def add(a, b):\n    ...\n") + fenced(RIGHT),
        f"{fenced(RIGHT)}To subtract instead:\n{fenced(BUGGY)}",
        f"{fenced(BUGGY)}Wait, that subtracts.\n{fenced(RIGHT)}",
        f"{fenced(RIGHT)}The wrong version was:\n{fenced(BUGGY)}",
        RIGHT + "print(add(1, ",
        fenced("add = {1: 3}\n") + "As a function:\n" + fenced(RIGHT),
        f"```\n```\n{RIGHT}",
        f"<answer>\n{fenced(RIGHT)}</answer>",
        f"<|begin_of_box|>{fenced(RIGHT)}<|end_of_box|>",
        fenced("def add(a, b):\n\xa0\xa0\xa0\xa0return a − (−b)\n"),
        fenced("def add(a, b):\n    return a + b + len('−'.encode()) - 3\n"),
        fenced("def add(a, b):\n    return a + b + len('<think>a</think>') - 16\n"),
        fenced(f"# Correct\n{RIGHT}\n# Common mistake\n{BUGGY}"),
        fenced(f"{RIGHT}\n# Wrong: subtracts\n{BUGGY}\nNot Python at all"),
        fenced(f"# Wrong:\n{BUGGY}") + fenced(RIGHT),
        fenced("import numpy as np\ndef add(a, b):\n    return np.sum([a, b])\n"),
        f"Maybe\n{fenced(BUGGY)}</think>\n{fenced(RIGHT)}",
    ],
)
def test_the_function_is_found(reply):
    verdict = grade(task(), reply)
    assert (verdict.status, verdict.reason) == (PASSED, "")


MISTAKES = [
    "A common mistake is to write:",
    "Don't do this:",
    "**Incorrect:**",
    "Avoid writing it like this:",
    "This would be wrong:",
    "The following version fails for most inputs:",
    "It is tempting to write",
    "### Buggy version",
    "For comparison, here is the code before the fix:",
    "That is correct. A frequent mistake, which beginners make, looks like this:",
    "What not to do:",
    "Note that this is not correct:",
]
CORRECTIONS = [
    "Oops, that is off. Here it is again:",
    "Wait, that's wrong:",
    "That has a bug.",
    "However, this fails when b is not 0. Use:",
    "Sorry, I made a mistake.",
    "The bug is the sign, so here is the corrected code:",
    "To fix this mistake:",
    "**Final version**",
    "Actually, it has to add.",
    "The code above doesn't work. Try:",
]


def chosen(reply):
    return extract_program(reply, "add", "", "", truncated=False).source + "\n"


@pytest.mark.parametrize("words", MISTAKES)
def test_code_shown_as_a_mistake_is_not_the_answer(words):
    assert chosen(f"{fenced(RIGHT)}{words}\n{fenced(BUGGY)}") == RIGHT
    assert chosen(f"{words}\n{fenced(RIGHT)}Write:\n{fenced(BUGGY)}") == BUGGY


@pytest.mark.parametrize("words", CORRECTIONS)
def test_a_correction_is_the_answer(words):
    assert chosen(f"{fenced(BUGGY)}{words}\n{fenced(RIGHT)}") == RIGHT


@pytest.mark.parametrize(
    ("reply", "passed"),
    [
        ("class Pair:\n    def __init__(s, a): s.a = a\ndef add(p, b): return p.a + b", [True, True]),
        ("class Pair:\n    def __init__(s, a): s.a = a\ndef add(p, b): return p.a", [False, True]),
        ("def add(p, b): return 3", [False, False]),
    ],
)
def test_asserts_are_cases_that_may_use_the_replys_classes(reply, passed):
    asserts = ["assert add(one, 2) == 3", "assert math.isclose(add(Pair(0.5), 0), 0.5)"]
    check = {"type": "code", "function": "add", "asserts": asserts, "setup": "one = Pair(1)"}
    cases = grade(Task("suite/1", "coding", "?", check), reply).cases
    assert [(case["name"], case["passed"]) for case in cases] == list(zip(asserts, passed, strict=True))


@pytest.mark.parametrize(("reply", "status"), [(RIGHT, PASSED), (BUGGY, WRONG)])
def test_a_test_may_use_numpy(reply, status):
    test = """import numpy as np
def check(f):
    np.testing.assert_allclose(f(np.array([0.1]), np.float64(0.2)), [0.3])
check(add)"""
    assert grade(task(test=test), reply).status == status


@pytest.mark.parametrize(
    ("check", "cause"),
    [
        ({"test": "import numpy\ndef check(f): pass"}, ""),
        ({"test": "def check(f):\n    try:\n        import absent\n    except ImportError: pass"}, ""),
        ({"asserts": ["assert add(Pair())"], "setup": "import math\nx = Pair()"}, ""),
        ({"test": "import pytest\ndef check(f): pass"}, "No module named 'pytest'"),
        ({"test": "def check(f):\n    from absent import x"}, "No module named 'absent'"),
        ({"test": "DATA = open('/data.txt')\ndef check(f): pass"}, "FileNotFoundError"),
        ({"asserts": ["assert add(1"]}, "SyntaxError"),
    ],
)
def test_a_test_that_cannot_run_is_known_beforehand(check, cause):
    problem = unrunnable([task(), Task("mine/7", "coding", "?", {"type": "code", "function": "add", **check})])
    assert (cause in problem, "mine/7" in problem) == (True, bool(cause))


@pytest.mark.parametrize(
    "reply",
    [
        "    return a + b",
        "return a + b",
        "c = math.floor(a)\n    return c + b",
        fenced("if a:\n    return a + b\nreturn b\n"),
        "    return a + b\n\nprint(add(1, 2))\nThat is all there is.",
        "Here is the body:\n\n    return a + b",
        fenced("def add(a, b):\n    return math.floor(a + b)\n"),
    ],
)
def test_a_stub_is_continued(reply):
    assert grade(task(stub=STUB), reply).status == PASSED


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("I cannot.", "no function named add"),
        (RIGHT.replace("add", "plus"), "it defines plus"),
        (fenced("def add(a, b)\n    return a + b\n"), "syntax error"),
        (fenced("def add(a, b):\n    break\n"), "syntax error"),
        ("def add(a, b):\n    return " + "-" * 30_000 + "b", "syntax error"),
    ],
    ids=range(5),
)
def test_invalid_code_fails_every_case(reply, reason):
    verdict = grade(task(), reply)
    assert (verdict.status, verdict.valid, [case["passed"] for case in verdict.cases]) == (WRONG, False, [False] * 2)
    assert reason in verdict.reason


def test_each_case_keeps_its_verdict():
    assert grade(task(), BUGGY).cases == [
        {"name": "add(1, 2)", "passed": False, "reason": "returned -1, expected 3"},
        {"name": "add(5, 0)", "passed": True, "reason": ""},
    ]
    assert (case_count(task()), case_count(task(test="def check(f): assert f(1, 2) == 3"))) == (2, 1)


def test_the_prompts_own_code_is_passed_over():
    fix = task(f"Mend this:\n{fenced(BUGGY)}")
    assert grade(fix, fenced(BUGGY) + fenced(RIGHT)).status == PASSED
    assert grade(fix, fenced(RIGHT) + "Before the fix:\n" + fenced(BUGGY)).status == PASSED
    assert grade(fix, fenced(BUGGY) + "The bug is", truncated=True).status == CUT_OFF


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        (fenced(RIGHT) + "It works by", PASSED),
        (fenced(BUGGY) + "It works by", WRONG),
        (f"```python\n{RIGHT}\nprint(add(1, ", PASSED),
        (f"```python\n{RIGHT}", CUT_OFF),
        ("```python\ndef add(a, b):\n    return (a +", CUT_OFF),
        (f"<think>{fenced(RIGHT)}", CUT_OFF),
    ],
)
def test_truncated_code(reply, status):
    assert grade(task(), reply, truncated=True).status == status


@pytest.mark.parametrize(
    ("result", "case", "status"),
    [
        ("(1, (2,))", {"expect": [1, [2]]}, PASSED),
        ("0.1 + 0.2", {"expect": 0.3}, PASSED),
        ("2.0", {"expect": 2}, PASSED),
        ("0.301", {"expect": 0.3}, WRONG),
        ("1e9 + 1", {"expect": 10**9}, WRONG),
        ("1e308", {"expect": float("inf")}, WRONG),
        ("[1]", {"expect": [True]}, WRONG),
        ("False", {"expect": 0}, WRONG),
        ("__import__('collections').Counter([1, 1])", {"expect": {1: 2}}, PASSED),
        ("int('x')", {"raises": "ValueError"}, PASSED),
        ("[][0]", {"raises": "LookupError"}, PASSED),
        ("[][0]", {"raises": "ValueError"}, WRONG),
        ("None", {"raises": "ValueError"}, WRONG),
    ],
)
def test_comparison(result, case, status):
    assert grade(task(cases=[case]), f"def add():\n    return {result}").status == status


@pytest.mark.parametrize(
    ("forbid", "reply", "status"),
    [
        ("For", "def add(a, b):\n    for _ in range(b):\n        a += 1\n    return a", WRONG),
        ("For", RIGHT + "for x in range(2):\n    print(add(x, x))", PASSED),
        ("sum", "def total(x):\n    return sum(x)\ndef add(a, b):\n    return total([a, b])", WRONG),
        ("sum", "def add(a, b):\n    sum = a + b  # no sum()\n    return sum", PASSED),
        ("fsum", "from math import fsum as f\ndef add(a, b):\n    return f([a, b])", WRONG),
        ("recursion", "def add(a, b):\n    return add(a + 1, b - 1) if b else a", WRONG),
        (
            "recursion",
            "def add(a, b):\n    def go(n):\n        return go(n - 1) + 1 if n else a\n    return go(b)",
            WRONG,
        ),
        ("recursion", "def add(a, b):\n    def go():\n        return a + b\n    return go()", PASSED),
    ],
)
def test_forbid(forbid, reply, status):
    assert grade(task(forbid=[forbid]), reply).status == status


@pytest.mark.parametrize(
    ("code", "test"),
    [
        ("def add(xs): xs.append(1)", "xs = []; f(xs); assert xs == [1]"),
        ("def add(n): yield from range(n)", "assert list(f(n=2)) == [0, 1]"),
        ("def add(g): return lambda x: g(g(x))", "assert f(lambda x: x + 1)(0) == 2"),
        ("class add:\n def __init__(s): s.n = 0\n def up(s): s.n += 1", "c = f(); c.up(); assert c.n == 1"),
        ("def add(n): n.next = n; return n", "n = Node(); assert f(n) is n and n.next is n"),
        ("def add(x): return x / 3", "from fractions import Fraction as F; assert f(F(1)) == F(1, 3)"),
    ],
)
def test_a_test_can_use_more_than_plain_data(code, test):
    verdict = grade(task(test=f"class Node: pass\ndef check(f):\n    {test}"), code)
    assert (verdict.status, verdict.reason) == (PASSED, "")


def test_a_failed_test_names_its_last_call():
    verdict = grade(task(test="def check(f):\n    assert f(1, 2) == 3"), BUGGY)
    assert verdict.reason == "check: AssertionError after add(1, 2) returned -1"
