"""Grading the number that a reply gives as its answer."""

from __future__ import annotations

import re
from fractions import Fraction

from .._types.task import PASSED, WRONG, Task, Verdict
from . import statements
from .cleaning import undressed
from .quantities import Quantity, quantities, with_digits
from .scorer import Response
from .settling import ends_with_marked_answer, finished_part, same_answer
from .statements import CONCLUDING, READ_CHARS, STATEMENT_CHARS, topic

_LIST_GAP = re.compile(r"(?:[\s,;*|•%(-]|\b(?:or|and|maybe|perhaps|possibly|to)\b)+")
_BOLD = re.compile(r"\*\*([^*\n]{0,80}[^*\n:])\*\*(?!:)")
_BRACKETS = re.compile(r"(?<![\w√^/])\((?!or )[^()\n]{1,80}\)(?! ?[-+×*/^] ?[\d(])")
_SUBORDINATE = re.compile(
    r"\b(?:because|since|as|which(?! (?:gives|equals|makes|leaves|simplifies|comes|is \S+\W*$))|followed by|compared"
    r"|versus|(?:up|down) from|out of|instead of|rather than|i\.e|[Cc]heck)\b"
)
_CONDITION = re.compile(r"^\W*(?:If|Although|Though)\b.*?, ")
_OTHER_UNIT = re.compile(r"(?<=\d) ([a-z]+),? or (?=[\d.,]+ ([a-z]+))")  # "2 hours, or 120 minutes" is no hedge
_CONTRAST = re.compile(r",? (?:while|whereas|but) |, and |; ")
_DENIED = re.compile(r"(?:\bnot|n't)(?: be)? [*-]{0,3}\d[\d,./]{0,60}|[\d.]{1,30}\*{0,2} is (?:wrong|incorrect|not)\b")
_SETTING = re.compile(r"\W*(?:after|in|on|at|for|with|if|of|from)\b.*\d.*\d", re.IGNORECASE)  # "In 3 days she has 18"
_LABEL = re.compile(r"-[a-z]|(?:st|nd|rd|th)\b")  # after the number of "a 5-cent coin" or "the 3rd day"


def parse_number(text: str) -> Fraction | None:
    """The value of a text that is one number and nothing else."""
    plain = undressed(text[:STATEMENT_CHARS]).strip().lstrip("€£¥").removeprefix("+").rstrip("%°")
    found = quantities(plain)
    return found[0].value if found and found[0][1:] == (0, len(plain)) else None


def grade_number(task: Task, response: Response) -> Verdict | None:
    reader = _Reader(task.prompt)
    response = statements.after_retraction(response, lambda rest: reader.has_news(undressed(rest)))
    statement, leads = reader.marked(response)
    if not statement and response.truncated:
        statement = undressed(statements.opening_answer(response.text))
        if not _is_bare(statement):
            return None
    sentence = statement or reader.conclusion(response.text)
    values = reader.values(sentence, leads)
    if not values:
        return None
    if None in values:
        return Verdict(WRONG, "gave an expression instead of a number", sentence)
    numbers = [value for value in values if value is not None]
    answer, expected = ", ".join(map(_show, numbers[:10])), Fraction(task.check["expect"])
    if len(numbers) > 1:
        return Verdict(WRONG, "gave several numbers instead of one", answer)
    if _matches(numbers[0], expected):
        return Verdict(PASSED, answer=answer)
    return Verdict(WRONG, f"answered {answer}, expected {_show(expected)}", answer)


def is_settled(task: Task, text: str) -> bool:
    head = finished_part(text)
    return ends_with_marked_answer(head) and same_answer(grade_number, task, Response(head + "\n", True), text)


