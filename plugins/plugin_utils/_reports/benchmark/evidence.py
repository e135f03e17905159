"""Tasks by models: every reply of a run, with its verdict in words."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ....module_utils._types.reply import LENGTH, LOOP, SETTLED
from ....module_utils._types.task import CATEGORIES, CUT_OFF, NOT_MEASURED, PASSED, WRONG
from .models import Model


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
_TIMED = Mark("•", "only timed", "")
_ENDINGS = {
    LENGTH: "ended at the token limit",
    LOOP: "ended in a loop",
    SETTLED: "stopped once its score could not change",
}


class Answer(NamedTuple):
    anchor: str
    model: str
    mark: Mark
    circumstances: str
    reply: Mapping[str, Any]  # its entry in the record; that of a failed request has no text


class Question(NamedTuple):
    anchor: str
    task: Mapping[str, Any]
    answers: dict[str, Answer]  # by model


class Grid(NamedTuple):
    category: str
    models: dict[str, str]  # name to anchor
    questions: list[Question]  # those that any model was asked


def grids(record: Mapping[str, Any], models: Sequence[Model]) -> list[Grid]:
    """One for each category that has replies. Models that were left out after some replies come last."""
    anchors = {model.name: model.anchor for model in models if not model.is_kept}
    replies = defaultdict(list)
    for index, reply in enumerate(record["replies"]):
        anchors.setdefault(reply["model"], f"m{len(models) + index}")
        replies[reply["task"]].append((f"r{index}", reply))
    questions = [
        Question(f"t{index}", task, {reply["model"]: _answer(anchor, task, reply) for anchor, reply in own})
        for index, task in enumerate(record["tasks"])
        if (own := replies.get(task["id"]))
    ]
    asked = {name: [each for each in questions if each.task["category"] == name] for name in reversed(CATEGORIES)}
    return [Grid(category, anchors, questions) for category, questions in asked.items() if questions]


def seconds_by_model(record: Mapping[str, Any]) -> list[tuple[str, float]]:
    """The time that this run waited for each model's replies, longest first."""
    seconds: dict[str, float] = defaultdict(float)
    for reply in record["replies"]:
        if not reply["reused"]:
            seconds[reply["model"]] += reply.get("wall_s", 0)
    return sorted(seconds.items(), key=lambda entry: -entry[1])


def _answer(anchor: str, task: Mapping[str, Any], reply: Mapping[str, Any]) -> Answer:
    mark = MARKS[reply.get("status", NOT_MEASURED)]
    if task["check"]["type"] == "unchecked" and "text" in reply:
        mark = _TIMED
    elif (score := reply.get("score")) is not None:
        mark = Mark(f"{score:.2f}", "form score", "")
    circumstances = (
        f"{reply['tokens']} tokens in {reply['wall_s']:.1f} s on {reply['instance']}" if "text" in reply else "",
        f"{(reply['tokens'] - 1) / reply['generation_s']:.1f} tok/s" if reply.get("generation_s") else "",
        _ENDINGS.get(reply.get("end", "")),
        "stored by an earlier run" if reply["reused"] else "",
    )
    return Answer(anchor, reply["model"], mark, " · ".join(filter(None, circumstances)), reply)
