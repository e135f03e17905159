"""Grading a short answer in words, and a prediction of what code prints."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable

from .._types.task import PASSED, WRONG, Task, Verdict
from .replies import SENTENCE_END, STATEMENT_CHARS, fenced_blocks, stated_answers, unfenced

_WRAPPING = " \t\n\"'`*_“”‘’«»"
_LATEX_TEXT = re.compile(r"\\(?:text|textbf|mathrm)\{([^{}]{0,200})\}")
_ARTICLE = re.compile(r"^(?:the|an?) (?=\w)")
_COPULA = re.compile(r" (?:is|are|was|were|will be|would be)\b:? |(?<=\bit's) |: ")
_HEDGE = re.compile(r"\b(?:not|no|never|neither|nor|or|and|than|if|maybe)\b|n't\b|[,;?]")
_REASON = re.compile(r",? (?:because|since|as) | \((?!or )| [-–—] |(?<=^yes)[,:;] (?!no\b)|(?<=^no)[,:;] (?!yes\b)")
_SECOND_THOUGHT = re.compile(r"\b(?:But|However|Actually|Wait)\b")
_OPTION = re.compile(r"(?:option )?\(?(\w)(?:\)|[.:] |$)")
_DENIAL = r"(?:\bnot|n't|\bnever|\bneither|\bnor|\bor) (?:the |an? |be |in |on )?"
_ITEM_BREAK = re.compile(r"[,;/\n]|\bor\b|\band\b")
_LEAD_IN = re.compile(
    r"\b(?:outputs?|prints?|printed|result|answer)\b[^\n:]{0,60}:[*_]{0,3}(?=\s)"
    r"|\b(?:output|result|answer)(?: of [^\n:]{1,40}?)? (?:is|will be|would be)\b"
    r"|\b(?:it|code|program|this|will|would) (?:prints?|outputs?)\b(?: the following\.?)?"
    r"|^[#* ]{0,6}output[* ]{0,3}$",
    re.IGNORECASE | re.MULTILINE,
)
_PROSE = re.compile(r"[#* ]{0,6}(?:Explanation\b|[A-Z][a-z']{0,20},?(?: \S{1,40}){3})")
_QUOTED = re.compile(r"(\*\*|[`\"'])(.+)\1\.?|“(.+)”\.?", re.DOTALL)


def normalized(text: str) -> str:
    """Text without the differences that do not count: case, spacing, quotes, emphasis and end punctuation."""
    if len(text) <= STATEMENT_CHARS:  # normalizing is quadratic in a run of accents
        text = unicodedata.normalize("NFKC", text)
    bare = _folded(re.sub(r"\*\*|[`\"“”]", "", _LATEX_TEXT.sub(r"\1", text)))
    return bare.lstrip(_WRAPPING).rstrip(_WRAPPING + ".!,;:。") or text.strip()


def names(text: str, phrase: str) -> bool:
    """Whether the text has the phrase as whole words, in any case."""
    return bool(re.search(_whole(phrase), _folded(text)))


def grade_text(task: Task, text: str, truncated: bool) -> Verdict | None:
    """The verdict on the reply's final answer, or None when it gives none."""
    accepted = [normalized(answer) for answer in task.check["accept"]]
    rivals = [normalized(rival) for rival in task.check.get("not", ())]
    text = text if truncated else unfenced(text)
    stated = [each.text for each in stated_answers(text, truncated)[:1]]
    if not stated and (truncated or not text.strip()):
        return None
    statements = stated or _conclusions(text, [*accepted, *rivals])
    passed = (
        (not truncated and normalized(text) in accepted)
        or any(_asserts(normalized(statement), accepted) for statement in statements)
        or bool(rivals and _names_only(stated[0] if stated else text, accepted, rivals))
    )
    answer = statements[0] if statements else text
    return Verdict(PASSED, answer=answer) if passed else Verdict(WRONG, f"expected {task.check['accept'][0]}", answer)


def grade_output(task: Task, text: str, truncated: bool) -> Verdict | None:
    """The verdict on what the reply says that the code prints, or None when it does not say."""
    expected = _lines(task.check["expect"])
    readings = _output_readings(text, task.prompt, truncated)
    if not readings:
        return None
    if expected in map(_lines, readings) or (not truncated and _lines(text) == expected):
        return Verdict(PASSED, answer=expected)
    return Verdict(WRONG, f"expected {expected!r}", readings[0].strip())


