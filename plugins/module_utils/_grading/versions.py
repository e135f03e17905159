"""Which of several versions of a function a reply offers, going by the words around them."""

from __future__ import annotations

import ast
import enum
import re
from typing import TypeVar

from .statements import RETRACTION, SENTENCE_END

T = TypeVar("T")

_VERDICT = re.compile(
    r"\b(?:(?P<bad>mistakes?|wrong|incorrect(?:ly)?|buggy|broken|faulty|flawed|bad|original|old|before|naive(?:ly)?"
    r"|tempt\w{1,3}|pitfall|trap|common (?:error|bug)|fails?|avoid(?: \w+ing| this|:)|instead of|rather than"
    r"|(?:\w+n't|not(?: to)?|never) (?:do|write|use|work|be|correct|right))"
    r"|correct(?:ed|ion|ly)?|fix(?:ed|es)?|final|revised|updated|right|proper|working|again|should be)(?!\w)",
    re.IGNORECASE,
)
_LOOKS_BACK = re.compile(
    r"\W*(?:(?:however|but|hmm)\W+)?(?:that|it|my|the (?:\w+ )?(?:above|previous|first)|this(?!.*:\W*$))\b", re.I
)
_COMPLAINT = re.compile(
    r"\b(?:is|'s|was|be) (?:\w+ )?(?:wrong|incorrect|buggy|broken|off.by.one|not (?:quite )?(?:right|correct))\b"
    r"|\b(?:has|had|contains) an? (?:\w+ )?(?:bug|mistake|error|flaw)\b|\b(?:fails?|misse[sd]|forg[eo]ts?)\b"
    r"|(?:n't|not) (?:work|handle|actually)\b"
)


class Role(enum.IntEnum):
    """What a reply presents a piece of code as, from least to most likely to be its answer."""

    ECHO = enum.auto()  # the prompt's own code
    MISTAKE = enum.auto()
    PLAIN = enum.auto()
    CORRECTION = enum.auto()


def offered(versions: list[tuple[Role, T]]) -> T:
    """The last correction, or else the first plain version, since later ones are variants."""
    best = max(role for role, __ in versions)
    return [version for role, version in versions if role == best][0 if best == Role.PLAIN else -1]


def role_of(lead_in: str) -> Role:
    """The role of a block, from the prose before it."""
    sentences = [part for line in lead_in.splitlines() for part in SENTENCE_END.split(line) if part.strip("*#-_ ")]
    if not sentences:
        return Role.PLAIN
    complaints = [each for each in sentences if RETRACTION.search(each) or _is_complaint(each)]
    verdicts = [found for clause in re.split(r"[,;]", sentences[-1]) if (found := _VERDICT.search(clause))]
    if verdicts and verdicts[-1]["bad"] and sentences[-1] not in complaints:
        return Role.MISTAKE
    return Role.CORRECTION if verdicts or complaints else Role.PLAIN


def is_labelled_wrong(source: str, definition: ast.stmt) -> bool:
    """Whether a short comment above a definition, or on its first line, presents it as a mistake."""
    lines = source.split("\n", definition.lineno)[max(definition.lineno - 2, 0) : definition.lineno]
    comments = [line for line in lines[:-1] if line.lstrip().startswith("#")] + lines[-1:]
    return any(role_of(line.partition("#")[2][:60]) == Role.MISTAKE for line in comments)


def _is_complaint(sentence: str) -> bool:
    """Whether a sentence finds fault with the code before it."""
    return bool(_LOOKS_BACK.match(sentence) and _COMPLAINT.search(sentence))
