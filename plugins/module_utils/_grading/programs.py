"""Finding the program in a reply. Code is parsed and compiled here, and never run."""

from __future__ import annotations
import __future__

import ast
import contextlib
import marshal
import re
import textwrap
from collections.abc import Iterator
from types import CodeType
from typing import NamedTuple

from .blocks import Block, fenced_blocks
from .cleaning import plain_characters
from .syntax import DEFINITIONS, FILENAME, FUNCTIONS, completed, defines, is_empty, names, parse, read_names
from .versions import Role, is_labelled_wrong, offered, role_of

MAX_CODE_CHARS = 32_000  # in one block; Python 3.9's parser can overflow its stack on much more
MAX_BLOCKS = 12
_CONTINUATION = re.compile(r"[\s#)\]}]|$|(?:else|elif|except|finally)\b")
_INTRODUCTION = re.compile(r"\A[A-Z][^\n]*[:.]\n")
_TAGS = re.compile(
    r"</?(?:code|pre)>|^</?answer>|</answer>$|\[/?PYTHON\]|\\(?:begin|end)\{code\}|^`(?=def )|(?<=[^`\s])`\Z",
    re.MULTILINE,
)


class NoProgram(Exception):
    """The reply holds no usable function; the message says why."""


class Program(NamedTuple):
    source: str  # the block with the function
    statements: list[ast.stmt]
    role: Role

    def compiled(self) -> list[bytes]:
        """Each statement on its own, so that a failing example does not take the function with it."""
        return [marshal.dumps(_compile(statement)) for statement in self.statements]


def extract_program(text: str, function: str, stub: str, prompt: str, truncated: bool) -> Program:
    """The version of the function that the reply offers, with what it needs from the stub and the other blocks."""
    header = _header(function)
    versions: list[tuple[Role, Program | NoProgram]] = []
    support = []
    for block in _code_blocks(_TAGS.sub("", text), header, stub):
        source, statements, fault = _salvage(block.text, header, unfinished=truncated and not block.closed)
        support += [each for each in statements if _is_support(each) and not defines(each, function)]
        role = role_of(block.lead_in)
        if own := [each for each in statements if defines(each, function) and not is_empty(each)]:
            # As in Python, the last definition in a block counts; but not one that a comment calls a mistake.
            wanted = [each for each in own if not is_labelled_wrong(source, each)]
            role = Role.ECHO if _is_echo((wanted or own)[-1], header, prompt) else role if wanted else Role.MISTAKE
            kept = [each for each in statements if each not in own or each in (wanted or own)]
            versions.append((role, NoProgram(fault) if fault else Program(block.text.strip("\n"), kept, role)))
        elif fault:
            versions.append((role, NoProgram(fault)))
    chosen = offered(versions) if versions else NoProgram(_absence(function, support))
    if isinstance(chosen, NoProgram):
        raise chosen
    present = set(chosen.statements)
    given = [*parse(completed(stub)), *support]
    others = [each for each in given if each not in present and not defines(each, function)]
    return chosen._replace(statements=_without_examples(others + chosen.statements, function))


def _code_blocks(text: str, header: re.Pattern[str], stub: str) -> list[Block]:
    """Where the function may be: in fences, in the open, or as the body of the stub."""
    blocks = [block for block in fenced_blocks(text) if block.text.strip()]
    if not any(header.search(block.text) for block in blocks):
        if header.search(text):
            return [Block(text.replace("```", "\n"), closed=False)]
        if stub:
            bodies = blocks or [Block(text, closed=False)]
            return [block._replace(text=_continued(stub, block.text)) for block in bodies[:MAX_BLOCKS]]
    return blocks[:MAX_BLOCKS] or [Block(text, closed=False)]


def _header(function: str) -> re.Pattern[str]:
    return re.compile(
        rf"^([^\S\n]*)(?:(?:async )?def\s{function} ?\(|class {function}\b|{function} ?= ?(?:lambda\b|\w+$))", re.M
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


def _salvage(source: str, header: re.Pattern[str], unfinished: bool) -> tuple[str, list[ast.stmt], str]:
    """The source that was read, its statements that parse amid prose, and the syntax error in the function."""
    cut = len(source) > MAX_CODE_CHARS
    found = header.search(source) if cut else None
    source = source[max(found.start() - MAX_CODE_CHARS // 4, 0) if found else 0 :][:MAX_CODE_CHARS]
    with contextlib.suppress(SyntaxError):
        if not (unfinished or cut):
            return source, parse(source), ""
    margin = min((len(match[1]) for match in header.finditer(source)), default=0)
    source = re.sub(rf"(?m)^[ \t]{{0,{margin}}}", "", source)
    chunks = list(_chunks(source))
    statements: list[ast.stmt] = []
    fault = f"the function is longer than {MAX_CODE_CHARS} characters" if cut and header.search(chunks[-1]) else ""
    line = 0
    for chunk in chunks[:-1] if unfinished or cut else chunks:
        try:
            for statement in _parse_as_meant(chunk):
                statement.lineno += line
                statement.end_lineno = (statement.end_lineno or 0) + line
                statements += [] if _is_prose(statement) else [statement]
        except SyntaxError as error:
            if header.search(chunk):
                fault = f"syntax error: {error.msg}" + (f" in `{error.text.strip()[:80]}`" if error.text else "")
        line += chunk.count("\n") + 1
    return source, statements, fault


def _parse_as_meant(source: str) -> list[ast.stmt]:
    """Look-alike characters are replaced only where Python refuses them, since a string may be meant to hold them."""
    try:
        return parse(source)
    except SyntaxError:
        return parse(plain_characters(source))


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


def _is_echo(definition: ast.stmt, header: re.Pattern[str], prompt: str) -> bool:
    sources = [block.text for block in fenced_blocks(prompt)] or [prompt]
    given = [each for source in sources if header.search(source) for each in _salvage(source, header, False)[1]]
    try:
        return bool(given) and ast.dump(definition) in map(ast.dump, given)
    except RecursionError:
        return False


def _is_prose(statement: ast.stmt) -> bool:
    """Whether a line such as "Output: 120" only happens to be Python."""
    if isinstance(statement, ast.AnnAssign):
        return statement.value is None
    return isinstance(statement, ast.Expr) and not isinstance(statement.value, ast.Call)


def _is_support(statement: ast.stmt) -> bool:
    return isinstance(statement, (*DEFINITIONS, ast.Import, ast.ImportFrom, ast.Assign, ast.AnnAssign))
