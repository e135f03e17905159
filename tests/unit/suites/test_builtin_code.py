"""The executed tasks: references pass in the sandbox, and the cases are strong enough to catch small mistakes."""

import ast
import copy
import sys
from pathlib import Path

import pytest

from plugins.module_utils._grading.checks import grade
from plugins.module_utils._grading.runner import same
from plugins.module_utils._types.task import PASSED, WRONG
from plugins.plugin_utils._suites.builtin import authored_tasks
from plugins.plugin_utils._suites.loader import load_suites

TASKS = {task.id.partition("/")[2]: task for task in load_suites(["coding"], Path())}
AUTHORED = {task["id"]: task for task in authored_tasks("coding") if "function" in task}

MAX_STEPS = 5000
SWAPS = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Add,
    ast.Div: ast.FloorDiv,
    ast.FloorDiv: ast.Mod,
    ast.Mod: ast.FloorDiv,
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.In: ast.NotIn,
    ast.And: ast.Or,
    ast.Or: ast.And,
}
# Mutants that behave exactly like their reference, by the changed line.
EQUIVALENT = {
    "binary_search": {"if items[mid] <= target:"},
    "compare_versions": {"return 1 if int(x) >= int(y) else -1"},
    "divisors": {"return [d for d in range(1, n + 2) if n % d == 0]"},
    "largest": {"if n >= best:"},
    "round_half_away": {"return int(x + 0.5 if x >= 0 else x - 0.5)"},
}


def of_kind(*kinds):
    return pytest.mark.parametrize("name", [name for name, task in AUTHORED.items() if task["kind"] in kinds])


def mutate(node):
    """Make one small mistake in the node, and say whether it had room for one."""
    if isinstance(node, ast.Compare) and type(node.ops[0]) in SWAPS:
        node.ops[0] = SWAPS[type(node.ops[0])]()
    elif type(getattr(node, "op", None)) in SWAPS:
        node.op = SWAPS[type(node.op)]()
    elif isinstance(node, ast.Constant) and isinstance(node.value, int):
        node.value = not node.value if isinstance(node.value, bool) else node.value + 1
    elif isinstance(node, ast.If | ast.IfExp):
        node.test = ast.Constant(False)
    elif isinstance(node, ast.Return):
        node.value = ast.Constant("wrong")
    else:
        return False
    return True


def mutants(source):
    """Each mutant, with the line in which it differs."""
    original = ast.unparse(ast.parse(source)).splitlines()
    for position, _ in enumerate(ast.walk(ast.parse(source))):
        tree = ast.parse(source)
        if mutate(list(ast.walk(tree))[position]):
            mutant = ast.unparse(tree)
            yield (
                mutant,
                next(new.strip() for new, old in zip(mutant.splitlines(), original, strict=True) if new != old),
            )


def meets_cases(source, task):
    """Run our own code in this process, which is far quicker than a sandbox for each of hundreds of mutants."""
    scope = {}
    exec(source, scope)
    return all(meets_case(scope[task["function"]], case) for case in task["cases"])


def meets_case(function, case):
    steps = iter(range(MAX_STEPS))

    def stop_endless_loop(*_):
        if next(steps, None) is None:
            raise TimeoutError
        return stop_endless_loop

    args, tracer = copy.deepcopy(case["args"]), sys.gettrace()
    sys.settrace(stop_endless_loop)
    try:
        result = function(*args)
    except Exception as error:
        return type(error).__name__ == case.get("raises")
    finally:
        sys.settrace(tracer)
    return "expect" in case and same(result, case["expect"])


@of_kind("codebench", "write", "fix", "refactor")
def test_the_reference_passes_and_non_answers_fail(name):
    task = TASKS[name]
    verdict = grade(task, f"```python\n{task.reference}```")
    assert verdict.status == PASSED, verdict.reason
    for reply in ("", task.prompt, ", ".join(map(str, range(100)))):
        assert grade(task, reply).status == WRONG


@of_kind("codebench", "write", "fix", "refactor")
def test_the_cases_catch_every_mutant_of_the_reference(name):
    task = AUTHORED[name]
    assert meets_cases(task["reference"], task)
    survivors = {line for mutant, line in mutants(task["reference"]) if meets_cases(mutant, task)}
    assert survivors == EQUIVALENT.get(name, set())


@of_kind("fix")
def test_the_cases_catch_the_bug(name):
    assert not meets_cases(AUTHORED[name]["code"], AUTHORED[name])


@of_kind("refactor")
def test_the_original_of_a_refactoring_has_the_right_behaviour_but_fails(name):
    original = AUTHORED[name]["code"]
    assert meets_cases(original, AUTHORED[name])
    assert "forbids" in grade(TASKS[name], original).reason
