"""Grading a short answer in words."""

from __future__ import annotations

import re
from collections.abc import Iterator
from string import ascii_uppercase

from .._types.task import PASSED, WRONG, Task, Verdict
from .blocks import unfenced
from .choice import grade_choice, grade_options, options_in
from .claims import OTHER, Mention, claim_of
from .cleaning import undressed
from .scorer import Response
from .settling import ends_with_marked_answer, finished_part, same_answer
from .statements import FUNCTION_WORDS, READ_CHARS, STATEMENT_CHARS, question_of, topic
from .words import answer_pattern, bare, normalized

_ACCEPTED = 0
_OPPOSITES = {"yes": "no", "no": "yes", "true": "false", "false": "true"}
_NAME = rf"(?!(?i:{'|'.join(sorted(FUNCTION_WORDS))})\b)[A-Z][a-z]{{1,30}}(?: [A-Z][a-z]{{1,30}}){{0,2}}"
# Where something that the task does not list is put forward: a name beside "is", or a short line of its own.
_NAMED = re.compile(
    rf"(?:(?<=\bis )|(?<=\bwas )|(?<=\bbe )|(?<='s ))\*{{0,2}}({_NAME})"
    rf"|\b({_NAME})\*{{0,2}}(?: \([^()]{{1,40}}\))? (?:is|was) (?:the|an?|\w+ (?:of|than))\b"
    rf"|\A\W{{0,4}}({_NAME})\W{{0,2}}, (?:(?:al)?though|not|near|because|\w+ of)\b"
)
_SHORT_LINE = re.compile(r"^(?:[-•] |\d\. )?(\w[\w'-]{0,30}(?: [\w'-]{1,30})?)\.?$", re.MULTILINE)
_COURTESY = {
    "sure",
    "okay",
    "ok",
    "certainly",
    "course",
    "done",
    "thank",
    "easy",
    "explanation",
    "reasoning",
    "solution",
}
# What makes a longer name or expression of an answer: "New York" is not "York", nor is "5 + x" 5.
_PREFIX = re.compile(r"(?:\b(?:new|north|south|east|west)(?:ern)? |\w[-/])$", re.IGNORECASE)
_SUFFIX = re.compile(r"[-/]\w")
_OPERATOR_BEFORE = re.compile(r"(?:(?:[+×^√/]|\d ?[-*]) ?|(?<!\S)-)$")
_OPERATOR_AFTER = re.compile(r" ?[+×^√π]| ?[-*/] ?\d")
_NEXT_WORD = re.compile(r" ([^\W\d]+)\*{0,2}(?:[.,;!\n]|$)")
_PREVIOUS_WORD = re.compile(r"(?:^|\b(?:is|an?|the) |\*)([^\W\d]+)(?<!ly) $", re.IGNORECASE)


def grade_text(task: Task, response: Response) -> Verdict | None:
    accepted = task.check["accept"]
    if _is_letter(accepted[0]) and (index := ascii_uppercase.index(accepted[0].upper())) < len(
        options := options_in(task.prompt)
    ):
        verdict = grade_options(task.prompt, options, index, response)
        if not verdict or verdict.status == PASSED or len(accepted) == 1:
            return verdict
    if not response.truncated and _is_exactly(unfenced(response.text), accepted):
        return Verdict(PASSED, answer=bare(response.text))
    claim = claim_of(response, task.prompt, _Finder(task))
    if claim is None:
        return None
    if claim.value == _ACCEPTED or _is_exactly(claim.words, accepted):
        return Verdict(PASSED, answer=accepted[0])
    return Verdict(WRONG, f"expected {accepted[0]}", claim.words)


