"""Which of several named things a reply asserts, as against those that it assumes, denies, lists or ranks lower.

Each mention is replaced by one private character, so that a name's own words and commas do not count as grammar.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from . import statements
from .blocks import unfenced
from .cleaning import undressed
from .scorer import Response
from .statements import CONCLUDING, READ_CHARS, topic

OTHER = -1  # the value of something that the task does not know
SEVERAL = -2

_FIRST_MASK = 0xF0000
_M = "[\U000f0000-\U000ffffd]"  # a mention
_PUNCTUATION = "[^\\w\U000f0000-\U000ffffd]*"
_ITEM = rf"(?:(?:the|an?|option) )?{_M}"
_GUESS = r"(?:maybe |perhaps |possibly )?"
_GROUP = re.compile(
    rf"{_ITEM}(?:(?:, {_ITEM}){{0,25}}(?:,? | \()(?:and|or|nor) {_GUESS}{_ITEM}"
    rf"|(?:(?:, | ?/ ?| ){_ITEM}){{1,25}}(?!,? \w))"
)
_OPEN_CHOICE = re.compile(rf"{_M}(?=(?:,? | \()or\b)|(?<=\bor ){_GUESS}{_ITEM}")
_FIGURE = re.compile(r" \(\d[\w .,%]{0,12}\)")  # "Ann (69) and Bob (49)" is a list too
_BOLD = re.compile(rf"\*\*(?:\w+ )?({_M})(?: \w+)?[.!]?\*\*(?!:)")
_LINK = (
    r"if|whether|unless|suppose|assuming|because|since|as|given|while|whereas|although|though|when|(?<!is )followed by"
)
_CLAUSE_START = re.compile(rf"[,;()]| [-—] |—|(?= (?:{_LINK}|so|but|and|therefore|then|which|who)\b)", re.IGNORECASE)
_CONDITION = re.compile(_PUNCTUATION + r"(?:if|whether|unless|suppose|assuming|followed by)\b", re.IGNORECASE)
_SUBORDINATE = re.compile(rf"{_PUNCTUATION}(?:{_LINK}|compared|with|after|before|among|of|then)\b", re.IGNORECASE)
_FILLER = r"(?: (?:be|the|an?|in|on|at|to|by|option|think|it|it's|is))*"
_DENIED_BEFORE = re.compile(
    rf"(?:\b(?:not|never|neither|nor|than|(?:instead|ahead) of|unlike|rules? out)|n't){_FILLER} $", re.I
)
_DENIED_AFTER = re.compile(
    _PUNCTUATION
    + r"(?:(?:is|are|was|can) ?(?:not|n't|'t) (?:the|correct|right|it|be)|(?:is |are )?(?:wrong|incorrect))\b",
    re.I,
)
_RELATION = re.compile(r"\b(?:after|before|behind|following|beats?|near|besides|over|of|via|through)(?: the)? $", re.I)
_NEGATIVE = re.compile(r"\b(?:not|never|no|nobody|except|wrong|incorrect|false)\b|n't", re.IGNORECASE)
_RANK = re.compile(
    r"\b(?:second|third|next(?! day| week| month)|runner|also|close|(?:after|before) that)\b", re.IGNORECASE
)
_COPULA = r"(?:is|are|was|were|be|'s)"
_BY_COPULA = re.compile(rf"{_COPULA} (?:the |an? )?({_M})|({_M}) {_COPULA}\b(?! \w+ by)")
_LEADS = re.compile(rf"{_M}( ?[-—,.:;()!])(?!.*{_M}\1)")  # "Ann, who ...", but not the "A)" of "A) ... B) ..."
_LABEL = re.compile(rf"{_M}(?::| [-—])(?!.*{_M})")  # "Ann: the oldest"
_OFFER = re.compile(r"\b(?:(?:it|that)(?:'s| is| was| would be| must be)|say|choose|pick|go with)(?: the)? $", re.I)
_APPROVAL = {"correct", "best", "true"}
_ITEM_BREAK = re.compile(r", |[;/]|\band\b")


class Mention(NamedTuple):
    value: int
    start: int
    end: int


Finder = Callable[[str], list[Mention]]


class Claim(NamedTuple):
    value: int
    words: str  # in which the reply makes it


class _Use(NamedTuple):
    """A mention in its sentence."""

    value: int
    sentence: int
    weight: int  # 0 in passing, 1 in a main clause, 2 as a reply to the question, 3 set apart as the answer
    is_new: bool  # the prompt lacks its words, so it is no premise
    preference: tuple[bool, bool, int, bool]  # within one sentence


def claim_of(response: Response, prompt: str, find: Finder) -> Claim | None:
    """What the reply gives as its answer, or None if it has not given one."""
    response = statements.after_retraction(response, lambda rest: bool(find(undressed(rest))))
    text = response.text
    for stated in statements.stated_answers(response)[:1]:
        reading = _Reading(stated.text, prompt, find)
        if stated.is_final or response.truncated or reading.is_brief():
            return Claim(reading.value(), stated.text)
        text = text[stated.start :]  # the marker opens the working
    if response.truncated:
        opening = statements.opening_answer(text)
        value = _Reading(opening, prompt, find).value()
        return Claim(value, opening) if value >= 0 else None
    if not text.strip():
        return None
    return Claim(_Reading(unfenced(text)[-READ_CHARS:], prompt, find).value(), text)


class _Reading:
    def __init__(self, text: str, prompt: str, find: Finder) -> None:
        self.prompt = " ".join(undressed(prompt[-READ_CHARS:]).lower().split())
        self.question = statements.question_of(prompt)
        self.asked = topic(self.question) | _APPROVAL
        self.masked: list[Claim] = []
        text = re.sub(r"[^\S\n]+", " ", re.sub(_M, "", undressed(text)))
        pieces, end = [], 0
        for mention in find(text):
            pieces += [text[end : mention.start], self._mask(mention.value, text[mention.start : mention.end])]
            end = mention.end
        text = _FIGURE.sub("", "".join(pieces) + text[end:])
        self.bold = set(_BOLD.findall(text))
        text = _GROUP.sub(self._merged, re.sub(r"[*#_]|(?<!\w)'|'(?!\w)", "", text))
        text = _OPEN_CHOICE.sub(lambda found: self._mask(SEVERAL, found[0]), text)
        said = statements.without_asides(statements.sentences(text), lambda sentence: bool(re.search(_M, sentence)))
        self.said = [sentence.lstrip("-•+ ") for sentence in said if not sentence.endswith("?")]

    def is_brief(self) -> bool:
        """Whether it gets to its point within a few words."""
        return not self.said or len(_CLAUSE_START.split(self.said[0])[0].split()) <= 4

    def value(self) -> int:
        uses = list(self._uses())
        if not uses:
            return OTHER
        weight = max(use.weight for use in uses)
        uses = [use for use in uses if use.weight == weight]
        if weight > 1:
            uses = [use for use in uses if use.sentence == uses[-1].sentence]
        if any(use.is_new and use.value >= 0 for use in uses):
            uses = [use for use in uses if use.is_new or use.value < 0]
        if uses[0].sentence == uses[-1].sentence and weight:
            best = max(use.preference for use in uses)
            uses = [use for use in uses if use.preference == best]
        return uses[0].value if len({use.value for use in uses}) == 1 else SEVERAL

    def _uses(self) -> Iterator[_Use]:
        bare = {self._claim(each[0]).value for each in self.said if re.fullmatch(_M + _PUNCTUATION, each)}
        leading = {self._claim(each[0]).value for each in self.said if _LEADS.match(each)}
        stressed = {self._claim(mask).value for mask in self.bold}
        clauses = [(index, part) for index, each in enumerate(self.said) for part in self._clauses(each)]
        *__, nearly, most = sorted([0, 0, *(self._relevance(clause) for __, (clause, __) in clauses)])
        for index, (clause, concludes) in clauses:
            relevance, sentence = self._relevance(clause), self.said[index]
            by_copula = {before or after for before, after in _BY_COPULA.findall(clause)}
            for found in re.finditer(_M, clause):
                mask, before, after = found[0], clause[: found.start()], clause[found.end() :]
                if self._is_denied(before, after):
                    continue
                value = SEVERAL if _is_list(sentence) else self._claim(mask).value
                answers = relevance > most / 2 or bool(_OFFER.search(before[-30:]))
                is_alone = sentence.startswith(mask) and (
                    bare == {value}
                    if re.fullmatch(_M + _PUNCTUATION, sentence)
                    else not index and leading == {value} and _LEADS.match(sentence)
                )
                if is_alone or (mask in self.bold and stressed == {value} and not _SUBORDINATE.match(clause)):
                    weight = 3
                elif self._is_in_passing(clause, before, fits_best=relevance > nearly > 0):
                    weight = 0
                else:
                    weight = 1 + answers + concludes
                is_new = self._claim(mask).words.lower() not in self.prompt
                yield _Use(value, index, weight, is_new, (concludes, mask in self.bold, relevance, mask in by_copula))

    def _clauses(self, sentence: str) -> Iterator[tuple[str, bool]]:
        """Each clause that names something, and whether it draws a conclusion. A label is one with what follows it."""
        concludes = False
        for clause in [sentence] if _LABEL.match(sentence) else _CLAUSE_START.split(sentence):
            concludes = concludes or bool(CONCLUDING.match(clause))
            if re.search(_M, clause):
                yield clause, concludes

    def _is_denied(self, before: str, after: str) -> bool:
        if (_CONDITION.match(before) and not re.search(_M, before)) or _DENIED_BEFORE.search(before[-40:]):
            return True
        return bool(_DENIED_AFTER.match(after)) and not _NEGATIVE.search(self.question)

    def _is_in_passing(self, clause: str, before: str, fits_best: bool) -> bool:
        """Whether a mention is a premise, a runner-up, or what the answer is described by."""
        words = re.sub(_M, lambda mask: self._claim(mask[0]).words, clause).lower().strip(" .!")
        cues = [] if fits_best else [_RANK]
        cues += [] if before.endswith(" is ") else [_NEGATIVE]  # "the one that is not running is ..."
        return bool(
            _SUBORDINATE.match(clause)
            or _RELATION.search(before[-30:])
            or any(pattern.search(clause) and not pattern.search(self.question) for pattern in cues)
            or (len(clause.split()) > 2 and words in self.prompt)
        )

    def _relevance(self, clause: str) -> int:
        return len(topic(clause) & self.asked)

    def _merged(self, group: re.Match[str]) -> str:
        values = {self._claim(mask).value for mask in re.findall(_M, group[0])}
        return self._mask(values.pop() if len(values) == 1 else SEVERAL, "")

    def _mask(self, value: int, words: str) -> str:
        self.masked.append(Claim(value, words))
        return chr(_FIRST_MASK + len(self.masked) - 1)

    def _claim(self, mask: str) -> Claim:
        return self.masked[ord(mask) - _FIRST_MASK]


def _is_list(sentence: str) -> bool:
    """Whether a sentence is nothing but items, some of which the task may not know."""
    items = [item for item in _ITEM_BREAK.split(sentence) if re.search(rf"\w|{_M}", item)]
    named = [item for item in items if topic(item) or re.search(rf"\d|{_M}", item)]
    return all(len(item.split()) <= 2 for item in items) and len(named) > (1 if " and " in sentence else 2)
