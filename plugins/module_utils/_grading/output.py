"""Grading a prediction of what code prints."""

from __future__ import annotations

import re

from .._types.task import PASSED, WRONG, Task, Verdict
from . import statements
from .blocks import fenced_blocks
from .cleaning import unwrapped
from .scorer import Response
from .settling import same_answer, up_to_closed_block
from .statements import READ_CHARS, SENTENCE_END

_BLOCK = re.compile(r"\s*\0(\d+)\0")  # stands for a fenced block in the prose
_SUBJECT = r"(?:it|this|(?:the|this|your) (?:\w+ ){0,2}(?:code|program|script|snippet)(?: snippet)?)"
_ANNOUNCEMENT = re.compile(
    r"(?P<opens>(?:^|(?<=[.!] ))[#* ]{0,6}(?:(?:so|therefore|thus|hence),? )?"
    rf"(?:(?:(?:here(?:'s| is) )?the )?(?:final |expected |printed |correct )?(?=output|answer)"
    rf"|{_SUBJECT} (?:will |would )?))?"
    rf"\b(?:(?:output|result|answer)(?: of {_SUBJECT}| printed)? (?:is|will be|would be)\b:?"
    r"|(?:outputs?|prints?|printed|result|answer)\b[^\n:`\"]{0,60}:[*_]{0,3}(?=\s)"
    r"|output[* ]{0,3}$|(?:prints|outputs|(?<=will )print|(?<=will )output|(?<=would )print)\b(?: the following\.?)?)",
    re.IGNORECASE | re.MULTILINE,
)
_PROSE = re.compile(
    r"[-#*(\d. ]{0,6}(?:Explanation\b|Note\b|Here's\b|[A-Z][a-z']{0,20},?(?: \S{1,40}){2}(?: \S|(?<=[.!])))"
    r"|[-*•] .*[`a-z]"
)
_DESCRIPTION = re.compile(r"(?:the|an?|each|every|all|its|out|two|three|both|only|whether) ")
_SPAN = re.compile(r"(\*\*|`|\$|\")(?:(?!\1).){1,300}\1|\\\(.{1,300}?\\\)|\u201c[^\u201d]{1,300}\u201d")
_QUOTED = re.compile(r"([\"'])(.+)\1\.?|\u201c(.+)\u201d\.?", re.DOTALL)
_COMMENT = re.compile(r"print\(.{0,200}# ?(?:(?:output|prints?):? )?(.*)", re.IGNORECASE)
_REMARK = re.compile(r",? (?:because|since|as|which|when)\b|, (?:the|an?|so|i\.e)\b| \((?=[a-z]+ )| [-—] (?=[a-z]+ )")


def grade_output(task: Task, response: Response) -> Verdict | None:
    expected = _lines(task.check["expect"])
    if not response.truncated and _lines(response.text) == expected:
        return Verdict(PASSED, answer=expected)
    response = statements.after_retraction(response, lambda rest: "`" in rest or bool(_ANNOUNCEMENT.search(rest)))
    readings = _Prediction(response, task.prompt, expected).readings()
    if not readings:
        return None
    if expected in map(_lines, readings):
        return Verdict(PASSED, answer=expected)
    return Verdict(WRONG, f"expected {expected!r}", readings[0].strip())


def is_settled(task: Task, text: str) -> bool:
    """Whether the reply has given a block of output, first or under that name, and gone on to something else."""
    head = up_to_closed_block(text)
    if not head:
        return False
    blocks = fenced_blocks(head)
    if not blocks or _repeats_code(blocks[-1].text, task.prompt):
        return False
    is_offered = not blocks[-1].start or any(
        each["opens"] is not None for each in _ANNOUNCEMENT.finditer(blocks[-1].lead_in[-80:])
    )
    return is_offered and same_answer(grade_output, task, Response(head, truncated=True), text)


