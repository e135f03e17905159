"""Finding the program in a reply. Code is parsed and compiled here, and never run."""

from __future__ import annotations
import __future__

import ast
import marshal
import re
import textwrap
from collections.abc import Iterator
from types import CodeType
from typing import NamedTuple

from .replies import Block, fenced_blocks
from .syntax import DEFINITIONS, FILENAME, FUNCTIONS, completed, defines, is_empty, names, parse, read_names

MAX_CODE_CHARS = 32_000  # in one block; Python 3.9's parser can overflow its stack on much more
MAX_BLOCKS = 12
_STATEMENT_START = re.compile(r"(?:async def|def|class|import|from) |@\w|[A-Za-z_]\w{0,80}(?:: [^=\n]{1,80})? ?=")
_CONTINUATION = re.compile(r"[ \t#)\]}]|$|(?:else|elif|except|finally)\b")
_CALL = re.compile(r"[\w.]{1,80}\(")
_CORRECTION = re.compile(
    r"\b(?:correct(?:ed|ion)|correct (?:version|code|one)|fix|fixed|final|revised|wait|mistake|wrong|bug)\b", re.I
)
_OLD_VERSION = re.compile(
    r"(?:^[#* ]*|\b(?:is|'s|The) (?:the |your )?)(?:original|buggy|wrong|old|before)(?: \w+){0,2}[:*\s]*\Z", re.I | re.M
)
_INTRODUCTION = re.compile(r"\A[A-Z][^\n]*[:.]\n")
_TAGS = re.compile(r"</?(?:code|pre)>|\[/?PYTHON\]|\\(?:begin|end)\{code\}|^`(?=def )|(?<=[^`\s])`\Z", re.MULTILINE)


class NoProgram(Exception):
    """The reply holds no usable function; the message says why."""


class Program(NamedTuple):
    source: str  # the block with the function
    statements: list[ast.stmt]
    is_echo: bool = False  # the function is the prompt's own

    def compiled(self) -> list[bytes]:
        """Each statement on its own, so that a failing example does not take the function with it."""
        return [marshal.dumps(_compile(statement)) for statement in self.statements]


def extract_program(text: str, function: str, stub: str, prompt: str, truncated: bool) -> Program:
    """The function that the reply offers, with what it needs from the stub and from the other blocks.

    That is its first version, since later ones are variants, unless it is the old code or is corrected later.
    """
    header = _header(function)
    chosen: Program | NoProgram | None = None
    chosen_is_old = False
    support = []
    for block in _code_blocks(_TAGS.sub("", text), header, stub):
        statements, fault = _salvage(block.text, header, unfinished=truncated and not block.closed)
        support += [each for each in statements if _is_support(each) and not defines(each, function)]
        version: Program | NoProgram
        if fault and header.search(block.text):
            version, is_old = NoProgram(fault), False
        elif any(defines(each, function) and not is_empty(each) for each in statements):
            version = Program(block.text.strip("\n"), statements, _is_echo(statements, function, prompt))
            is_old = version.is_echo or bool(_OLD_VERSION.search(block.lead_in))
        else:
            continue
        if not chosen or (not is_old and (chosen_is_old or _CORRECTION.search(block.lead_in))):
            chosen, chosen_is_old = version, is_old
    if not isinstance(chosen, Program):
        raise chosen or NoProgram(_absence(function, support))
    own = set(chosen.statements)
    others = [each for each in [*parse(completed(stub)), *support] if each not in own and not defines(each, function)]
    return chosen._replace(statements=_without_examples(others + chosen.statements, function))


def _code_blocks(text: str, header: re.Pattern[str], stub: str) -> list[Block]:
    """Where the function may be: in fences, in the open, or as the body of the stub."""
    blocks = fenced_blocks(text)
    if blocks and not blocks[0].text.strip():
        raise NoProgram("the first code block is empty")
    if not any(header.search(block.text) for block in blocks):
        if header.search(text):
            return [Block(text.replace("```", "\n"), closed=False)]
        if stub:
            bodies = blocks or [Block(text, closed=False)]
            return [block._replace(text=_continued(stub, block.text)) for block in bodies[:MAX_BLOCKS]]
    return blocks[:MAX_BLOCKS] or [Block(text, closed=False)]


def _header(function: str) -> re.Pattern[str]:
    return re.compile(
        rf"^([ \t]*)(?:(?:async )?def {function} ?\(|class {function}\b|{function} ?= ?(?:lambda\b|\w+$))", re.M
    )


