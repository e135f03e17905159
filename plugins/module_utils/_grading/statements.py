"""Where a reply states its answer: what it marks as one, what it takes back, and what it only adds.

A reply can be a megabyte of anything. So a pattern that reads all of it takes linear time, and the others read a part
of bounded length.
"""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from .scorer import Response

STATEMENT_CHARS = 600
READ_CHARS = 6000  # of the end of a reply that marks no answer

SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b(?:Mr|Ms|Dr|St|vs|Rs)\.)(?<!Mrs\.)(?<!\.[a-z]\.)[*\"\u201d)]{0,3}\s+"
)
RETRACTION = re.compile(
    r"(?:^|(?<=[.!?—(-] )|(?<=[—(]))[*_ ]{0,4}(?:(?:but|oh|hmm|no),? )?"
    r"(?:oops|whoops|sorry|correction|actually|wait|hold on|on (?:second thought|reflection)|scratch that|i meant?"
    r"|i (?:made an? (?:mistake|error)|was wrong|apologi[sz]e|mis\w{3,12})|my (?:mistake|apologies|bad)"
    r"|that(?:'s| is| was) (?:wrong|incorrect|not (?:right|correct)))\b(?![^\n]{0,20}(?:check|verify))",
    re.IGNORECASE | re.MULTILINE,
)
CONCLUDING = re.compile(
    r"\W{0,9}(?:so|therefore|thus|hence|consequently|finally|overall|altogether|in (?:total|all|conclusion|the end)"
    r"|(?:this|that|which) (?:means|leaves))\b",
    re.IGNORECASE,
)
MARKER = re.compile(
    r"(?P<box>\\(?:boxed|fbox) ?\{)"
    r"|\b(?:answer|(?:correct|right|best) (?:option|choice))(?: to [^\n.:]{1,40}?)?[*_\"]{0,3}"
    r"(?: (?:is|(?:would|will|should|must) be)\b[*_]{0,3}:?| ?[:=])"
    r"|^[#* ]{0,8}(?:final )?answer[* ]{0,4}$|<answer>|####(?= ?[-$]{0,2}[\d,.]{1,30} ?$)",
    re.IGNORECASE | re.MULTILINE,
)
# "If the answer is", "a wrong answer is" and "the answer is correct" give no answer.
_NOT_OFFERED = re.compile(
    r"\b(?:wrong|incorrect|tempting|naive|intuitive|common|previous|if|whether|(?:might|may|could|to) (?:think|say)"
    r"|check(?:ing)?|verify(?:ing)?|confirm)(?: that)?(?: the| my| our| this)?(?: final)? $",
    re.IGNORECASE,
)
_REMARK = re.compile(r"(?:\w+ly |indeed )?(?:correct|right|valid|consistent|based|derived|found|obtained|because)\b")
_FIRST_LINE = re.compile(r"(?:[\s:]|[*_]{1,3}(?=\s)|```\w{0,20}\n|\\\[|\$\$)*([^\n]*)")
_NUMBERED_STEPS = re.compile(r"1[.)] .*\n\s*2[.)] ", re.DOTALL)
_STEP_LABEL = re.compile(r"^[ *#]{0,6}(?:Step \d{1,2}\b|\d{1,2}[.)](?= +\S))", re.MULTILINE)
_BETWEEN_BOXES = re.compile(r"[\s$\\()]*(?:,|or|and|\\text\{ ?(?:or|and) ?\})[\s$\\()]*")
_APPENDIX = re.compile(
    r"\W{0,9}(?:(?:\w{1,9}(?:'s)?,? ){0,3}(?:double.)?(?:check|verif|confirm|proof)\w{0,7}"
    r"(?:[*\s]{0,3}(?:[:,.]|$)| (?:this|it|that|by|our|my|the (?:answer|result|work))\b)"
    r"|(?:explanation|reasoning|here(?:'s| is) (?:why|how))\b)",
    re.IGNORECASE,
)
_ASIDE = re.compile(
    r"\W{0,9}(?:note|n\.?b|p\.?s|for (?:comparison|reference|context)|by (?:the way|contrast)|in contrast|otherwise"
    r"|indeed|(?:this|that|it) (?:matches|checks|confirms)|a common|let me know|feel free|(?:i )?hope"
    r"|(?:if|had|with(?:out)?)\b.*(?:\bwould|'d))\b|\(.*\)\W?$",
    re.IGNORECASE,
)
FUNCTION_WORDS = frozenset(
    """a an the this that these those it its he she they we you i his her their our your my there here is are was were
    be been being am do does did has have had will would can could should may might must of in on at to for from by with
    as into about and or but so if then than not no yes what which who whom whose when where why how many much each
    every all any one only just also now while although though since because however therefore thus
    please reply give write name answer""".split()  # noqa: SIM905
)


