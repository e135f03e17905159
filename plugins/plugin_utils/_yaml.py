"""The one reader of users' YAML: plain data only, with line numbers and limits.

Values are built from libyaml's events, so a file is refused as soon as it passes a limit, and nothing recurses.
Scalars mean what they mean to Ansible, except that dates, times (12:30) and digits after a zero (007) stay text,
and that 1e-6 is a number.
"""

from __future__ import annotations

import functools
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from ..module_utils._errors import InputError
from ..module_utils._files import read_text
from ..module_utils._text import excerpt

MAX_BYTES = 20_000_000
MAX_DEPTH = 50
MAX_VALUES = 1_000_000  # with every alias written out
MAX_CHARS = 50_000_000  # likewise

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_CONSTANTS = {
    spelling: value
    for words, value in (("true yes on", True), ("false no off", False), ("null ~", None))
    for word in words.split()
    for spelling in (word, word.title(), word.upper())
} | {"": None, ".inf": float("inf"), "-.inf": float("-inf"), ".nan": float("nan")}
_INTEGER = re.compile(r"[-+]?(?:0|[1-9](?:_?[0-9]){0,999}|0x[0-9a-fA-F]{1,999})")
_FLOAT = re.compile(r"[-+]?(?:[0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE]))(?:[eE][-+]?[0-9]+)?")
_TEXT_TAGS = ("!", "!unsafe", "tag:yaml.org,2002:str")
_NO_KEY = object()


class Located:
    """What a mapping or list remembers of its source."""

    def __init__(self, line: int) -> None:
        self.line = line
        self.lines: dict[Any, int] = {}  # by key or index
        self.unquoted: dict[Any, str] = {}  # how each scalar without quotes was written


class YamlMapping(Located, dict[Any, Any]):
    pass


class YamlList(Located, list[Any]):
    pass


def read_yaml(path: Path) -> Any:
    """The value in a YAML file; its mappings and lists are `Located`."""
    text = read_text(path, MAX_BYTES)
    builder = _Builder()
    try:
        for event in yaml.parse(text, _LOADER):
            builder.take(event)
    except _Refusal as refusal:
        raise InputError(f"{path}, line {builder.line}: {refusal}") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else builder.line
        context = f", {error.context} from line {error.context_mark.line + 1}" if error.context_mark else ""
        hint = " Indent with spaces, not tabs." if re.search(r"^ *\t", text, re.MULTILINE) else ""
        raise InputError(f"{path}, line {line}: not valid YAML ({error.problem}{context}).{hint}") from error
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, text.find(chr(error.character))) + 1
        raise InputError(f"{path}, line {line}: not valid YAML ({error.reason}).") from error
    return builder.documents[0] if builder.documents else None


def as_written(container: Any, key: Any) -> Any:
    """`container[key]`, but the text of the file where YAML saw a number or a boolean: `no`, `1.10`."""
    value = container[key]
    return container.unquoted.get(key, value) if isinstance(container, Located) else value


class _Refusal(Exception):
    pass


@dataclass(slots=True)
class _Open:
    """A container that is still being read, and the totals at its start."""

    value: YamlMapping | YamlList
    anchor: str | None
    values: int
    chars: int
    depth: int = 1
    key: Any = _NO_KEY


class _Builder:
    def __init__(self) -> None:
        self.documents = YamlList(1)
        self.stack = [_Open(self.documents, None, 0, 0)]
        self.anchors: dict[str, tuple[Any, str | None, int, int, int]] = {}
        self.line, self.values, self.chars = 1, 0, 0

    def take(self, event: Any) -> None:
        self.line = event.start_mark.line + 1
        if isinstance(event, yaml.ScalarEvent):
            self._scalar(event)
        elif isinstance(event, yaml.CollectionStartEvent):
            self._refuse_tag(event.tag)
            self._count(1, 0, depth=1)
            kind = YamlMapping if isinstance(event, yaml.MappingStartEvent) else YamlList
            self.stack.append(_Open(kind(self.line), event.anchor, self.values - 1, self.chars))
        elif isinstance(event, yaml.CollectionEndEvent):
            self._close(self.stack.pop())
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise _Refusal(f"the alias *{excerpt(str(event.anchor), 60)} has no complete anchor before it.")
            value, unquoted, values, chars, depth = self.anchors[event.anchor]
            self._count(values, chars, depth)
            self._add(value, unquoted, depth)

    def _scalar(self, event: Any) -> None:
        if event.tag not in _TEXT_TAGS:
            self._refuse_tag(event.tag)
        unquoted = None if event.style or event.tag else event.value
        value = event.value if unquoted is None else _resolve(unquoted)
        self._count(1, len(event.value), depth=0)
        if event.anchor:
            self.anchors[event.anchor] = value, unquoted, 1, len(event.value), 0
        self._add(value, unquoted, 0)

    def _close(self, done: _Open) -> None:
        self.line = done.value.line
        if isinstance(done.value, YamlMapping) and "<<" in done.value:
            _merge(done.value)
        if done.anchor:
            self.anchors[done.anchor] = done.value, None, self.values - done.values, self.chars - done.chars, done.depth
        self._add(done.value, None, done.depth)

    def _add(self, value: Any, unquoted: str | None, depth: int) -> None:
        parent = self.stack[-1]
        container = parent.value
        if depth >= parent.depth:
            parent.depth = depth + 1
        if isinstance(container, YamlList):
            if container is self.documents and container and value is not None:
                raise _Refusal("a second YAML document starts here. Keep one in a file.")
            key = len(container)
            container.append(value)
            container.lines[key] = self.line
        elif parent.key is _NO_KEY:
            if isinstance(value, Located):
                raise _Refusal("a key cannot be a list or a mapping. Put text that starts with { or [ in quotes.")
            parent.key = unquoted if isinstance(value, bool) and str(unquoted).title() != str(value) else value
            if parent.key in container:
                raise _Refusal(
                    f"the key {excerpt(str(parent.key), 60)} is already on line {container.lines[parent.key]}."
                )
            container.lines[parent.key] = self.line
            return
        else:
            key, parent.key = parent.key, _NO_KEY
            container[key] = value
        if unquoted:
            container.unquoted[key] = unquoted

    def _count(self, values: int, chars: int, depth: int) -> None:
        self.values += values
        self.chars += chars
        if depth and len(self.stack) - 1 + depth > MAX_DEPTH:
            raise _Refusal(f"nested deeper than the limit of {MAX_DEPTH} levels.")
        if self.values > MAX_VALUES or self.chars > MAX_CHARS:
            raise _Refusal(f"over the limit of {MAX_VALUES:,} values or {MAX_CHARS:,} characters, counting aliases.")

    @staticmethod
    def _refuse_tag(tag: str | None) -> None:
        if tag:
            raise _Refusal(f"the tag {excerpt(tag, 60)} is not allowed. Put text that starts with ! in quotes.")


def _merge(mapping: YamlMapping) -> None:
    sources = mapping.pop("<<")
    for source in sources if isinstance(sources, list) else [sources]:
        if not isinstance(source, YamlMapping):
            raise _Refusal("<< needs a mapping or a list of mappings.")
        for key in [key for key in source if key not in mapping]:
            mapping[key], mapping.lines[key] = source[key], source.lines[key]
            if key in source.unquoted:
                mapping.unquoted[key] = source.unquoted[key]


@functools.lru_cache(maxsize=1024)
def _resolve(text: str) -> Any:
    if text in _CONSTANTS:
        return _CONSTANTS[text]
    if _INTEGER.fullmatch(text):
        return int(text, 0)
    return float(text) if _FLOAT.fullmatch(text) else text
