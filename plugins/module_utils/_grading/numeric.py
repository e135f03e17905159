"""Finding the number that a reply gives as its answer."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import NamedTuple

from .._types.task import PASSED, WRONG, Task, Verdict
from .replies import SENTENCE_END, STATEMENT_CHARS, stated_answers

_LATEX_FRACTION = re.compile(r"(\d?)\\[dt]?frac ?(?:\{(-?\d{1,30})\}|(\d))(?:\{(\d{1,30})\}|(\d))")
_DECORATION = re.compile(
    r"\\(?:text|mathrm|mathbf|textbf|boxed)\b|\\[,!()\[\]]|\^\{?\\circ|\^2(?<=[a-z]\^2)|[$€£¥\\{}]"
)
_NUMBER = re.compile(
    r"(?:(?<![\w)])(?P<minus>-))?(?<![\w.])(?:"
    r"(?:(?P<whole>\d{1,30}) (?=\d{1,9}/))?(?P<over>\d{1,30}) ?/ ?(?P<under>[1-9]\d{0,30})(?!\.?\d)"
    r"|(?P<decimal>(?:\d{1,3}(?:[,\u202f\u2009]\d{3}){1,20}(?!\d)|\d{1,60})(?:\.\d{1,60})?(?:e[-+]?\d{1,2})?|\.\d{1,60})"
    r")(?!\d)(?: (?P<scale>thousand|million|billion)\b)?",
    re.ASCII,
)
_SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9}
_WORDS = (  # noqa: SIM905
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty"
).split()
_WORD = re.compile(rf"(?<![\w-])(?<!ty )({'|'.join(_WORDS)})(?![\w-]| (?:hundred|thousand|million))", re.I | re.A)
_LIST_GAP = re.compile(r"(?:[\s,;*|•%-]|\b(?:or|and|maybe|perhaps|possibly|to)\b)+")
_STEP_LABEL = re.compile(r"^[ *#]{0,6}(?:Step \d{1,2}\b|\d{1,2}[.)](?= +\S))", re.MULTILINE)
_BOLD = re.compile(r"\*\*([^*\n]{1,80})\*\*")
_ASIDE = re.compile(r"\((?!or )[^()\n]{1,80}\)")
_EXPLANATION = re.compile(r"\b(?:because|since|which|as)\b")
_DENIED = re.compile(r"(?:\bnot|n't)(?: be)? [*-]{0,3}\d[\d,./]{0,60}")
_SEARCHED_CHARS = 4000


class _Number(NamedTuple):
    value: Fraction
    start: int
    end: int


def parse_number(text: str) -> Fraction | None:
    """The value of a text that is one number and nothing else."""
    plain = _plain(text).strip().removeprefix("+").removesuffix("%")
    numbers = _numbers(plain)
    return numbers[0].value if numbers and numbers[0][1:] == (0, len(plain)) else None


def grade_number(task: Task, text: str, truncated: bool) -> Verdict | None:
    """The verdict on the reply's final number, or None when it gives none."""
    given = {number.value for number in _numbers(_plain(task.prompt))}
    stated = ((_digits(each.text), each.is_final) for each in stated_answers(text, truncated))
    statement = next((said for said, is_final in stated if _numbers(said) and (is_final or _is_bare(said, given))), "")
    if not statement and truncated:
        return None
    values = _answers(statement or _conclusion(text), given, leads=bool(statement))
    if not values:
        return None
    answer = ", ".join(map(_show, values[:10]))
    if len(values) > 1:
        return Verdict(WRONG, "gave several numbers instead of one", answer)
    expected = Fraction(task.check["expect"])
    if _matches(values[0], expected):
        return Verdict(PASSED, answer=answer)
    return Verdict(WRONG, f"answered {answer}, expected {_show(expected)}", answer)


def _is_bare(statement: str, given: set[Fraction]) -> bool:
    """Whether a sentence gets straight to its number, and is no step of a calculation."""
    first = _numbers(statement)[0]
    words = re.findall(r"\w+", statement[: first.start])
    is_step = "=" in _EXPLANATION.split(_ASIDE.sub("", statement[first.end :]))[0]
    return not is_step and len(words) <= (1 if first.value in given else 2)


