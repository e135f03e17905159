"""Finding the task that a prompt asks about, however the client has dressed it."""

import logging
import re
from collections.abc import Sequence

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from plugins.module_utils._text import excerpt
from plugins.module_utils._types.task import Task
from plugins.plugin_utils._suites.questions import NUMBER_INSTRUCTION

MAX_DISTANCE = 0.3

_logger = logging.getLogger(__name__)
_LATEX = re.compile(r"\$|\\[()\[\]]")
_FORMULA = re.compile(r"\$[^$]+\$")
_SHORTLIST = 200  # questions whose edit distance is worked out
_BUCKETS = 512


class Matcher:
    """Tries in turn: the exact text, without LaTeX, contained in the prompt, within 30% edit distance."""

    def __init__(self, tasks: Sequence[Task]) -> None:
        self.with_prompt: dict[str, list[Task]] = {}
        for task in tasks:
            self.with_prompt.setdefault(task.prompt, []).append(task)
        wordings = [(text, task) for task in tasks for text in (task.prompt, _bare_problem(task))][::-1]
        self._verbatim = dict(wordings)  # case and indentation can be all that tells two programs apart
        self._exact = {_folded(text): task for text, task in self._verbatim.items()}
        self._plain = {_without_latex(text): task for text, task in self._exact.items()}
        self._no_formulas = {_without_formulas(text): task for text, task in self._exact.items()}
        self._questions = sorted(filter(None, self._plain), key=len, reverse=True)
        self._profiles = np.array([_profile(text) for text in self._questions]).reshape(-1, _BUCKETS)

    def find(self, prompt: str) -> Task | None:
        task, how = self._search(prompt)
        _logger.debug("%r: %s", excerpt(prompt, 80), f"{task.id}, {how}" if task else "no match")
        return task

    def _search(self, prompt: str) -> tuple[Task | None, str]:
        folded = _folded(prompt)
        if task := self._verbatim.get(prompt) or self._exact.get(folded):
            return task, "exact"
        plain = _without_latex(folded)
        if not plain:
            return None, ""
        if task := self._plain.get(plain) or self._no_formulas.get(plain):
            return task, "without LaTeX"
        for question in self._questions:
            if question in plain and re.search(rf"(?<!\w){re.escape(question)}(?!\w)", plain):
                return self._plain[question], "contained"
        # Edit distance to every question is slow; their counts of letter pairs tell which are worth it.
        likeness = np.einsum("qb,b->q", self._profiles, _profile(plain))
        shortlist = [self._questions[index] for index in np.argsort(-likeness)[:_SHORTLIST]]
        nearest = process.extractOne(
            plain, shortlist, scorer=Levenshtein.normalized_distance, score_cutoff=MAX_DISTANCE
        )
        return (self._plain[nearest[0]], f"distance {nearest[1]:.3f}") if nearest else (None, "")


def _bare_problem(task: Task) -> str:
    """The problem as it was published, without the instruction that the suite loader adds."""
    stub = task.check.get("stub", "")
    return stub if stub and stub.strip() in task.prompt else task.prompt.removesuffix(NUMBER_INSTRUCTION)


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())


def _without_latex(text: str) -> str:
    return _folded(_LATEX.sub("", text))


def _without_formulas(text: str) -> str:
    return _folded(_FORMULA.sub("", text))


def _profile(text: str) -> np.ndarray:
    """How often each pair of letters occurs, as a vector of length one."""
    codes = np.frombuffer(text.encode("utf-8", "replace"), np.uint8).astype(np.int32)
    counts = np.bincount((codes[:-1] * 37 + codes[1:]) % _BUCKETS, minlength=_BUCKETS)
    return np.sqrt(counts / max(int(counts.sum()), 1), dtype=np.float32)
