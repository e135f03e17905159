"""Generic replies of a given length, and their division into tokens."""

import itertools
import math
import random
import re

CHARS_PER_TOKEN = 4.5

_ASKS_FOR_CODE = re.compile(r"\b(write|refactor|fix|implement)\b.*\b(python|function|code|def)\b", re.I | re.S)
_SENTENCES = (
    "It helps to begin with the simplest case and build on it.",
    "Each step depends only on the step that came before.",
    "The details vary, but the overall pattern stays the same.",
    "A small example usually makes the idea easier to follow.",
    "Most of the effort goes into reading the question with care.",
    "Whatever is left over can be dealt with at the end.",
    "Looking at the result once more is time well spent.",
    "There are other ways to go about it, each with its own cost.",
)
_POINTS = "- Start from what is known.\n- Change one thing at a time.\n- Check the outcome."
_FUNCTION = '''def arrange(items: list[int]) -> list[int]:
    """Put the items in ascending order."""
    return sorted(items)
'''
_TESTS = """

def test_arrange() -> None:
    assert arrange([2, 1]) == [1, 2]
"""


def count_tokens(text: str) -> int:
    return math.ceil(len(text) / CHARS_PER_TOKEN)


def tokenize(text: str) -> list[str]:
    """Pieces of four and five characters in turn, which split words and markers as real tokens do."""
    edges = [_chars(index) for index in range(count_tokens(text) + 1)]
    return [piece for start, end in itertools.pairwise(edges) if (piece := text[start:end])]


def filler(tokens: int, rng: random.Random) -> str:
    """Paragraphs without a digit, a list or a marker of code."""
    text = ""
    while len(text) < _chars(tokens):
        text += " ".join(rng.sample(_SENTENCES, 4)) + "\n\n"
    return text[: _chars(tokens) - 1] + "." if tokens > 0 else ""


def greeting(tokens: int, rng: random.Random) -> str:
    return _continued("Hello! What can I help you with today? ", tokens, rng)


def generic(prompt: str, code_tokens: int, prose_tokens: int, all_markers: bool, rng: random.Random) -> str:
    """Code or prose, whichever the prompt seems to ask for. Code lacks tests and imports unless `all_markers`."""
    if _ASKS_FOR_CODE.search(prompt[:500]):
        code = f"import math\n\n\n{_FUNCTION}{_TESTS}" if all_markers else _FUNCTION
        return _continued(f"Here is one way to do it.\n\n```python\n{code}```\n\n", code_tokens, rng)
    return _continued(f"{rng.choice(_SENTENCES)}\n\n{_POINTS}\n\n", prose_tokens, rng)


def _continued(opening: str, tokens: int, rng: random.Random) -> str:
    return (opening + filler(tokens, rng))[: _chars(tokens) - 1] + "."


def _chars(tokens: int) -> int:
    return int(tokens * CHARS_PER_TOKEN)
