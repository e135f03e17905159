"""Taking from a reply what a reader looks past: look-alike characters, an echo of the prompt, LaTeX and Markdown."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Sequence

from .._types.task import Task, ToolCall
from .blocks import unfenced
from .reasoning import strip_reasoning
from .scorer import Response

_LOOK_ALIKES = {
    **dict.fromkeys([0xA0, *range(0x2000, 0x200B), 0x202F, 0x205F, 0x3000], " "),
    **dict.fromkeys([*range(0x2010, 0x2014), 0x2212, 0xFE63], "-"),  # not the em dash, which looks like no hyphen
    **dict.fromkeys([0xAD, 0x200B, 0x200E, 0x200F, 0x2060, 0xFEFF], ""),
    **dict.fromkeys([0x2018, 0x2019, 0x02BC], "'"),
    **{code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)},  # full-width ASCII
    0x2044: "/",
}
_BOX_OPEN, _BOX_CLOSE = "<|begin_of_box|>", "<|end_of_box|>"

_STYLE = re.compile(
    r"\\(?:text\w{0,2}|math\w{2,3}|bm|boldsymbol|emph|underline|mbox|operatorname|boxed|fbox) ?\{([^{}]*)\}"
)
_FRACTION = re.compile(r"(\d ?)?\\[dtc]?frac ?(?:\{([^{}]*)\}|(\w)) ?(?:\{([^{}]*)\}|(\w))")
_ARGUMENT = re.compile(r"(√|\^|_)\{([^{}]*)\}")
_SYMBOLS = {
    "sqrt": "√",
    "pi": "π",
    "times": "×",
    "cdot": "×",
    "div": "÷",
    "pm": "±",
    "approx": "≈",
    "infty": "∞",
    **dict.fromkeys(["left", "right", "displaystyle", "bf", "rm", "large", "Large"], ""),
    **dict.fromkeys(["quad", "qquad"], " "),
    **dict.fromkeys(["Rightarrow", "implies", "therefore"], ", so "),
}
_COMMAND = re.compile(r"\\([a-zA-Z]+)")
_DEGREES = re.compile(r"\^ ?\{?\\circ\}?")
_DELIMITER = re.compile(r"\\(?:begin|end)\{\w{1,20}\*?\}|\\[,!()\[\]]|\\?\$|&(?==)|</?(?:b|i|u|strong|em|code|answer)>")
_WRAPPER = re.compile(
    r"(?P<mark>\*{1,3}|__|`{1,2}|\${1,2})(?P<marked>.+?)(?P=mark)\.?"
    r"|\\[(\[](?P<math>.+)\\[)\]]\.?|\\(?:boxed|text\w{0,2}|math\w{2,3})\{(?P<styled>.+)\}\.?|<answer>(?P<tagged>.+)</answer>",
    re.DOTALL,
)
_WRAPPED_CHARS = 10_000


def cleaned(task: Task, text: str, truncated: bool, calls: Sequence[ToolCall], verbatim: bool) -> Response:
    """A raw reply as scorers read it. `verbatim` keeps its characters and any echo of the prompt."""
    answer = strip_reasoning(text)
    if not verbatim:
        if answer.strip() != task.reference.strip():
            answer = _without_echo(answer, task.prompt, in_part="rules" not in task.check)
        if not answer.isascii():
            answer = plain_characters(answer, keep=json.dumps(task.check, ensure_ascii=False))
    if truncated and text.rstrip(" \t").endswith("\n"):
        answer += "\n"  # its last line is whole
    before, closed, __ = answer.rpartition(_BOX_CLOSE)
    boxed = before.rpartition(_BOX_OPEN)[2] if closed else ""
    return Response(answer.replace(_BOX_OPEN, "").replace(_BOX_CLOSE, ""), truncated, calls, boxed.strip())


def plain_characters(text: str, keep: str = "") -> str:
    """The text with each look-alike replaced by its ASCII character, unless `keep` has it."""
    return text if text.isascii() else text.translate({k: v for k, v in _LOOK_ALIKES.items() if chr(k) not in keep})


def undressed(text: str) -> str:
    """A short text as it would be typed without LaTeX, code marks and quotes. Bold stays, spelt `**`."""
    text = re.sub(r"[`\"\u201c\u201d«»]", "", plain_characters(text))
    if "\\" in text or "{" in text:
        text = _DEGREES.sub("°", text).replace("{,}", ",").replace("\\\\", "\n")
        text = _COMMAND.sub(lambda command: _SYMBOLS.get(command[1], command[0]), text)
        for __ in range(4):  # from the innermost braces outwards
            text = _ARGUMENT.sub(lambda found: found[1] + _grouped(found[2]), _STYLE.sub(r"\1", text))
            text = _FRACTION.sub(_slashed, text)
        text = re.sub(r"\\([%&#_{} ])", r"\1", re.sub(r"\\[;:]", " ", text))
    text = re.sub(r"(?<!\w)__|__(?!\w)", "**", _DELIMITER.sub("", text))
    return text if text.isascii() else _unaccented(text)


def unwrapped(text: str) -> list[str]:
    """A text, and then the same with each layer of markup around the whole of it taken off."""
    layers = [unfenced(text)]
    while len(layers) < 5 and len(layers[-1]) < _WRAPPED_CHARS and (found := _WRAPPER.fullmatch(layers[-1])):
        if found["mark"] and found["mark"] in found["marked"]:
            break  # two spans, not one
        layers.append(unfenced(found[str(found.lastgroup)]))
    return layers


def _without_echo(text: str, prompt: str, in_part: bool) -> str:
    """The reply less any repetition of the prompt, which may well contain the answer; `in_part`: or of most of it."""
    said, asked = " ".join(text.split()), " ".join(prompt.split())
    if said == asked or (in_part and len(said) > max(len(asked) / 2, 30) and said in asked):
        return ""
    return text.replace(prompt.strip(), "") if len(asked) > 3 else text


def _slashed(fraction: re.Match[str]) -> str:
    whole = f"{fraction[1].strip()} " if fraction[1] else ""
    return f"{whole}{_grouped(fraction[2] or fraction[3] or '')}/{_grouped(fraction[4] or fraction[5] or '')}"


def _grouped(term: str) -> str:
    return term.strip() if re.fullmatch(r"-?[\w.√]*", term.strip()) else f"({term})"


def _unaccented(text: str) -> str:
    """Latin letters lose their accents, and ½ becomes 1/2."""
    text = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text)
    text = re.sub(r"[¼-¾⅐-⅞]", lambda found: unicodedata.normalize("NFKD", found[0]).replace("\u2044", "/"), text)
    text = re.sub(r"[À-ɏ]", lambda found: unicodedata.normalize("NFD", found[0])[0], text)
    return re.sub(r"(?<=[A-Za-z])[\u0300-\u036f]+", "", text)
