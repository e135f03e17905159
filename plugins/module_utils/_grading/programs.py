"""Finding the program in a reply. Code is parsed and compiled here, and never run."""

from __future__ import annotations  # isort: skip

import __future__

import ast
import builtins
import marshal
import re
import textwrap
import threading
import warnings
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .replies import Block, fenced_blocks

MAX_CODE_CHARS = 32_000  # in one block; Python 3.9's parser can overflow its stack on much more
MAX_BLOCKS = 20
_FILENAME = "<reply>"
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_DEFINITIONS = (*_FUNCTIONS, ast.ClassDef)
_STATEMENT_START = re.compile(r"(?:async def|def|class|import|from) |@\w|[A-Za-z_]\w{0,80}(?:: [^=\n]{1,80})? ?=")
_CONTINUATION = re.compile(r"[ \t#)\]}]|$|(?:else|elif|except|finally)\b")
_TAGS = re.compile(r"</?(?:code|pre)>|\[/?PYTHON\]|\\(?:begin|end)\{code\}|^`(?=def )|(?<=[^`\s])`\Z", re.MULTILINE)

_PARSER_LOCK = threading.Lock()  # some releases of Python 3.11 share the parser's state between threads
warnings.filterwarnings("ignore", module=_FILENAME)


class NoProgram(Exception):
    """The reply holds no usable function; the message says why."""


class Program(NamedTuple):
    source: str  # the block with the function
    statements: list[ast.stmt]
    is_echo: bool = False  # the function is the prompt's own

    def compiled(self) -> list[bytes]:
        """Each statement on its own, so that a failing example does not take the function with it."""
        return [marshal.dumps(_compile(statement)) for statement in self.statements]


def parse(source: str) -> list[ast.stmt]:
    """The statements of a source; whatever is wrong with it is a SyntaxError."""
    try:
        with _PARSER_LOCK:
            return ast.parse(source, _FILENAME).body
    except (ValueError, RecursionError, MemoryError) as error:
        raise SyntaxError(str(error) or "nested too deeply") from error


def completed(stub: str) -> str:
    """A stub as a valid program, also when it is only a signature."""
    return stub + "    pass\n" if stub.rstrip().endswith(":") else stub


