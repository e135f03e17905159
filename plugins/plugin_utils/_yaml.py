"""The one reader of users' YAML: plain data only, with line numbers and limits.

Scalars mean what they mean to Ansible, except that dates, times (12:30) and digits after a zero (007) stay text,
and that 1e-6 is a number.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import yaml

from ..module_utils._errors import InputError
from ..module_utils._files import read_text
from ..module_utils._text import excerpt

MAX_BYTES = 20_000_000
MAX_DEPTH = 50
MAX_VALUES = 1_000_000  # with every alias written out
MAX_CHARS = 50_000_000  # likewise

_CONSTANTS = {
    spelling: value
    for words, value in (("true yes on", True), ("false no off", False), ("null ~", None))
    for word in words.split()
    for spelling in (word, word.title(), word.upper())
} | {"": None, ".inf": float("inf"), "-.inf": float("-inf"), ".nan": float("nan")}
_INTEGER = re.compile(r"[-+]?(?:0|[1-9](?:_?[0-9]){0,999}|0x[0-9a-fA-F]{1,999})")
_FLOAT = re.compile(r"[-+]?(?:[0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE]))(?:[eE][-+]?[0-9]+)?")
_TAGS = ("?", "!", "!unsafe", "tag:yaml.org,2002:str")


class Unquoted(str):
    """Text whose type the file leaves open: `no` or `1.10` may be meant as written."""

    __slots__ = ()

    def meaning(self) -> Any:
        if self in _CONSTANTS:
            return _CONSTANTS[self]
        if _INTEGER.fullmatch(self):
            return int(self, 0)
        return float(self) if _FLOAT.fullmatch(self) else str(self)


class Document(NamedTuple):
    value: Any  # its scalars are text or Unquoted
    root: yaml.Node | None

    def line(self, path: Iterable[object]) -> int:
        """The line to which keys and indexes lead, as far as they lead."""
        node = found = self.root
        for step in path:
            if isinstance(node, yaml.MappingNode):
                found, node = next((pair for pair in node.value if pair[0].value == str(step)), (found, None))
            elif isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
                found = node = node.value[step]
        return found.start_mark.line + 1 if found else 1


def read_yaml(path: Path) -> Any:
    """The value in a YAML file."""
    return resolved(read_document(path).value)


def resolved(value: Any, meaning: Callable[[Unquoted], Any] = Unquoted.meaning) -> Any:
    """A value with the meaning of each unquoted scalar in its place."""
    if isinstance(value, dict):
        return {key: resolved(item, meaning) for key, item in value.items()}
    if isinstance(value, list):
        return [resolved(item, meaning) for item in value]
    return meaning(value) if isinstance(value, Unquoted) else value


def read_document(path: Path) -> Document:
    """A YAML file as it was written."""
    text = read_text(path, MAX_BYTES)
    try:
        loader = _Loader(text, path)
        documents = [loader.get_node() for __ in iter(loader.check_node, False)]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        context = f", {error.context} from line {error.context_mark.line + 1}" if error.context_mark else ""
        hint = " Indent with spaces, not tabs." if re.search(r"^ *\t", text, re.MULTILINE) else ""
        raise InputError(f"{path}, line {line}: not valid YAML ({error.problem}{context}).{hint}") from error
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, text.find(chr(error.character))) + 1
        raise InputError(f"{path}, line {line}: not valid YAML ({error.reason}).") from error
    roots = [root for root in documents if root and root.value != ""]
    if len(roots) > 1:
        loader.refuse(roots[1], "a second YAML document starts here. Keep one in a file.")
    return Document(loader.value(roots[0], 1), roots[0]) if roots else Document(None, None)


class _Loader(yaml.CBaseLoader):
    def __init__(self, text: str, path: Path) -> None:
        super().__init__(text)
        self.path, self.depth, self.nodes, self.values, self.chars = path, 0, 0, 0, 0

    def resolve(self, kind: type, value: Any, implicit: Any) -> str:
        return "?" if kind is yaml.ScalarNode and implicit[0] else "!"

    def descend_resolver(self, current_node: Any, current_index: Any) -> None:
        """PyYAML calls this before each node, so a file is refused before it can exhaust the stack or the memory."""
        self.depth += 1
        self.nodes += 1
        if self.depth > MAX_DEPTH + 1 or self.nodes > MAX_VALUES:
            self._refuse_size(current_node, self.depth)

    def ascend_resolver(self) -> None:
        self.depth -= 1

    def value(self, node: yaml.Node, depth: int) -> Any:
        if node.tag not in _TAGS:
            self.refuse(node, f"the tag {excerpt(node.tag, 60)} is not allowed. Put text that starts with ! in quotes.")
        self.values += 1
        self.chars += len(node.value)
        is_scalar = isinstance(node, yaml.ScalarNode)
        if depth - is_scalar > MAX_DEPTH or self.values > MAX_VALUES or self.chars > MAX_CHARS:
            self._refuse_size(node, depth)
        if is_scalar:
            return Unquoted(node.value) if node.tag == "?" else node.value
        if isinstance(node, yaml.SequenceNode):
            return [self.value(item, depth + 1) for item in node.value]
        return self._mapping(node, depth + 1)

    def _mapping(self, node: yaml.Node, depth: int) -> dict[Any, Any]:
        mapping, keys = {}, {}  # type: ignore[var-annotated]
        for key_node, item in node.value:
            key = resolved(self.value(key_node, depth))
            if isinstance(key, dict | list):
                self.refuse(key_node, "a key cannot be a list or a mapping. Put text that starts with { in quotes.")
            if isinstance(key, bool) and key_node.value.title() != str(key):
                key = key_node.value
            if key in keys:
                line = keys[key].start_mark.line + 1
                self.refuse(key_node, f"the key {excerpt(str(key), 60)} is already on line {line}.")
            mapping[key], keys[key] = self.value(item, depth), key_node
        merged = mapping.pop("<<", [])
        for source in merged if isinstance(merged, list) else [merged]:
            if not isinstance(source, dict):
                self.refuse(node, "<< needs a mapping or a list of mappings.")
            mapping |= {key: item for key, item in source.items() if key not in mapping}
        return mapping

    def _refuse_size(self, node: yaml.Node, depth: int) -> NoReturn:
        if depth > MAX_DEPTH:
            self.refuse(node, f"nested deeper than the limit of {MAX_DEPTH} levels.")
        self.refuse(node, f"over the limit of {MAX_VALUES:,} values or {MAX_CHARS:,} characters, counting aliases.")

    def refuse(self, node: yaml.Node, fault: str) -> NoReturn:
        raise InputError(f"{self.path}, line {node.start_mark.line + 1}: {fault}")