class _Reader:
    """Reads a reply in the light of its question: a number that the question gave is seldom the answer."""

    def __init__(self, prompt: str) -> None:
        self.given = {each.value for each in quantities(undressed(prompt[-READ_CHARS:]))} - {None}
        self.asked = topic(statements.question_of(prompt))

    def has_news(self, text: str) -> bool:
        return bool(self._news(quantities(text)))

    def marked(self, response: Response) -> tuple[str, bool]:
        """The last marked answer that opens no calculation, and whether it gets straight to its number."""
        for stated in statements.stated_answers(response):
            said = with_digits(undressed(stated.text))
            if stated.is_boxed:
                said = _as_formula(said)
            if not (found := quantities(said)):
                continue
            words = re.findall(r"\w+", said[: found[0].start])
            is_step = "=" in _SUBORDINATE.split(_BRACKETS.sub("", said[found[0].end :]))[0]
            leads = len(words) <= (2 if self._news(found[:1]) else 1) and not _SETTING.match(said)
            ends_working = "=" in response.text[: stated.start] and "=" not in response.text[stated.start :]
            if stated.is_final or ends_working or (leads and not is_step):
                return said, leads
        return "", False

    def conclusion(self, text: str) -> str:
        """The sentence that holds the answer of a reply that marks none; of a list of numbers, all of it."""
        said = statements.sentences(undressed(text[-READ_CHARS:]))
        bare = [sentence for sentence in said if _is_bare(sentence)]
        if len(bare) > max(len(said) / 2, 1):
            return ", ".join(sentence.rstrip(".") for sentence in bare)[-STATEMENT_CHARS:]
        kept = [sentence for sentence in statements.without_asides(said, self.has_news) if quantities(sentence)]
        if not kept:
            return with_digits(said[-1]) if said else ""
        last = kept[-1]
        if CONCLUDING.match(last) and self.has_news(last):
            return last
        if bare and bare == said[:1] and len(text) <= READ_CHARS:
            return bare[0]  # the answer first, then the working
        stressed = [sentence for sentence in kept if self._news(_in_bold(sentence))]
        if len(stressed) == 1 and not _is_bare(last) and self._relevance(stressed[0]) >= self._relevance(last):
            return stressed[0]
        # A last sentence that leads back to a number of the question checks the answer before it.
        returns = len(kept) > 1 and set(self.values(last, leads=False)) <= self.given and not _is_bare(last)
        return kept[-2] if returns and self._relevance(kept[-2]) > self._relevance(last) else last

    def values(self, sentence: str, leads: bool) -> list[Fraction | None]:
        """The one value that a sentence asserts, or all of them if that one is among alternatives.

        It is the first if the answer `leads` the sentence; else the last that the question did not give.
        """
        sentence = self._main_clause(_DENIED.sub("", sentence), leads)
        sides = [side for side in re.split("[=≈]", sentence) if quantities(side)]
        if len(sides) > 1:  # the last side that is worked out
            worked = [side for side in sides[1:] if quantities(side)[0].value is not None]
            sentence, leads = (worked or sides[:1])[-1], bool(worked) or leads
        found = quantities(sentence)
        found = [each for each in found if not _LABEL.match(sentence, each.end)] or found
        if not found:
            return []
        bold, news = _in_bold(sentence), self._news(found)
        answer = bold[0] if len(bold) == 1 else found[0] if leads else (news or found)[-1]
        for left, right in zip(found, found[1:]):
            gap = sentence[left.end : right.start]
            is_clause = gap == ", " and news == [right] and len(found) == 2 and left.start > 1  # "On day 3, 18 are"
            if answer in (left, right) and _LIST_GAP.fullmatch(gap) and not is_clause:
                return list(dict.fromkeys(each.value for each in found))
        return [answer.value]

    def _main_clause(self, sentence: str, leads: bool) -> str:
        if quantities(outside := _BRACKETS.sub("", sentence)):
            sentence = outside
        if self.has_news(consequence := _CONDITION.sub("", sentence)):
            sentence = consequence
        sentence = _OTHER_UNIT.sub(lambda found: " or " if found[1] == found[2] else f" {found[1]} as ", sentence)
        main = _SUBORDINATE.split(sentence)[0]
        if self.has_news(main) or (quantities(main) and (leads or not self.has_news(sentence))):
            sentence = main
        clauses = sorted(filter(self.has_news, _CONTRAST.split(sentence)), key=self._relevance)
        stands_out = len(clauses) > 1 and self._relevance(clauses[-1]) > self._relevance(clauses[-2])
        return clauses[-1] if stands_out and not leads else sentence

    def _news(self, found: list[Quantity]) -> list[Quantity]:
        return [each for each in found if each.value not in self.given]

    def _relevance(self, sentence: str) -> int:
        return len(topic(sentence) & self.asked) + bool(CONCLUDING.match(sentence))


def _as_formula(boxed: str) -> str:
    """A box holds no sentence, so any sign in its result is mathematics, and makes an expression of its number."""
    result = re.split("[=≈]", boxed)[-1].strip().removeprefix("+")
    return re.sub(r"(?<=\d)(?!\d)", "^", result) if re.search(r"[!_∞+\\]", result) else re.sub(r"^- ", "-", boxed)


def _is_bare(sentence: str) -> bool:
    return parse_number(sentence.removeprefix("A:").removeprefix("- ").strip("•* .,")) is not None


def _in_bold(sentence: str) -> list[Quantity]:
    spans = [match.span() for match in _BOLD.finditer(sentence)]
    return [each for each in quantities(sentence) if any(start < each.start < end for start, end in spans)]


def _matches(value: Fraction, expected: Fraction) -> bool:
    """Equal; or, for a value such as 2/3 that no decimal spells, rounded to two places or more."""
    endless = 10**60 % expected.denominator != 0
    return value == expected or (endless and any(value == round(expected, places) != 0 for places in range(2, 18)))


def _show(value: Fraction) -> str:
    return str(value) if value.denominator == 1 or 10**12 % value.denominator else str(float(value))