class _Prediction:
    """The one place where a reply says what is printed. Its readings differ only in what may be decoration."""

    def __init__(self, response: Response, prompt: str, expected: str) -> None:
        self.response = response
        self.expected_lines = expected.splitlines()
        self.blocks: list[str] = []
        self.comments: list[str] = []
        text, prose, end = response.text.replace("\0", ""), [], 0
        for block in fenced_blocks(text):
            prose.append(text[end : block.start])
            end = block.end
            printed = re.sub(r"(?m)^>>> .*\n?", "", block.text)
            if _repeats_code(printed, prompt):
                self.comments = _COMMENT.findall(printed[:READ_CHARS])
            elif printed.strip() and (block.closed or not response.truncated):
                prose.append(f"\0{len(self.blocks)}\0\n")
                self.blocks.append(printed)
        self.prose = "".join([*prose, text[end:]])[-4 * READ_CHARS :].strip(" ").lstrip()

    def readings(self) -> list[str]:
        """In order of trust: a box, a sentence about the output, the reply's opening, a passing mention, a block."""
        if boxes := [each.text for each in statements.stated_answers(self.response) if each.is_boxed]:
            return _undecorated(boxes[0])
        announced: list[str] = []
        mentioned: list[str] = []
        for found in list(_ANNOUNCEMENT.finditer(self.prose))[-20:]:
            rest = self.prose[found.end() :].lstrip(": ")
            if self._is_output(found):
                continue
            if _DESCRIPTION.match(rest) and not rest.startswith(self.expected_lines[0]):
                mentioned = self._described(rest) or mentioned
            elif found["opens"] is not None:
                announced = self._at(rest, in_sentence=True) or announced
            else:
                mentioned = self._at(rest, in_sentence=True) or mentioned
        opening = self._opening()
        commented = ["\n".join(self.comments)] if self.comments else []
        return announced or opening or mentioned or self.blocks[-1:] or commented or self._unannounced()

    def _opening(self) -> list[str]:
        line = self.prose.partition("\n")[0]
        introduces = self._is_prose(line) or _ANNOUNCEMENT.search(line) or line.rstrip("* ").endswith(":")
        return [] if introduces and line not in self.expected_lines else self._at(self.prose, in_sentence=True)

    def _unannounced(self) -> list[str]:
        """What follows a line of introduction, or a last paragraph that is no prose, or the end of a sentence."""
        line, __, rest = self.prose.partition("\n")
        if line.rstrip("* ").endswith(":"):
            return self._at(rest)
        last = self.prose.rpartition("\n\n")[2]
        return self._at(last) if not self._is_prose(last) else self._described(self.prose) or self._at(self.prose)

    def _at(self, text: str, in_sentence: bool = False) -> list[str]:
        """The output that a text starts with: a block, or the lines before the next prose."""
        if block := _BLOCK.match(text):
            return [self.blocks[int(block[1])]]
        lines = text.lstrip().split("\n")
        count = next((n for n, line in enumerate(lines) if n and (self._is_prose(line) or "\0" in line)), len(lines))
        readings = []
        if count < len(lines) or not self.response.truncated:
            readings += _undecorated("\n".join(lines[:count]))
        sentence, *more = SENTENCE_END.split(lines[0][:READ_CHARS], maxsplit=1)
        if in_sentence and not "".join(lines[1:count]).strip() and (readings or more):
            span = _SPAN.match(sentence)
            if span and not re.match(r",? (?:or|and|then|followed)\b|,? ?[`*]", sentence[span.end() :]):
                readings += _undecorated(span[0])
            readings += _undecorated(_REMARK.split(sentence)[0].removesuffix("."))
        return [reading for reading in readings if reading.strip()]

    def _described(self, text: str) -> list[str]:
        """The end of a sentence such as "the sum, which is 19"."""
        sentence = SENTENCE_END.split(text[:READ_CHARS].partition("\n")[0], maxsplit=1)[0]
        parts = re.split(r" is\b:?|:", sentence)
        if len(parts) > 1:
            return self._at(text[len(sentence) - len(parts[-1]) :], in_sentence=True)
        spans = [span for span in _SPAN.finditer(sentence) if not sentence[span.end() :].strip(".")]
        return _undecorated(spans[0][0]) if spans and not self.response.truncated else []

    def _is_output(self, found: re.Match[str]) -> bool:
        """Whether what reads like an announcement is a line that the code prints."""
        return self.prose[self.prose.rfind("\n", 0, found.end()) + 1 :].partition("\n")[0] in self.expected_lines

    def _is_prose(self, line: str) -> bool:
        return bool(_PROSE.match(line)) and line.strip() not in self.expected_lines


def _undecorated(answer: str) -> list[str]:
    layers = unwrapped(answer)
    quoted = _QUOTED.fullmatch(layers[-1])
    each_line = re.sub(r"(?m)^(`|\*\*)(.+)\1 *$", r"\2", answer.strip())
    typeset = re.sub(r" ?\\(?:q?quad|[ ,;]) ?", " ", re.sub(r"\\([{}_%])", r"\1", layers[-1]))
    return [answer.strip(), *layers, each_line, typeset, *(unwrapped(quoted[2] or quoted[3]) if quoted else ())]


def _repeats_code(block: str, prompt: str) -> bool:
    lines = [line.partition("#")[0].strip() for line in block.splitlines()[:200]]
    return any(("print(" in line or " = " in line or line.startswith("def ")) and line in prompt for line in lines)


def _lines(text: str) -> str:
    return "\n".join(line.rstrip() for line in text.strip().splitlines())
