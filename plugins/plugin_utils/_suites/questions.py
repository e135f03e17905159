"""A row with a question and its answer, as an entry."""

from __future__ import annotations

import json
import re
from typing import Any

from ...module_utils._grading.numeric import parse_number
from ...module_utils._text import excerpt
from .._yaml import resolved
from .fields import EntryError, EntryKeys, as_list
from .rows import ANSWER_KEYS, CONTEXT_KEYS, OTHER_ANSWER_KEYS, QUESTION_KEYS, Row, is_empty, text_of, unpacked

NUMBER_INSTRUCTION = 'Work it out briefly, then end with the line "Answer: <number>".'
EXPRESSION_INSTRUCTION = 'Work it out briefly, then end with the line "Answer: <expression>", in its simplest form.'
TEXT_INSTRUCTION = 'Be brief, and end with the line "Answer: <a few words>".'
YES_NO_INSTRUCTION = 'Be brief, and end with the line "Answer: <yes or no>".'
MAX_ANSWER_WORDS = 12  # of an answer that is not quoted from the question

_PROMPT_KEYS = (QUESTION_KEYS[0], *CONTEXT_KEYS, *QUESTION_KEYS[1:])
_HEADED_KEYS = ("table", "premise", "hypothesis", "hint")
_ANSWER_KEYS = (*ANSWER_KEYS, *OTHER_ANSWER_KEYS)
_ALIAS_KEYS = ("aliases", "answer_aliases", "accepted_answers", "alternative_answers")
_YES_NO = (["yes", "true"], ["no", "false"])
_EXPRESSION = re.compile(r"[\\^=√π]|^[\W\d]*\d[\W\d]*[a-z]?[\W\d]*$|^[a-z] ?[-+*/] ?\w$")
_WORD = re.compile(r"(?<![\\\w])[^\W\d]{2,}")


def context_of(row: Row, keys: tuple[str, ...] = CONTEXT_KEYS) -> list[str]:
    """The texts under the keys, without any that another repeats."""
    parts = list(dict.fromkeys(_part(row, key) for key in filter(row.filled.__contains__, keys)))
    return [part for part in parts if not (" " in part and any(part in other for other in parts if other != part))]


def _part(row: Row, key: str) -> str:
    value = row.take(key)
    if isinstance(value, list) and key in CONTEXT_KEYS and all(isinstance(item, str) for item in value):
        value = "\n".join(value)
    elif isinstance(value, dict | list) and key in CONTEXT_KEYS:
        value = json.dumps(resolved(value), ensure_ascii=False)
    return f"{key.title()}: {text_of(value, key)}" if key in _HEADED_KEYS else text_of(value, key)


def question_of(row: Row) -> str:
    """The question, after all that goes with it."""
    if not row.first(QUESTION_KEYS):
        raise _absent(row, QUESTION_KEYS, "question")
    return "\n\n".join(context_of(row, _PROMPT_KEYS))


def answer_key(row: Row) -> str:
    """The key that holds the answer."""
    blank = not row.values.keys().isdisjoint(ANSWER_KEYS)
    key = row.first(ANSWER_KEYS if blank else _ANSWER_KEYS)
    if not key and blank and "\\boxed" in str(row.values.get("solution")):
        return "solution"
    if not key and {"q", "a"} <= row.filled and "b" not in row.values:
        return "a"
    if not key:
        raise _absent(row, _ANSWER_KEYS, "answer")
    return key


def _absent(row: Row, keys: tuple[str, ...], name: str) -> EntryError:
    if key := next((key for key in keys if key in row.values), None):
        return EntryError(f"{key} is empty, and a task without its {name} cannot be scored.", key)
    return EntryError(f"{name} is missing. The keys here are: {excerpt(', '.join(row.values)) or 'none'}.")


def open_entry(row: Row) -> EntryKeys:
    """The entry for a question without options: a number where the answer is one, else text."""
    question, key = question_of(row), answer_key(row)
    given = [row.take(key), *(row.take(alias) for alias in _ALIAS_KEYS if alias in row.filled)]
    answers = list(dict.fromkeys(_final(text) for value in given for text in _texts(unpacked(value), key)))
    if not answers or not answers[0]:
        raise EntryError(f"{key} holds no answer, so the task cannot be scored.", key)
    if key.endswith(("label", "index", "idx", "option", "choice")) and answers[0].lstrip("-").isdigit():
        raise EntryError(f"{key} is the number of an option, but the task has no choices.", key)
    numbers = {parse_number(answer) for answer in answers}
    if len(numbers) == 1 and None not in numbers:
        check: EntryKeys = {"number": answers[0]}
        instruction = NUMBER_INSTRUCTION
    elif words := next((words for words in _YES_NO if answers[0].lower() in words and len(answers) == 1), None):
        answers, instruction = words, YES_NO_INSTRUCTION
        check = {"text": words}
    elif any(len(_WORD.findall(answer)) <= MAX_ANSWER_WORDS or answer in question for answer in answers):
        check = {"text": answers}
        instruction = EXPRESSION_INSTRUCTION if all(map(_EXPRESSION.search, answers)) else TEXT_INSTRUCTION
    else:
        raise EntryError(
            f"{key} has more than {MAX_ANSWER_WORDS} words, which no reply would match. "
            "Give the short answer, or use prompt and judge in a YAML suite.",
            key,
        )
    return {"prompt": f"{question}\n\n{instruction}", "reference": f"Answer: {answers[0]}", **check}


def _texts(value: Any, key: str) -> list[str]:
    """The accepted answers: one, a list, or SQuAD's and TriviaQA's mappings of them."""
    if isinstance(value, dict):
        inner = Row(value)
        found = [inner.values[name] for name in ("value", "text", "aliases") if name in inner.filled]
        if not found:
            raise EntryError(f"{key} is a mapping without text, value or aliases.", key)
        return _texts(found, key)
    if isinstance(value, list):
        items = [item for item in as_list(value) if not is_empty(item)]
        if len(set(map(repr, items))) > 1 and all(isinstance(resolved(item), int | float) for item in items):
            raise EntryError(f"{key} lists several numbers. Give one, or put the whole answer in quotes.", key)
        return [text for item in items for text in _texts(item, key)]
    return [text_of(value, key)]


def _final(answer: str) -> str:
    """The result of a worked answer: after GSM8K's `####`, or in MATH's last box."""
    if "####" in answer or "\\boxed" not in answer:
        return answer.rpartition("####")[2].strip()
    boxed, depth = answer.rpartition("\\boxed")[2].lstrip(), 0
    if not boxed.startswith("{"):
        return boxed.partition("$")[0].strip()
    for brace in re.finditer(r"\\.|[{}]", boxed):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if not depth:
            return boxed[1 : brace.start()].strip()
    return answer