def _conclusion(text: str) -> str:
    """The sentence that holds the answer of a reply that marks none; of a list of numbers, all of it."""
    tail = _plain(text[-_SEARCHED_CHARS:])
    unlabelled, labels = _STEP_LABEL.subn("", tail)
    lines = (unlabelled if labels > 1 else tail).splitlines()
    sentences = [sentence for line in lines for sentence in SENTENCE_END.split(line) if sentence.strip()]
    bare = [sentence for sentence in sentences if parse_number(sentence.strip("-•*` .,")) is not None]
    if len(bare) > max(len(sentences) / 2, 1):
        return " ".join(sentence.rstrip(".") for sentence in bare)
    if bare and bare == sentences[:1] and len(text) <= _SEARCHED_CHARS:
        return bare[0]  # the answer first, then the working
    last = next(filter(_numbers, reversed(sentences)), "")
    return last[-STATEMENT_CHARS:] or _digits(sentences[-1] if sentences else "")


def _answers(statement: str, given: set[Fraction], leads: bool) -> list[Fraction]:
    """The one number that a sentence asserts, or all of them if that one is among alternatives.

    It is the first if the answer `leads` the sentence; else the last that is not `given` in the question.
    """
    statement = _DENIED.sub("", statement)
    for narrow in (lambda text: _ASIDE.sub("", text), lambda text: _EXPLANATION.split(text)[0]):
        statement = narrow(statement) if _numbers(narrow(statement)) else statement
    if "=" in statement and _numbers(result := statement.rpartition("=")[2]):
        statement, leads = result, True
    numbers = _numbers(statement)
    if not numbers:
        return []
    spans = [match.span() for match in _BOLD.finditer(statement)]
    bold = [number for number in numbers if any(start < number.start < end for start, end in spans)]
    news = [number for number in numbers if number.value not in given]
    answer = bold[0] if len(bold) == 1 else numbers[0] if leads else (news or numbers)[-1]
    for left, right in zip(numbers, numbers[1:]):
        gap = statement[left.end : right.start]
        is_clause = gap == ", " and news == [right] and len(numbers) == 2 and left.start > 0  # "On day 3, 18 are left"
        if answer in (left, right) and _LIST_GAP.fullmatch(gap) and not is_clause:
            return list(dict.fromkeys(number.value for number in numbers))
    return [answer.value]


def _plain(text: str) -> str:
    text = _LATEX_FRACTION.sub(_slashed, text)
    return _DECORATION.sub("", re.sub(r"[−–](?=[$\d ])", "-", text)).replace("__", "**")


def _slashed(fraction: re.Match[str]) -> str:
    whole, *parts = fraction.groups()
    return f"{whole} {'/'.join(filter(None, parts))}".lstrip()


def _digits(text: str) -> str:
    """Plain text, in which number words count when there is no other number."""
    plain = _plain(text)
    return plain if _numbers(plain) else _WORD.sub(lambda word: str(_WORDS.index(word[1].lower())), plain)


def _numbers(text: str) -> list[_Number]:
    numbers = []
    for match in _NUMBER.finditer(text):
        if match["decimal"]:
            value = Fraction(re.sub(r"[,\u202f\u2009]", "", match["decimal"]))
        else:
            value = int(match["whole"] or 0) + Fraction(int(match["over"]), int(match["under"]))
        value *= _SCALES.get(match["scale"], 1)
        numbers.append(_Number(-value if match["minus"] else value, *match.span()))
    return numbers


def _matches(value: Fraction, expected: Fraction) -> bool:
    """Equal; or, for a value such as 2/3 that no decimal spells, rounded to two places or more."""
    endless = 10**60 % expected.denominator != 0
    return value == expected or (endless and any(value == round(expected, places) != 0 for places in range(2, 18)))


def _show(value: Fraction) -> str:
    return str(value) if value.denominator == 1 or 10**12 % value.denominator else str(float(value))
