"""Grading a multiple choice, which a reply answers by a letter or by an option's text."""

from __future__ import annotations

import functools
import re
from collections.abc import Sequence
from string import ascii_uppercase

from .._types.task import PASSED, WRONG, Task, Verdict
from .claims import SEVERAL, Mention, claim_of
from .scorer import Response
from .statements import READ_CHARS
from .words import answer_pattern, bare

# A capital on its own, unless it is the word "A" or "I"; a small letter only where nothing else can be meant.
_LETTER = (
    r"(?:(?i:option|choice|letter) )?(?:"
    r"[(\[](?P<enclosed>[A-Za-z])[)\]]"
    r"|(?<![\w'°.-])(?P<capital>[B-HJ-Z]|[AI](?! (?!(?:is|was|would|seems|because|since|and|or)\b)[a-z]))"
    r"(?![\w'+#]|[.-]\w)\)?"
    r"|^[* ]{0,4}(?P<small>[a-z])(?:\)|(?=[*.]{0,3}$|\. )))"
)
_LISTED = re.compile(r"(?:^|(?<= ))\(?([A-Z])[.):] {1,9}(.{1,300}?)(?= {1,9}\(?[A-Z][.)] |$)", re.MULTILINE)


def listed(options: Sequence[str]) -> str:
    """The options as a prompt shows them."""
    return "\n".join(f"{letter}. {option}" for letter, option in zip(ascii_uppercase, options))


def options_in(prompt: str) -> list[str]:
    """The lettered options that a prompt shows, if any."""
    options: list[str] = []
    for letter, option in _LISTED.findall(prompt[-READ_CHARS:]):
        options = [] if letter == "A" else options
        if ascii_uppercase.index(letter) == len(options):
            options.append(option.strip(" ,;"))
    return options if len(options) > 1 else []


def grade_choice(task: Task, response: Response) -> Verdict | None:
    return grade_options(task.prompt, task.check["options"], task.check["expect"], response)


def grade_options(prompt: str, options: list[str], expected: int, response: Response) -> Verdict | None:
    claim = claim_of(response, prompt, functools.partial(_mentions, options))
    if claim is None:
        return None
    if claim.value < 0:
        fault = "named several options" if claim.value == SEVERAL else "chose no option"
        return Verdict(WRONG, f"{fault}, expected {ascii_uppercase[expected]}", claim.words)
    letter = ascii_uppercase[claim.value]
    if options[claim.value] == options[expected]:
        return Verdict(PASSED, answer=letter)
    return Verdict(WRONG, f"answered {letter}, expected {ascii_uppercase[expected]}", letter)


def _mentions(options: list[str], text: str) -> list[Mention]:
    """Letters and texts. The longest counts where they overlap, and a letter with the text after it is one mention."""
    found = []
    for match in re.finditer(_LETTER, text, re.MULTILINE):
        index = ascii_uppercase.index(match[str(match.lastgroup)].upper())
        found += [(False, Mention(index, *match.span()))] if index < len(options) else []
    for index, option in enumerate(options):
        for match in re.finditer(answer_pattern(option), text, re.IGNORECASE):
            found.append((match[0] != bare(option), Mention(index, *match.span())))
    mentions: list[Mention] = []
    for __, mention in sorted(found, key=lambda each: (each[1].start, -each[1].end, each[0])):
        last = mentions[-1] if mentions else None
        if last and mention.start < last.end:
            continue
        if last and text[last.start : mention.start] == "A: ":  # for "Answer", or else the option's own label
            mentions[-1] = mention._replace(start=last.start)
        elif last and _labels(last, mention, text):
            same = options[last.value] in (options[mention.value], text[mention.start : mention.end])
            mentions[-1] = Mention(last.value if same else SEVERAL, last.start, mention.end)
        else:
            mentions.append(mention)
    return mentions


def _labels(first: Mention, second: Mention, text: str) -> bool:
    """Whether two mentions read as one, like "B. Jupiter" or "Jupiter (B)"."""
    is_joined = first.value >= 0 and re.fullmatch(
        r"\*{0,2}[.:]?\*{0,2} (?:- )?\(?\*{0,2}", text[first.end : second.start]
    )
    return bool(is_joined) and (
        first.value == second.value or not re.match(r"\*{0,2} \w", text[second.end : second.end + 4])
    )
