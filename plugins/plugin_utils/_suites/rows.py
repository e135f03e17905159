"""A row of a published suite or a spreadsheet, and the names that its keys go by."""

from __future__ import annotations

import ast
import functools
import json
import re
from collections.abc import Iterable
from typing import Any

from ...module_utils._text import excerpt
from .fields import MAX_TEXT_CHARS, EntryError, as_text


def names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# Both are in the order in which they are put into a prompt.
CONTEXT_KEYS = names(
    "instructions context background scenario passage paragraph article document story body support "
    "table premise hypothesis hint"
)
QUESTION_KEYS = names(
    "instruction text input inputs sentence ctx goal prompt query problem problem_statement stem question_stem "
    "question_text questions q question frage pregunta pergunta domanda vraag"
)
# The first that a row has is its answer.
ANSWER_KEYS = names(
    "answer answers answer_key final_answer correct_answer right_answer expected_answer gold_answer reference_answer "
    "answer_text correct correct_option correct_choice correct_letter answer_letter answer_index answer_idx "
    "correct_index expected expected_output ground_truth gold target targets ideal label "
    "antwort respuesta resposta réponse risposta antwoord"
)
# These are an answer only where a row has no other.
OTHER_ANSWER_KEYS = names("solution lösung output response completion reference result")


@functools.lru_cache(maxsize=1024)
def plain_key(key: object) -> str:
    """`answerKey`, `Answer key` and `ANSWER-KEY` are all answer_key. A leading underscore stays."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", str(key).strip())
    return "_" * text.startswith("_") + "_".join(re.findall(r"[^\W_]+", text.lower()))


def is_empty(value: object) -> bool:
    if isinstance(value, dict | list):
        return all(map(is_empty, value.values() if isinstance(value, dict) else value))
    # pylint: disable-next=comparison-with-itself
    return value is None or value != value or (isinstance(value, str) and not value.strip())  # NaN is not itself


def unpacked(value: Any) -> Any:
    """The list or mapping of texts that a spreadsheet's cell spells in JSON or Python; any other value as it is."""
    if isinstance(value, str) and re.match(r"""\s*[\[{]\s*["'\]]""", value):
        for read in (json.loads, ast.literal_eval):
            try:
                return found if isinstance(found := read(value.strip()), list | dict) else value
            except (ValueError, SyntaxError, TypeError, RecursionError):
                continue
    return value


class Row:
    """The values of one record by plain key. It remembers which of them were used."""

    def __init__(self, record: dict[Any, Any]) -> None:
        self.values = {plain_key(key): value for key, value in record.items()}
        if len(self.values) < len(record):
            twice = max(self.values, key=[plain_key(key) for key in record].count)
            raise EntryError(f"two keys are spellings of {excerpt(twice, 60)}. Keep one.")
        if isinstance(inner := self.values.get("question"), dict):  # ARC and CommonsenseQA as first published
            del self.values["question"]
            self.values |= Row(inner).values
        self.unused = {key for key, value in self.values.items() if not is_empty(value)}
        self.filled = frozenset(self.unused)

    def first(self, keys: Iterable[str]) -> str | None:
        """The first of the keys that has a value."""
        return next(filter(self.filled.__contains__, keys), None)

    def take(self, key: str) -> Any:
        self.unused.discard(key)
        return self.values.get(key)

    def text(self, key: str, limit: int = MAX_TEXT_CHARS) -> str:
        if key not in self.values:
            raise EntryError(f"{key} is missing.")
        return text_of(self.take(key), key, limit)


def text_of(value: object, key: str, limit: int = MAX_TEXT_CHARS) -> str:
    try:
        return as_text(value, limit)
    except ValueError as error:
        raise EntryError(f"{key} {error}.", key) from None
