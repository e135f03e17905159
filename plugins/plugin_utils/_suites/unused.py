"""The keys of a file that no task uses: harmless labels, or perhaps part of the question."""

from __future__ import annotations

import functools
import json
import re
from collections.abc import Sequence

from ...module_utils._text import excerpt
from ...module_utils._types.task import Task
from .fields import EntryError
from .rows import ANSWER_KEYS, CONTEXT_KEYS, OTHER_ANSWER_KEYS, Row, names

# A key is about a task, and no part of it, if it ends with, starts with or is one of these.
_LAST_WORDS = names(
    "id ids uid uuid qid idx ind index no nr source src url link split subject topic category categories subcategory "
    "domain field type kind level difficulty grade year date version tag tags note notes comment comments remarks "
    "author reviewer owner status license language lang title concept skill equation formula points "
    "score weight chapter section "
    "explanation solution solutions rationale reasoning cot steps label answer answers meta metadata canary dataset "
    "reply replies response responses prediction predictions outputs completions generation generations model"
)
_FIRST_WORDS = names("answer solution meta original num is created updated unnamed")
_WHOLE_KEYS = names(
    "number name contest exam ctx_a ctx_b entity_pages search_results question_concat cot_content question_number "
    "problem_number challenge_test_list source_file contract"
)
# Labels as a rule, but they can hold what the question is about: the first with any value, the second with a phrase.
_DOUBTFUL = re.compile(r"(?:^|_)(?:equation|formula|points|weight)$|^(?:num|original)_")
_DOUBTFUL_AS_PROSE = re.compile(r"(?:^|_)(?:notes?|comments?|remarks|title|source|src)$")
_MEDIA = re.compile(r"(?:^|_)(?:image|img|picture|photo|figure|diagram|audio|video)s?(?:_?(?:\d+|url|path|file))?$")
_ONE_TOKEN = re.compile(r"[\w:/.#?=&%@+-]*", re.ASCII)


@functools.lru_cache(maxsize=1024)
def is_label(key: str) -> bool:
    words = key.split("_")
    listed = key in _WHOLE_KEYS or key in ANSWER_KEYS or key in OTHER_ANSWER_KEYS
    return not _MEDIA.search(key) and (listed or words[-1] in _LAST_WORDS or words[0] in ("", *_FIRST_WORDS))


def is_prose(value: object) -> bool:
    """Whether a value says more than a label does."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    return not _ONE_TOKEN.fullmatch(text) and (
        len(re.findall(r"\w+", text)) > 2 or (len(text) > 12 and not text.isascii())
    )


def left_out(rows: dict[int, Row], tasks: Sequence[Task]) -> list[str]:
    """The keys that are probably labels, but not surely. Any that looks like part of the question is refused."""
    holders: dict[str, list[int]] = {}
    for index, row in rows.items():
        for key in row.unused:
            if _is_noteworthy(key, row):
                holders.setdefault(key, []).append(index)
    for key, indexes in sorted(holders.items()):
        asked = {index: tasks[index] for index in indexes if tasks[index].check["type"] != "code"}
        if asked and _MEDIA.search(key):
            fault = f"{excerpt(key, 60)} is a picture or a recording, and a task can hold only text."
            raise EntryError(fault, min(asked), key)
        prose = [index for index in asked if not is_label(key) and is_prose(rows[index].values[key])]
        if prose or (asked and _depend_on(key, list(asked.values()))):
            raise EntryError(may_be_question(key), min(prose or asked), key)
    return sorted(holders)


def _is_noteworthy(key: str, row: Row) -> bool:
    if not is_label(key):
        return True
    is_doubtful = _DOUBTFUL.search(key) or (_DOUBTFUL_AS_PROSE.search(key) and is_prose(row.values[key]))
    return bool(is_doubtful) and not key.startswith("_") and not row.first(CONTEXT_KEYS)


def may_be_question(key: str) -> str:
    name = excerpt(key, 60)
    return (
        f"{name} may be part of the question. Give it to each task as context to show it to the model, "
        f"or rename it to _{name} to leave it out."
    )


def _depend_on(key: str, tasks: list[Task]) -> bool:
    """Whether most questions name the key, or the same question has several answers."""
    word = re.compile(rf"\b{key.replace('_', '[ _]')}\b", re.IGNORECASE)
    named = sum(bool(word.search(task.prompt.rpartition("\n\n")[0])) for task in tasks)
    answered = {(task.prompt, task.reference) for task in tasks}
    return 2 * named > len(tasks) or len(answered) >= 2 * len({task.prompt for task in tasks})
