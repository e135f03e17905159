"""HumanEval, GSM8K and AIME in the JSON Lines in which they are published, as entries of our own format."""

from __future__ import annotations

import gzip
import io
import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...module_utils._errors import InputError
from .entries import EntryError, text_at

MAX_BYTES = 50_000_000  # unpacked

CODE_INSTRUCTION = "Complete this Python function. Reply with only the whole function, in one code block."
NUMBER_INSTRUCTION = 'Work it out briefly, then end with the line "Answer: <number>".'


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines of a file that are not blank, with their numbers."""
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_BYTES / 1e6:g} MB, unpacked.")
        text = data.decode("utf-8-sig")
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: not UTF-8 text. Save it as UTF-8.") from error
    return ((number, line) for number, line in enumerate(io.StringIO(text, newline=None), 1) if line.strip())


def entry_from_line(line: str) -> dict[str, Any]:
    """The entry for one record, whose keys tell which benchmark it is from."""
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise EntryError(
            f"not valid JSON ({getattr(error, 'msg', error)}). Each line must hold one whole task."
        ) from error
    record = {key.strip().lower(): value for key, value in record.items()} if isinstance(record, dict) else {}
    if "entry_point" in record or "test" in record:
        return _code_entry(record)
    if "question" in record or "problem" in record:
        return _number_entry(record)
    raise EntryError(
        "needs the keys of HumanEval (prompt, entry_point, test), GSM8K (question, answer) or AIME (problem, answer)."
    )


def _code_entry(record: dict[str, Any]) -> dict[str, Any]:
    stub = text_at(record, "prompt")
    entry = {
        "category": "coding",
        "prompt": f"```python\n{stub}\n```\n\n{CODE_INSTRUCTION}",
        "function": text_at(record, "entry_point"),
        "stub": stub,
        "test": text_at(record, "test"),
    }
    if "task_id" in record:
        entry["id"] = text_at(record, "task_id").removeprefix("HumanEval/")
    if record.get("canonical_solution"):
        entry["reference"] = f"```python\n{stub}{text_at(record, 'canonical_solution')}\n```"
    return entry


def _number_entry(record: dict[str, Any]) -> dict[str, Any]:
    problem = text_at(record, "question" if "question" in record else "problem")
    number = text_at(record, "answer").rpartition("####")[2].strip()
    prompt = f"{problem}\n\n{NUMBER_INSTRUCTION}"
    return {"category": "general", "prompt": prompt, "number": number, "reference": f"Answer: {number}"}
