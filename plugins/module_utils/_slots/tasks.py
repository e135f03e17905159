"""The checked tasks of a slot benchmark, as far as this host can check them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from .._engine.runner import runnable
from .._engine.store import fingerprint
from .._grading.checks import GRADER_VERSION
from .._grading.form import FORM_TASKS
from .._types.selection import Basis
from .._types.settings import Settings
from .._types.task import CATEGORIES, TOOLS, Task


class TaskSet:
    """Tasks are grouped by category. Those that check the need for tools have the category TOOLS."""

    def __init__(self, tasks: Sequence[Task], settings: Settings) -> None:
        self.all, self.settings = tasks, settings
        safe, no_sandbox = runnable(tasks)
        safe_ids = {task.id for task in safe}
        groups = {name: [task for task in tasks if task.category == name] for name in (*CATEGORIES, TOOLS)}
        self.untested = [name for name in CATEGORIES if any(task.id not in safe_ids for task in groups[name])]
        self.askable = {name: [] if name in self.untested else own for name, own in groups.items()}
        self.counts = {name: len(own) for name, own in groups.items() if own or name in CATEGORIES}
        self.difficulties = {
            name: [task.difficulty or 0 for task in groups[name]]
            for name in CATEGORIES
            if any(task.difficulty for task in groups[name])
        }
        self.no_sandbox = no_sandbox and (
            f"{no_sandbox} Until then the {' and '.join(self.untested)} slots keep their holders or stay empty. To "
            "decide them without running code, on what models say that code prints, add: -e benchmark_suites=predict"
        )

    def basis(self, versions: Iterable[str]) -> Basis:
        settings = self.settings
        scored = [task for task in self.all if task.category != TOOLS]
        asked = [(t.prompt, t.check, t.system, t.tools, t.tool_results, t.max_tokens) for t in scored or FORM_TASKS]
        grader = GRADER_VERSION if settings.verified else ""
        questions = fingerprint(asked, settings.benchmark_num_predict, settings.benchmark_think, grader)
        suites = sorted({task.suite for task in scored})
        return Basis(settings.benchmark_profile, suites, fingerprint(questions, sorted(set(versions))), questions)
