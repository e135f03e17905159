"""Grading a multiple choice, which a reply answers by a letter or by an option's text."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from string import ascii_uppercase

from .._types.task import Task, Verdict
from .answers import grade_text


def listed(options: Sequence[str]) -> str:
    """The options as a prompt shows them."""
    return "\n".join(f"{letter}. {option}" for letter, option in zip(ascii_uppercase, options))


def grade_choice(task: Task, text: str, truncated: bool) -> Verdict | None:
    options, index = task.check["options"], task.check["expect"]
    rivals = [option for option in options if option != options[index]]
    as_text = replace(task, check={"type": "text", "accept": [ascii_uppercase[index], options[index]], "not": rivals})
    return grade_text(as_text, text, truncated)
