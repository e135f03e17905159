"""The tasks and replies that a dashboard holds: all of them, or as many as keep the page small enough to open."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from markupsafe import Markup

from ...module_utils._types.records import Evidence, ReplyRecord
from ...module_utils._types.reply import BAD_CALL, LENGTH, LOOP, SETTLED
from ...module_utils._types.task import CUT_OFF, NOT_MEASURED, PASSED, WRONG, CaseResult, Task, Verdict
from .names import cut_middle
from .pages import html_macros
from .text import plural

BUDGET_BYTES = 14_000_000

_CELL_BYTES = 120  # of the grid, for each model and task
_LONGEST_TEXT, _SHORTEST_TEXT = 20_000, 200  # characters
_MOST_CASES = 20
_ENDINGS = {
    LENGTH: "ended at the token limit",
    BAD_CALL: "ended in a tool call that cannot be read",
    LOOP: "ended in a loop",
    SETTLED: "stopped once its score could not change",
}


class Mark(NamedTuple):
    sign: str
    word: str
    tone: str


MARKS = {
    PASSED: Mark("✓", "passed", "good"),
    WRONG: Mark("✕", "wrong", "bad"),
    CUT_OFF: Mark("…", "cut off", "warn"),
    NOT_MEASURED: Mark("?", "not measured", ""),
}
TIMED = Mark("•", "only timed", "")


class Answer(NamedTuple):
    record: ReplyRecord
    verdict: Verdict
    mark: Mark
    circumstances: str
    calls: str  # of tools, one a line
    cases: list[CaseResult]  # the first few, failed ones first


class Cell(NamedTuple):
    """One model's replies to one task."""

    anchor: str
    mark: Mark
    answers: list[Answer]  # failed ones first


class Panel(NamedTuple):
    anchor: str
    task: Task
    cells: dict[str, Cell]  # by model
    html: Markup

    @property
    def heading(self) -> str:
        return cut_middle(self.task.id.partition("/")[2], 26)


class Shown(NamedTuple):
    panels: list[Panel]  # in the order of the tasks
    asked: int  # how many tasks have replies

    @property
    def omission(self) -> str:
        if len(self.panels) == self.asked:
            return ""
        return (
            f"To stay small, this page holds {len(self.panels):,} of the {self.asked:,} tasks: those that were failed "
            "most often. The figures above count every task, and the JSON record has every reply."
        )


def show_replies(
    evidence: Evidence, mark_cell: Callable[[list[Answer]], Mark] = lambda answers: answers[0].mark, judge: str = ""
) -> Shown:
    by_task: dict[str, list[ReplyRecord]] = defaultdict(list)
    for reply in evidence.replies:
        by_task[reply.task].append(reply)
    asked = [(index, task, by_task[task.id]) for index, task in enumerate(evidence.tasks) if task.id in by_task]
    row_count, has_runs = len({r.model for r in evidence.replies}), any(r.run > 1 for r in evidence.replies)
    render = html_macros("replies.html.j2").panel
    panels, size = {}, 0
    for index, task, replies in _most_failed_first(asked):
        cells = dict(_cells(f"t{index}", task, replies, mark_cell))
        longest = min(max(BUDGET_BYTES // (40 * len(replies)), _SHORTEST_TEXT), _LONGEST_TEXT)
        html = render(f"t{index}", task, cells, has_runs, judge, lambda text, most=longest: _clip(text, most))
        size += len(html.encode("utf-8", "backslashreplace")) + _CELL_BYTES * (row_count + 2)
        if size > BUDGET_BYTES:
            break
        panels[index] = Panel(f"t{index}", task, cells, html)
    return Shown([panels[index] for index in sorted(panels)], len(asked))


_Asked = tuple[int, Task, list[ReplyRecord]]


def _most_failed_first(asked: Sequence[_Asked]) -> list[_Asked]:
    """The categories take turns."""
    turns: Counter[str] = Counter()
    placed = []
    for entry in sorted(asked, key=lambda entry: -sum(map(_has_failed, entry[2]))):
        turns[entry[1].category] += 1
        placed.append((turns[entry[1].category], entry))
    return [entry for __, entry in sorted(placed, key=lambda pair: pair[0])]


def _has_failed(reply: ReplyRecord) -> bool:
    return reply.verdict is None or reply.verdict.status != PASSED


def _cells(
    anchor: str, task: Task, replies: Sequence[ReplyRecord], mark_cell: Callable[[list[Answer]], Mark]
) -> Iterator[tuple[str, Cell]]:
    by_model: dict[str, list[Answer]] = defaultdict(list)
    for reply in sorted(replies, key=lambda reply: (not reply.counted, not _has_failed(reply), reply.run)):
        by_model[reply.model].append(_answer(task, reply))
    for index, (model, answers) in enumerate(by_model.items()):
        yield model, Cell(f"{anchor}-{index}", mark_cell(answers), answers)


def _answer(task: Task, record: ReplyRecord) -> Answer:
    reply, verdict = record.reply, record.verdict or Verdict(NOT_MEASURED)
    mark = MARKS.get(verdict.status, MARKS[NOT_MEASURED])
    if task.check["type"] == "unchecked" and reply:
        mark = TIMED
    elif verdict.score is not None:
        mark = Mark(f"{verdict.score:.2f}", "form score", "")
    circumstances = (
        "stored by an earlier run, with that run's timings" if record.reused else "",
        plural(reply.tokens, "token") if reply and reply.tokens else "",
        f"{reply.wall_s:.1f} s on {reply.instance}" if reply else "",
        f"{reply.tokens_per_sec:.1f} tok/s" if reply and reply.has_speed else "",
        _ENDINGS.get(reply.end) if reply else "",
    )
    cases = sorted(verdict.cases, key=lambda case: case["passed"])[:_MOST_CASES] if verdict.valid else []
    calls = (
        [f"{call.name} {json.dumps(call.arguments, ensure_ascii=False)}" for call in reply.tool_calls] if reply else []
    )
    return Answer(record, verdict, mark, " · ".join(filter(None, circumstances)), "\n".join(calls), cases)


def _clip(text: str, most: int) -> str:
    if len(text) <= most:
        return text
    return f"{text[: most // 2]}\n[… {len(text) - most:,} more characters, in the JSON record …]\n{text[-most // 2 :]}"