def _conclusions(text: str, known: list[str]) -> list[str]:
    """Where a reply that marks no answer may have put it: last, or first and alone. A list has no such place."""
    parts = [part for line in text.splitlines() for part in SENTENCE_END.split(line) if part.strip()]
    short = [len(part.split()) <= 3 and not part.rstrip("* ").endswith(":") for part in parts]
    if len(parts) > 1 and short[-1] and short[-2] and normalized(parts[-1]) != normalized(parts[-2]):
        return []
    last = parts[-1][-STATEMENT_CHARS:]
    if len(parts) > 1 and not any(short[1:3]) and not _asserts(normalized(last), known):
        stands = (short[0] or len(parts) <= 3) and not _SECOND_THOUGHT.search(text)
        return [parts[0][:STATEMENT_CHARS], last] if stands else [last]
    return [last]


def _asserts(statement: str, accepted: list[str]) -> bool:
    """Whether a sentence is an accepted answer, or says without hedging that something is."""
    claim = _REASON.split(statement, maxsplit=1)[0]
    readings = [statement, claim]
    claim = re.sub(r"^(?:so|therefore|thus|hence)\b,? ", "", claim)
    readings.append(claim)
    if (option := _OPTION.match(claim)) and claim.count(")") <= 1:
        readings.append(option[1])  # of a multiple choice: "(B) Paris"
    for verb in _COPULA.finditer(claim):
        before, after = claim[: verb.start()], claim[verb.end() :]
        if not _HEDGE.search(before):
            readings.append(after)
        if after.startswith("the ") and not _HEDGE.search(after) and not re.search(r"\b(?:wrong|incorrect)\b", after):
            readings.append(before)
    bare = {_ARTICLE.sub("", answer) for answer in accepted}
    return any(_ARTICLE.sub("", normalized(reading)) in bare for reading in readings)


def _names_only(text: str, accepted: list[str], rivals: list[str]) -> bool:
    said = normalized(text)
    if said.endswith("?") or re.search(
        rf"{_DENIAL}(?:{_either(accepted)})|(?:{_either(accepted)}) (?:or|is not|isn't) ", said
    ):
        return False
    # A rival may be part of the answer ("York" of "New York") or the other way round, so the longest name wins.
    named = set(re.findall(_either(sorted([*accepted, *rivals], key=len, reverse=True)), said))
    items = [normalized(item).lstrip("-•0123456789.) ") for item in _ITEM_BREAK.split(text) if item.strip()]
    is_list = sum(len(item.split()) <= 2 for item in items) > 2 and any(item in accepted for item in items)
    return bool(named) and named <= set(accepted) and not is_list


def _folded(text: str) -> str:
    return " ".join(text.casefold().replace("’", "'").split())


def _whole(phrase: str) -> str:
    phrase = _folded(phrase)
    before = r"(?<!\w)(?<!\d[.,:])" if phrase[0].isalnum() else ""
    after = r"(?!\w)" if phrase[-1].isalnum() else ""
    return before + re.escape(phrase) + after + (r"(?![.,:]\d)" if phrase[-1].isdigit() else "")


def _either(phrases: Iterable[str]) -> str:
    return "|".join(map(_whole, phrases))


def _output_readings(text: str, prompt: str, truncated: bool) -> list[str]:
    """The reply's one prediction, with and without what may be decoration."""
    blocks = [block for block in fenced_blocks(text) if block.text.strip() and not _repeats_code(block.text, prompt)]
    if blocks:
        return [block.text for block in blocks if block.closed or not truncated][-1:]
    text = text.rpartition("```")[2]
    lead_ins = list(_LEAD_IN.finditer(text))
    first_line, _, rest = text.strip().partition("\n")
    starts = [text[lead_in.end() :].lstrip(": ") for lead_in in lead_ins[-1:] + lead_ins[:1]]
    if not truncated:
        starts.append(rest if first_line.rstrip("* ").endswith(":") else text)
    readings = []
    for start in starts:
        answer, _, after = start.strip().partition("\n\n")
        if _PROSE.match(after):
            readings += _undecorated(answer)
        if not truncated and answer:
            readings += _undecorated(start.strip())
            readings += [answer.removesuffix(".")] if lead_ins and not after else []
    return readings


def _undecorated(answer: str) -> list[str]:
    quoted = _QUOTED.fullmatch(answer)
    return [answer, (quoted[2] or quoted[3]).strip("`")] if quoted else [answer]


def _repeats_code(block: str, prompt: str) -> bool:
    return any("print(" in line and line.partition("#")[0].strip() in prompt for line in block.splitlines()[:200])


def _lines(text: str) -> str:
    return "\n".join(line.rstrip() for line in text.strip().splitlines())
