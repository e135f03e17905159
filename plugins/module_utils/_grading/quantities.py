"""The numbers in a plain text, told apart from the expressions that merely contain some."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import NamedTuple

_NUMBER = re.compile(
    r"(?:(?<![\w)])(?P<minus>-)[€£¥]?)?(?<![A-Za-z\d_.])(?:"
    r"(?:(?P<whole>\d{1,30}) (?:and )?(?=\d{1,9}/))?(?P<over>\d{1,30}) ?/ ?(?P<under>[1-9]\d{0,30})(?!\.?\d)"
    r"|(?P<decimal>(?:\d{1,3}(?:(?:,\d{3}){1,20}|(?: \d{3}){1,20}(?!-))(?!\d)|\d{1,60})(?:\.\d{1,60})?|\.\d{1,60})"
    r"(?:(?:[eE]| ?[×x*] ?10\^)(?P<exponent>[-+]?\d{1,2}))?"
    r")(?!\d)(?: (?P<scale>hundred|thousand|million|billion)\b|(?P<k>k)\b)?",
    re.ASCII,
)
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_UNIT_POWER = re.compile(r"(?<=[a-z]{2})\^[23]\b|(?<=[\d /][ms])\^[23]\b")
_FUNCTION = r"(?:sqrt|log|ln|exp|sin|cos|tan)"
_SYMBOL = rf"(?:[√∛π∞]|\\[a-z]|{_FUNCTION}(?![a-z])|pi\b|[abeijknrtxyz](?![\w'-]| [a-z]{{2}}))"
_OPERATOR = r"(?:[-+×÷·/^±]|(?<!\*)\*(?!\*)|plus|minus|times|divided by)"
# What joins two numbers into one expression, and what makes one of a single number.
_JOINT = re.compile(rf"[%)]* ?(?:{_OPERATOR}|x) ?[(€£¥]*|:|\*\*|\)? ?\(-?(?=$)|\)")
_BEFORE = re.compile(
    rf"(?:[√∛^±≤≥]|\b[a-z] ?[<>]=?|root of|(?:more|less|fewer) than|"
    rf"(?:\\[a-z]+|}}){{|{_FUNCTION}_?|(?:[π)]|\bpi|(?<![A-Za-z])[a-z]) ?{_OPERATOR}) ?[(\[]?$"
)
_AFTER = re.compile(
    rf"\)?(?:[\^⁰¹²³⁴-⁹]|\(?[abeijnxyz](?![A-Za-z])| ?(?:[√∛π]|\\[a-z]|{_FUNCTION}(?![a-z])|pi\b|squared|cubed)"
    rf"| ?{_OPERATOR} ?\(?{_SYMBOL})"
)

_SMALL = (  # noqa: SIM905
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
).split()
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_WORDS = {**{word: n for n, word in enumerate(_SMALL)}, **{word: 20 + 10 * n for n, word in enumerate(_TENS)}}
_WORD = rf"(?:{'|'.join([*_WORDS, *_SCALES])})\b"
_SPELT = re.compile(rf"(?<![\w-]){_WORD}(?:(?:[ -]|(?<=dred) and |(?<=sand) and ){_WORD}){{0,9}}(?!-)", re.I | re.A)


class Quantity(NamedTuple):
    value: Fraction | None  # None for an expression
    start: int
    end: int


def quantities(text: str) -> list[Quantity]:
    """The numbers and expressions of an undressed text, in order."""
    text = _UNIT_POWER.sub("  ", text)
    found: list[Quantity] = []
    for match in _NUMBER.finditer(text):
        start, end = match.span()
        gap = text[found[-1].end : start] if found else "none"
        if len(gap) < 15 and ((_JOINT.fullmatch(gap) and gap != " (") or (match["minus"] and gap == "%")):
            found[-1] = Quantity(None, found[-1].start, end)
        elif _BEFORE.search(text, max(start - 12, 0), start) or _AFTER.match(text, end):
            found.append(Quantity(None, start, end))
        else:
            found.append(Quantity(_value(match), start, end))
    return found


def with_digits(text: str) -> str:
    """The text with its number words in digits, if it has no other number."""
    return text if _NUMBER.search(text) else _SPELT.sub(_in_digits, text)


def _value(match: re.Match[str]) -> Fraction:
    if match["decimal"]:
        value = Fraction(re.sub("[, ]", "", match["decimal"])) * Fraction(10) ** int(match["exponent"] or 0)
    else:
        value = int(match["whole"] or 0) + Fraction(int(match["over"]), int(match["under"]))
    return value * _SCALES.get(match["scale"], 1000 if match["k"] else 1) * (-1 if match["minus"] else 1)


def _in_digits(spelt: re.Match[str]) -> str:
    total = part = 0
    for word in re.findall(_WORD, spelt[0].lower()):
        if word == "hundred":
            part = (part or 1) * 100
        elif word in _SCALES:
            total, part = total + (part or 1) * _SCALES[word], 0
        else:
            part += _WORDS[word]
    return str(total + part)