class Stated(NamedTuple):
    """What a reply marks as its answer."""

    text: str
    is_final: bool  # boxed, or called final; "Answer:" alone may just as well open the working
    start: int = 0
    is_boxed: bool = False


def stated_answers(response: Response) -> list[Stated]:
    """The last few answers that the reply marks as such, latest first. One that the token limit cut is left out."""
    text = response.text
    answers: list[Stated] = []
    for mark in deque(MARKER.finditer(text), maxlen=8):
        rest = text[mark.end() : mark.end() + STATEMENT_CHARS]
        before = text[max(mark.start() - 40, 0) : mark.start()]
        if mark["box"] and (inside := _braced(rest)):
            if answers and _is_beside(answers[-1], text, mark.start()):
                inside = f"{answers.pop().text} or {inside}"
            answers.append(Stated(inside, True, mark.end(), is_boxed=True))
        elif not mark["box"] and not _NOT_OFFERED.search(before) and (said := _sentence(rest, response.truncated)):
            answers.append(Stated(said, "final" in (before[-8:] + mark[0]).lower(), mark.end()))
    if response.boxed:
        answers.append(Stated(response.boxed[:STATEMENT_CHARS], True, is_boxed=True))
    return answers[::-1]


def opening_answer(text: str) -> str:
    """A first paragraph of a word or two, which stands even if the token limit cuts the explanation after it."""
    first, is_whole, __ = text[:STATEMENT_CHARS].strip(" ").partition("\n\n")
    return first if is_whole and len(first.split()) <= 2 and not first.rstrip("* ").endswith(":") else ""


def after_retraction(response: Response, has_answer: Callable[[str], bool]) -> Response:
    """The reply from the last point at which it takes back what it said and gives another answer."""
    tail = response.text[-READ_CHARS:]
    for found in reversed(deque(RETRACTION.finditer(tail), maxlen=4)):
        rest = tail[found.end() :].lstrip(",:.!-— *")
        if found.start() and has_answer(rest):
            return replace(response, text=rest, boxed=response.boxed if response.boxed in rest else "")
    return response


def sentences(text: str) -> list[str]:
    """The sentences of a bounded text, without the numbers of its steps."""
    unlabelled, labels = _STEP_LABEL.subn("", text)
    lines = (unlabelled if labels > 1 else text).splitlines()
    parts = (part.strip() for line in lines for part in _split_keeping_marks(line))
    return [part[-STATEMENT_CHARS:] for part in parts if part]


def without_asides(said: list[str], has_answer: Callable[[str], bool]) -> list[str]:
    """The sentences, less the notes, checks and explanations that follow an answer."""
    kept = []
    answered = in_appendix = False
    for sentence in said:
        if answered and _APPENDIX.match(sentence):
            in_appendix = True
        elif CONCLUDING.match(sentence) and has_answer(sentence):
            in_appendix = False
        if not (in_appendix or (answered and _ASIDE.match(sentence))):
            kept.append(sentence)
            answered = answered or has_answer(sentence)
    return kept


def question_of(prompt: str) -> str:
    """The prompt's last question, or else its end."""
    said = sentences(prompt[-READ_CHARS:])
    return next((sentence for sentence in reversed(said) if "?" in sentence), " ".join(said[-2:])).lower()


def topic(text: str) -> set[str]:
    """The words that carry a text's meaning, without a plural's or a verb's final s."""
    return {word.removesuffix("s") for word in re.findall(r"[^\W\d_]{2,}", text.lower()) if word not in FUNCTION_WORDS}


def _split_keeping_marks(line: str) -> list[str]:
    ends = [end.end() for end in SENTENCE_END.finditer(line)]
    return [line[start:end] for start, end in zip([0, *ends], [*ends, None])]


def _sentence(rest: str, truncated: bool) -> str:
    """The sentence after a marker, if it is whole and is no list of steps."""
    line = _FIRST_LINE.match(rest)
    if not line:
        return ""
    answer, closed, __ = line[1].partition("</answer>")
    sentence, *more = SENTENCE_END.split(answer, maxsplit=1)
    is_whole = not truncated or closed or more or line.end() < len(rest)
    is_remark = _REMARK.match(sentence) and rest[:1] == " " and len(rest.split(maxsplit=1)) > 1
    return sentence if is_whole and not is_remark and not _NUMBERED_STEPS.match(rest, line.start(1)) else ""


def _braced(rest: str) -> str:
    """What stands before the brace that closes an open one."""
    depth = 1
    for brace in re.finditer(r"[{}]", rest):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return rest[: brace.start()]
    return ""


def _is_beside(earlier: Stated, text: str, start: int) -> bool:
    gap = text[earlier.start + len(earlier.text) + 1 : start]
    return earlier.is_boxed and len(gap) < 30 and bool(_BETWEEN_BOXES.fullmatch(gap))