def _continued(stub: str, body: str) -> str:
    """The stub with a bare body, however that is indented."""
    if not re.search(r"\b(?:return|yield|raise)\b", body) or len(body) > MAX_CODE_CHARS:
        return body
    body = _INTRODUCTION.sub("", body).strip("\n") or body
    indented = textwrap.indent(textwrap.dedent(body), "    ")
    for attempt in (body, indented, "    " + body.lstrip()):
        try:
            if attempt[0].isspace() and _compile(parse(stub + attempt)[-1]):
                return stub + attempt
        except (SyntaxError, NoProgram):
            continue
    return stub + (body if body[0].isspace() else indented)


def _salvage(source: str, header: re.Pattern[str], unfinished: bool) -> tuple[list[ast.stmt], str]:
    """The statements that parse, amid prose, and the syntax error in the function or in code that breaks off."""
    cut = len(source) > MAX_CODE_CHARS
    found = header.search(source) if cut else None
    source = source[max(found.start() - MAX_CODE_CHARS // 4, 0) if found else 0 :][:MAX_CODE_CHARS]
    margin = min((len(match[1]) for match in header.finditer(source)), default=0)
    for attempt in () if unfinished or cut else (source, textwrap.dedent(source)):
        try:
            return parse(attempt), ""
        except SyntaxError:
            continue
    chunks = list(_chunks(re.sub(rf"(?m)^[ \t]{{0,{margin}}}", "", source)))
    statements: list[ast.stmt] = []
    fault = f"the function is longer than {MAX_CODE_CHARS} characters" if cut and header.search(chunks[-1]) else ""
    for chunk in chunks[:-1] if unfinished or cut else chunks:
        try:
            statements += [each for each in parse(chunk) if not _is_prose(each)]
        except SyntaxError as error:
            is_code = _STATEMENT_START.match(chunk) or _CALL.match(chunk)
            if header.search(chunk) or (is_code and chunk.count("(") > chunk.count(")")):
                fault = f"syntax error: {error.msg}" + (f" in `{error.text.strip()[:80]}`" if error.text else "")
    return statements, fault


def _chunks(source: str) -> Iterator[str]:
    """The source, split before each line that starts something new at the left margin."""
    lines: list[str] = []
    in_string = False
    for line in source.split("\n"):
        if lines and not (in_string or _CONTINUATION.match(line) or lines[-1].startswith("@")):
            yield "\n".join(lines)
            lines = []
        lines.append(line)
        in_string ^= (line.count('"""') + line.count("'''")) % 2 == 1
    yield "\n".join(lines)


def _without_examples(statements: list[ast.stmt], function: str) -> list[ast.stmt]:
    """Drop the top-level statements that call the function, directly or through a test or a main()."""
    callers = {function, "unittest", "doctest", "input"}
    kept = []
    for statement in statements:
        if callers & read_names(statement):
            if isinstance(statement, DEFINITIONS):
                callers.add(statement.name)
            elif not (isinstance(statement, ast.Assign) and function in set().union(*map(names, statement.targets))):
                continue
        kept.append(statement)
    return kept


def _absence(function: str, statements: list[ast.stmt]) -> str:
    others = [statement.name for statement in statements if isinstance(statement, FUNCTIONS)]
    return f"no function named {function}" + (f" (it defines {', '.join(others[:3])})" if others else "")


def _compile(statement: ast.stmt) -> CodeType:
    flags = __future__.annotations.compiler_flag  # so that newer annotations pass on an older Python
    try:
        return compile(ast.Module([statement], []), FILENAME, "exec", flags, dont_inherit=True, optimize=0)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        if isinstance(statement, DEFINITIONS):
            raise NoProgram(f"syntax error: {error}") from error
        return compile("", FILENAME, "exec")


def _is_echo(statements: list[ast.stmt], function: str, prompt: str) -> bool:
    header = _header(function)
    sources = [block.text for block in fenced_blocks(prompt)] or [prompt]
    given = [each for source in sources for each in _salvage(source, header, unfinished=False)[0]]
    try:
        mine, theirs = ([ast.dump(each) for each in group if defines(each, function)] for group in (statements, given))
    except RecursionError:
        return False
    return mine[-1] in theirs


def _is_prose(statement: ast.stmt) -> bool:
    """Whether a line such as "Output: 120" only happens to be Python."""
    if isinstance(statement, ast.AnnAssign):
        return statement.value is None
    return isinstance(statement, ast.Expr) and not isinstance(statement.value, ast.Call)


def _is_support(statement: ast.stmt) -> bool:
    return isinstance(statement, (*DEFINITIONS, ast.Import, ast.ImportFrom, ast.Assign, ast.AnnAssign))