def extract_program(text: str, function: str, stub: str, prompt: str, truncated: bool) -> Program:
    """The reply's last version of the function, with what it needs from the stub and the other blocks."""
    text = _TAGS.sub("", text)
    header = _header(function)
    blocks = fenced_blocks(text)
    if not any(header.search(block.text) for block in blocks):
        if header.search(text):
            blocks = [Block(text.replace("```", "\n"), closed=False)]
        elif stub:
            bodies = blocks or [Block(text, closed=False)]
            blocks = [block._replace(text=_continued(stub, block.text)) for block in bodies[:MAX_BLOCKS]]
    if len(blocks) > MAX_BLOCKS:
        blocks = blocks[: MAX_BLOCKS // 2] + blocks[-MAX_BLOCKS // 2 :]

    given = parse(completed(stub))
    versions, support, faults = [], [], []
    for block in blocks:
        statements, fault = _salvage(block.text, header, unfinished=truncated and not block.closed)
        faults.append(fault)
        if any(_defines(each, function) and not _is_empty(each) for each in statements):
            versions.append(Program(block.text.strip("\n"), statements, _is_echo(statements, function, prompt)))
        support += [each for each in statements if _is_support(each) and not _defines(each, function)]
    if not versions:
        raise NoProgram(next(filter(None, faults), "") or _absence(function, support))
    chosen = ([version for version in versions if not version.is_echo] or versions)[-1]
    own = set(chosen.statements)
    others = [each for each in [*given, *support] if each not in own and not _defines(each, function)]
    return chosen._replace(statements=_without_examples(others + chosen.statements, function))


def forbidden_use(program: Program, function: str, forbidden: Iterable[str]) -> str:
    """The first forbidden thing that the function uses, itself or through its helpers."""
    definitions = {name: statement for statement in program.statements for name in _bound_names(statement)}
    reached, waiting = {}, [function]
    while waiting:
        name = waiting.pop()
        if name in definitions and name not in reached:
            reached[name] = definitions[name]
            waiting += _read_names(reached[name])
    nodes = [node for statement in reached.values() for node in ast.walk(statement)]
    variables = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    variables |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    # A variable that happens to be called sum is no use of sum().
    used = {node.id for node in nodes if isinstance(node, ast.Name)} - (variables & set(vars(builtins)))
    used |= {type(node).__name__ for node in nodes}
    for field in ("attr", "name", "module"):
        used |= {getattr(node, field, "") for node in nodes}
    if _is_recursive(nodes):
        used.add("recursion")
    return next((name for name in forbidden if name in used), "")


def _header(function: str) -> re.Pattern[str]:
    return re.compile(
        rf"^([ \t]*)(?:(?:async )?def {function} ?\(|class {function}\b|{function} ?= ?(?:lambda\b|\w+$))", re.M
    )


def _continued(stub: str, body: str) -> str:
    """The stub with a bare body, however that is indented."""
    if not re.search(r"\b(?:return|yield|raise)\b", body) or len(body) > MAX_CODE_CHARS:
        return body
    body = body.strip("\n")
    indented = textwrap.indent(textwrap.dedent(body), "    ")
    for attempt in (body, indented, "    " + body.lstrip()):
        try:
            if attempt[0].isspace() and _compile(parse(stub + attempt)[-1]):
                return stub + attempt
        except (SyntaxError, NoProgram):
            continue
    return stub + (body if body[0].isspace() else indented)


def _salvage(source: str, header: re.Pattern[str], unfinished: bool) -> tuple[list[ast.stmt], str]:
    """The statements that parse, amid prose or broken examples, and the syntax error in the function if it has one."""
    cut = len(source) > MAX_CODE_CHARS
    source = source[:MAX_CODE_CHARS]
    margin = min((len(match[1]) for match in header.finditer(source)), default=0)
    for attempt in () if unfinished or cut else (source, textwrap.dedent(source)):
        try:
            return parse(attempt), ""
        except SyntaxError:
            continue
    chunks = list(_chunks(re.sub(rf"(?m)^[ \t]{{0,{margin}}}", "", source)))
    statements, fault = [], f"the code is longer than {MAX_CODE_CHARS} characters" if cut else ""
    for chunk in chunks[:-1] if unfinished or cut else chunks:
        try:
            statements += parse(chunk) if _STATEMENT_START.match(chunk) else []
        except SyntaxError as error:
            if header.search(chunk):
                fault = f"syntax error: {error.msg} (line {error.lineno})"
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
        if callers & _read_names(statement):
            if isinstance(statement, _DEFINITIONS):
                callers.add(statement.name)
            elif not (isinstance(statement, ast.Assign) and function in set().union(*map(_names, statement.targets))):
                continue
        kept.append(statement)
    return kept


def _absence(function: str, statements: list[ast.stmt]) -> str:
    others = [statement.name for statement in statements if isinstance(statement, _FUNCTIONS)]
    return f"no function named {function}" + (f" (it defines {', '.join(others[:3])})" if others else "")


def _compile(statement: ast.stmt) -> object:
    flags = __future__.annotations.compiler_flag  # so that newer annotations pass on an older Python
    try:
        return compile(ast.Module([statement], []), _FILENAME, "exec", flags, dont_inherit=True, optimize=0)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        if isinstance(statement, _DEFINITIONS):
            raise NoProgram(f"syntax error: {error}") from error
        return compile("", _FILENAME, "exec")


def _is_echo(statements: list[ast.stmt], function: str, prompt: str) -> bool:
    header = _header(function)
    sources = [block.text for block in fenced_blocks(prompt)] or [prompt]
    given = [each for source in sources for each in _salvage(source, header, unfinished=False)[0]]
    try:
        mine, theirs = ([ast.dump(each) for each in group if _defines(each, function)] for group in (statements, given))
    except RecursionError:
        return False
    return mine[-1] in theirs


def _is_recursive(nodes: list[ast.AST]) -> bool:
    calls = {node.name: _read_names(node) for node in nodes if isinstance(node, _FUNCTIONS)}
    while leaves := [name for name, callees in calls.items() if not callees & calls.keys()]:
        for name in leaves:
            del calls[name]
    return bool(calls)


def _is_empty(statement: ast.stmt) -> bool:
    """Whether a function is only a signature, with a docstring, `pass` or `...`."""
    return isinstance(statement, _FUNCTIONS) and all(
        isinstance(each, ast.Pass) or (isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant))
        for each in statement.body
    )


def _is_support(statement: ast.stmt) -> bool:
    return isinstance(statement, (*_DEFINITIONS, ast.Import, ast.ImportFrom, ast.Assign, ast.AnnAssign))


def _defines(statement: ast.stmt, function: str) -> bool:
    return isinstance(statement, (*_DEFINITIONS, ast.Assign)) and function in _bound_names(statement)


def _bound_names(statement: ast.stmt) -> set[str]:
    if isinstance(statement, _DEFINITIONS):
        return {statement.name}
    if isinstance(statement, (ast.Import, ast.ImportFrom)):
        return {alias.asname or alias.name for alias in statement.names}
    return _names(statement, ast.Store)


def _read_names(node: ast.AST) -> set[str]:
    """The names that a statement takes from outside itself."""
    if not isinstance(node, _FUNCTIONS):
        return _names(node, ast.Load)
    return _names(node, ast.Load) - _names(node, ast.Store) - {argument.arg for argument in node.args.args}


def _names(node: ast.AST, context: type = ast.expr_context) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, context)}