def is_settled(task: Task, text: str) -> bool:
    """For a text or a choice: whether a finished line marks the answer, or the first line is nothing but it."""
    head = finished_part(text)
    grade = grade_choice if "options" in task.check else grade_text
    if ends_with_marked_answer(head):
        return same_answer(grade, task, Response(head + "\n", truncated=True), text)
    if not 0 < len(head) < 60 or "\n" in head or not text.startswith("\n\n", len(head)):
        return False
    known = [*task.check.get("accept", ()), *task.check.get("not", ()), *task.check.get("options", ())]
    if not _is_exactly(head, known or [""]) and not ("options" in task.check and _is_letter(bare(head))):
        return False
    early, late = grade(task, Response(head)), grade(task, Response(text))
    return bool(early and late and early.status == late.status)


class _Finder:
    """Finds the accepted answers, the task's rivals, and other things that are offered in their place."""

    def __init__(self, task: Task) -> None:
        accepted, rivals = task.check["accept"], task.check.get("not", [])
        self.is_open = not rivals  # then any neighbouring word may make it another thing
        self.is_name = bare(accepted[0])[0].isupper()
        opposites = [_OPPOSITES[word] for word in map(normalized, accepted) if word in _OPPOSITES]
        if _is_letter(accepted[0]):
            opposites = [letter for letter in ascii_uppercase if letter != accepted[0].upper()]
        known = [
            *((each, _ACCEPTED) for each in accepted),
            *((each, n) for n, each in enumerate([*rivals, *opposites], 1)),
        ]
        self.known = sorted(known, key=lambda each: -len(each[0]))  # "New York" before its rival "York"
        self.pattern = re.compile("|".join(f"({answer_pattern(each)})" for each, __ in self.known), re.IGNORECASE)
        prompt = undressed(task.prompt[-READ_CHARS:])
        self.familiar = topic(prompt) | _COURTESY
        # When the answer is one of the prompt's names, its other names are rivals too.
        is_selection = self.is_open and self.pattern.search(prompt)
        self.harmless = topic(question_of(prompt)) | _COURTESY if is_selection else self.familiar

    def __call__(self, text: str) -> list[Mention]:
        mentions = [self._mention(match) for match in self.pattern.finditer(text)]
        taken = {position for mention in mentions for position in range(mention.start, mention.end)}
        for start, end in self._others(text):
            if taken.isdisjoint(range(start, end)) and topic(text[start:end]) - self.harmless:
                taken.update(range(start, end))
                mentions.append(Mention(OTHER, start, end))
        return sorted(mentions, key=lambda mention: mention.start)

    def _mention(self, match: re.Match[str]) -> Mention:
        before, after = match.string[max(match.start() - 40, 0) : match.start()], match.string[match.end() :][:40]
        is_part = bool(_PREFIX.search(before) or _SUFFIX.match(after))
        if not re.search("[A-Za-z]{3}", match[0]):
            is_part |= bool(_OPERATOR_BEFORE.search(before) or _OPERATOR_AFTER.match(after))
        if self.is_open and not match[0][-1].isdigit():
            neighbours = [_NEXT_WORD.match(after), None if self.is_name else _PREVIOUS_WORD.search(before)]
            is_part |= any(word and self._is_strange(word[1]) for word in neighbours)
        return Mention(OTHER if is_part else self.known[int(match.lastindex or 0) - 1][1], *match.span())

    def _is_strange(self, word: str) -> bool:
        return word.lower() not in FUNCTION_WORDS and not topic(word) <= self.familiar

    def _others(self, text: str) -> Iterator[tuple[int, int]]:
        yield from (line.span(1) for line in _SHORT_LINE.finditer(text))
        if self.is_name:
            yield from (name.span(name.lastindex or 0) for name in _NAMED.finditer(text))


def _is_letter(text: str) -> bool:
    return len(text) == 1 and text.upper() in ascii_uppercase and text.isascii()


def _is_exactly(text: str, answers: list[str]) -> bool:
    return len(text) <= 4 * STATEMENT_CHARS and _compact(text) in map(_compact, answers)


def _compact(text: str) -> str:
    """Spaces count only between words, so "x + 1" is "x+1"."""
    return re.sub(r" (?![^\W\dπ])|(?<![^\W\dπ]) ", "", re.sub(r"(?<=\d) (?=\d)", "_", normalized(text)))
