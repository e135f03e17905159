"""CSV and TSV as spreadsheets save them."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator

from ...module_utils._text import excerpt
from .._yaml import Unquoted
from .fields import EntryError
from .rows import ANSWER_KEYS, OTHER_ANSWER_KEYS, QUESTION_KEYS, plain_key
from .schema import CHECK_KEYS, LETTERS, MAX_TEST_CHARS

Sheet = dict[int, dict[str, str]]  # the rows, by the line on which each starts

_ANSWER_KEYS = (*ANSWER_KEYS, *OTHER_ANSWER_KEYS, "number")
_SCORING_KEYS = {*_ANSWER_KEYS, *CHECK_KEYS, "a", "test", "test_list"}
_DELIMITERS = ",;\t|"
_MOST_TITLE_LINES = 50
_AMOUNT = re.compile(r"([-+−$€£¥\s]*)(\d+(?:[.,]\d+|[ '\u2019\xa0\u202f]\d{3}(?!\d))*)([eE][-+]?\d+)?\s*[$€£¥%]?")
_EITHER_WAY = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_DECIMAL_COMMA = re.compile(r"(?:\d+|\d{1,3}(?:\.\d{3})+),\d+|\d{1,3}(?:\.\d{3}){2,}")
_DECIMAL_POINT = re.compile(r"(?:\d+|\d{1,3}(?:,\d{3})+)\.\d+|\d{1,3}(?:,\d{3}){2,}")
_FORMULA_ERROR = re.compile(r"#(?:N/A|NAME\?|(?:REF|VALUE|DIV/0|NUM|NULL)!|#+)")


def read_sheet(text: str) -> Sheet:
    """The rows under the header. The path of an error is its line."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEST_CHARS))
    lines = io.StringIO(text).readlines()
    delimiter, start, header = _header(lines)
    keys = [plain_key(cell) or f"column_{number}" for number, cell in enumerate(header, 1)]
    if len(set(keys)) < len(keys):
        raise EntryError(f"two columns are named {excerpt(max(keys, key=keys.count), 60)}.", start)
    width = len(keys)
    try:
        rows = list(_rows(lines, start, delimiter))
    except EntryError:
        if delimiter != "\t":
            raise
        rows = [(number, line.rstrip("\n").split("\t")) for number, line in enumerate(lines[start:], start + 1)]
    sheet: Sheet = {}
    for line, cells in rows:
        if "".join(cells[width:]).strip():
            raise EntryError(f"more cells than the header has. Put text that has {delimiter!r} in double quotes.", line)
        if "".join(cells).strip() and cells != header:
            padded = zip(keys, cells + [""] * width, strict=False)
            sheet[line] = {key: Unquoted(cell if "entry_point" in keys else cell.strip()) for key, cell in padded}
    if key := next((key for key in _ANSWER_KEYS if key in keys), None):
        _rewrite_numbers(sheet, key, delimiter)
    return sheet


def _rows(lines: list[str], start: int, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader, line = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True), start + 1
    try:
        for cells in reader:
            yield line, cells
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise EntryError(f"not valid CSV ({error}). Look for a stray or missing double quote.", line) from error


def _header(lines: list[str]) -> tuple[str, int, list[str]]:
    """The delimiter, the number of lines up to the first task, and the names of the columns."""
    for number, line in enumerate(lines[:_MOST_TITLE_LINES], 1):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True))
            keys = set(map(plain_key, cells))
            if any(keys & _SCORING_KEYS - {question} for question in keys.intersection(QUESTION_KEYS)):
                return delimiter, number, cells
    try:  # MMLU as first published has no header: the question, four options and a letter
        rows = [cells for __, cells in _rows(lines, 0, ",") if cells]
    except EntryError:
        rows = []
    if rows and all(len(cells) == 6 and cells[5].strip() in list(LETTERS[:4]) for cells in rows):
        return ",", 0, ["question", *LETTERS[:4], "answer"]
    raise EntryError("no row names the columns. Start with a header row that has question and answer.", 1)


def _rewrite_numbers(sheet: Sheet, key: str, delimiter: str) -> None:
    """Spell every answer that is a number with a decimal point, whichever mark the file uses, and no currency."""
    amounts = {}
    for line, row in sheet.items():
        if _FORMULA_ERROR.fullmatch(row[key]):
            raise EntryError(f"{key} is the spreadsheet's error {excerpt(row[key], 20)}.", line)
        # An answer that repeats another cell is the text of an option.
        if (match := _AMOUNT.fullmatch(row[key])) and list(row.values()).count(row[key]) == 1:
            digits = re.sub(r"[^\d.,]", "", match[2])
            if digits.isdigit() or _DECIMAL_COMMA.fullmatch(digits) or _DECIMAL_POINT.fullmatch(digits):
                amounts[line] = match, digits
    certain = [digits for __, digits in amounts.values() if not _EITHER_WAY.fullmatch(digits)]
    comma, point = (any(map(mark.fullmatch, certain)) for mark in (_DECIMAL_COMMA, _DECIMAL_POINT))
    for line, (match, digits) in amounts.items():
        if _EITHER_WAY.fullmatch(digits):
            is_clear, has_comma = comma != point or (not comma and delimiter != ";"), comma
        else:
            has_comma = bool(_DECIMAL_COMMA.fullmatch(digits))
            is_clear = not (has_comma and point)
        if not is_clear:
            fault = f"{match[0]} is ambiguous: the file does not settle whether it has decimal commas or points."
            raise EntryError(f"{fault} Use one decimal mark throughout, and write 1234 or 1.2340 for 1.234.", line)
        plain = digits.replace(".", "").replace(",", ".") if has_comma else digits.replace(",", "")
        sign = "-" if {"-", "−"} & set(match[1]) else ""
        sheet[line][key] = Unquoted(f"{sign}{plain}{(match[3] or '').lower()}")
