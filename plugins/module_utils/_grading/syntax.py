"""Reading Python source: parsing it safely, and what its statements define and use."""

from __future__ import annotations

import ast
import builtins
import threading
import typing
import warnings
from collections.abc import Iterable, Iterator, Sequence

FILENAME = "<reply>"
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)

_MAY_BE_CALLED = (ast.Lambda, ast.Name, ast.Attribute, ast.Call)
_PARSER_LOCK = threading.Lock()  # some releases of Python 3.11 share the parser's state between threads
warnings.filterwarnings("ignore", module=FILENAME)


def parse(source: str) -> list[ast.stmt]:
    """The statements of a source; whatever is wrong with it is a SyntaxError."""
    try:
        with _PARSER_LOCK:
            return ast.parse(source, FILENAME).body
    except (ValueError, RecursionError, MemoryError) as error:
        raise SyntaxError(str(error) or "nested too deeply") from error


def completed(stub: str) -> str:
    """A stub as a valid program, also when it is only a signature."""
    return stub + "    pass\n" if stub.rstrip().endswith(":") else stub


def forbidden_use(statements: list[ast.stmt], function: str, forbidden: Iterable[str]) -> str:
    """The first forbidden thing that the function uses, itself or through its helpers."""
    definitions = {name: statement for statement in statements for name in _bound_names(statement)}
    reached, waiting = {}, [function]
    while waiting:
        name = waiting.pop()
        if name in definitions and name not in reached:
            reached[name] = definitions[name]
            waiting += read_names(reached[name])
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


def _is_recursive(nodes: list[ast.AST]) -> bool:
    calls = {node.name: read_names(node) for node in nodes if isinstance(node, FUNCTIONS)}
    while leaves := [name for name, callees in calls.items() if not callees & calls.keys()]:
        for name in leaves:
            del calls[name]
    return bool(calls)


def undefined_names(statements: list[ast.stmt]) -> set[str]:
    """The names that a program uses and nowhere defines. Annotations are never evaluated, so typing's do not count."""
    nodes = [node for statement in statements for node in ast.walk(statement)]
    defined = {getattr(node, field, None) for node in nodes for field in ("name", "asname", "arg")}
    defined |= {name for statement in statements for name in names(statement, ast.Store)}
    used = {name for statement in statements for name in names(statement, ast.Load)}
    return used - defined - set(vars(builtins)) - set(typing.__all__)


def imports(statements: Sequence[ast.AST]) -> Iterator[str]:
    """The source of each import at any depth, but for those under `try`, which may be meant to fail."""
    for statement in statements:
        if isinstance(statement, (ast.Import, ast.ImportFrom)):
            yield ast.unparse(statement)
        elif not isinstance(statement, ast.Try):
            yield from imports(getattr(statement, "body", ()))


def is_empty(statement: ast.stmt) -> bool:
    """Whether a function is only a signature, with a docstring, `pass` or `...`."""
    return isinstance(statement, FUNCTIONS) and all(
        isinstance(each, ast.Pass) or (isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant))
        for each in statement.body
    )


def defines(statement: ast.stmt, function: str) -> bool:
    """Whether a statement gives that name to something that may be called, and not to a table or a number."""
    is_alias = isinstance(statement, ast.Assign) and isinstance(statement.value, _MAY_BE_CALLED)
    return (is_alias or isinstance(statement, DEFINITIONS)) and function in _bound_names(statement)


def _bound_names(statement: ast.stmt) -> set[str]:
    if isinstance(statement, DEFINITIONS):
        return {statement.name}
    if isinstance(statement, (ast.Import, ast.ImportFrom)):
        return {alias.asname or alias.name for alias in statement.names}
    return names(statement, ast.Store)


def read_names(node: ast.AST) -> set[str]:
    """The names that a statement takes from outside itself."""
    if not isinstance(node, FUNCTIONS):
        return names(node, ast.Load)
    return names(node, ast.Load) - names(node, ast.Store) - {argument.arg for argument in node.args.args}


def names(node: ast.AST, context: type = ast.expr_context) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, context)}
