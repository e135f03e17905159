"""The checked tasks of the slot benchmark, in the order in which every model answers them."""

from __future__ import annotations

import hashlib
from dataclasses import replace
from pathlib import Path

from ..module_utils._types.settings import Settings
from ..module_utils._types.task import CATEGORIES, TOOLS, Task
from ._suites.builtin import BUILTIN_SUITES
from ._suites.loader import load_suites


def race_tasks(settings: Settings, base: Path) -> tuple[list[Task], list[str]]:
    """The tasks, and warnings about those of benchmark_suites that are not among them."""
    suites = settings.benchmark_suites
    needs_tools = any(need.tools for need in settings.benchmark_needs.values())
    tools = [replace(task, category=TOOLS) for task in load_suites([TOOLS], base)] if needs_tools else []
    if not settings.verified:
        return tools, ["benchmark_suites has no effect in the classic profile."] if suites else []
    named = load_suites(suites, base) if suites else []
    tasks = [task for task in named if task.check["type"] != "judge"]
    warnings = [f"{len(named) - len(tasks)} task(s) need a judge, which only evaluate.yml has."] * (named != tasks)
    for category in CATEGORIES:  # each has a built-in suite of its name
        if all(task.category != category for task in tasks):
            tasks += load_suites([category], base)
    unique = {_identity(task): task for task in reversed(tasks)}
    return _every_prefix_a_sample([task for task in tasks if unique[_identity(task)] is task]) + tools, warnings


def _identity(task: Task) -> str:
    return repr((task.prompt, task.check, task.system, task.tools, task.tool_results))


def _every_prefix_a_sample(tasks: list[Task]) -> list[Task]:
    """Spread each suite over the whole order. A built-in one is balanced already; a file may run from easy to hard."""
    by_suite: dict[tuple[str, str], list[Task]] = {}
    for task in tasks:
        by_suite.setdefault((task.suite, task.category), []).append(task)
    place = {}
    for (suite, __), members in by_suite.items():
        if suite not in BUILTIN_SUITES:
            members.sort(key=lambda task: hashlib.sha256(task.prompt.encode(errors="replace")).digest())
        place.update({task.id: (position + 0.5) / len(members) for position, task in enumerate(members)})
    return sorted(tasks, key=lambda task: place[task.id])
