"""Calls between the sandbox's two processes: the one that runs the tests, and the one that runs the model's code."""

from __future__ import annotations

import builtins
import marshal
import os

TYPE_CHECKING = False  # importing typing would double the time to start
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

RESULT_BYTES = 32 * 2**20

_SCALARS: tuple[Any, ...] = (bool, int, float, complex, str, bytes)
_PLAIN = {*_SCALARS, type(None)}
_CONTAINERS: tuple[Any, ...] = (list, tuple, set, frozenset)
_TEXT_VALUES = {"Fraction": "fractions", "Decimal": "decimal", "date": "datetime", "datetime": "datetime"}


class Stopped(BaseException):
    """The model's code cannot go on. No Exception, so that neither it nor a test takes this for an error of its own."""


class Remote:
    """An object of the other process. It can be used, but equals nothing except itself."""

    def __init__(self, channel: RpcChannel, handle: int, kind: str) -> None:
        vars(self).update(_channel=channel, _handle=handle, _kind=kind)

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return self._channel.ask("call", self, keywords, *args)

    def __getattr__(self, name: str) -> Any:
        return self._channel.ask("getattr", self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        self._channel.ask("setattr", self, name, value)

    def __getitem__(self, key: Any) -> Any:
        return self._channel.ask("getitem", self, key)

    def __iter__(self) -> Any:
        return self._channel.ask("iter", self)

    def __next__(self) -> Any:
        return self._channel.ask("next", self)

    def __len__(self) -> int:
        return self._channel.ask("len", self)

    def __bool__(self) -> bool:
        return self._channel.ask("bool", self)

    def __str__(self) -> str:
        return self._channel.ask("str", self)

    def __repr__(self) -> str:
        return f"<{self._kind} object>"


class RpcChannel:
    """One end of the pipes. Plain data is copied, and anything else stays where it is."""

    def __init__(self, reader: int, writer: int) -> None:
        self.reader, self.writer = os.fdopen(reader, "rb"), os.fdopen(writer, "wb")
        self.operations: dict[str, Callable[..., Any]] = {
            "call": lambda function, keywords, *args: function(*args, **keywords),
            "getitem": lambda container, key: container[key],
            **{name: getattr(builtins, name) for name in ("getattr", "setattr", "iter", "next", "len", "bool", "str")},
        }
        self.exported: dict[int, Any] = {}
        self.imported: dict[int, Remote] = {}
        self.stopped = ""

    def ask(self, operation: str, *args: Any) -> Any:
        self.send("ask", operation, self.pack(args))
        kind, *content = self.serve()
        if kind == "stop":
            self.stop(content[0])
        result, changed = content
        for mine, theirs in zip(args, changed):  # a test may look at what became of its arguments
            if type(mine) in (list, dict, set) and mine != theirs:
                mine.clear()
                # pylint: disable-next=unidiomatic-typecheck
                getattr(mine, "extend" if type(mine) is list else "update")(theirs)
        if kind == "return":
            return result
        lineage, message = result
        known = (getattr(builtins, name, None) for name in lineage)
        base = next((each for each in known if isinstance(each, type) and issubclass(each, Exception)), Exception)
        raise type(lineage[0], (base,), {"__init__": Exception.__init__, "__str__": Exception.__str__})(message)

    def serve(self) -> list[Any]:
        """Answer the other side's requests until it sends something else."""
        while (message := self.receive())[0] == "ask":
            __, operation, args = message
            try:
                try:
                    outcome = "return", self.pack(self.perform(operation, args))
                except Exception as error:
                    outcome = "raise", ([kind.__name__ for kind in type(error).__mro__], str(error)[:200])
                self.send(*outcome, self.pack(args))
            except BaseException as error:
                self.send("stop", str(error) if isinstance(error, Stopped) else f"ended with {describe(error)}")
        return message

    def perform(self, operation: str, args: tuple[Any, ...]) -> Any:
        return self.operations[operation](*args)

    def send(self, *message: Any) -> None:
        data = marshal.dumps(message)
        if len(data) > RESULT_BYTES:
            self.stop(f"gave a result of over {RESULT_BYTES >> 20} MB")
        try:
            self.writer.write(len(data).to_bytes(4, "big") + data)
            self.writer.flush()
        except OSError:
            self.stop(self.cause_of_silence())

    def receive(self) -> list[Any]:
        size = int.from_bytes(self.reader.read(4), "big")
        if not size:
            self.stop(self.cause_of_silence())
        try:
            return list(self.unpack(marshal.loads(self.reader.read(size if size <= RESULT_BYTES else 0))))
        except Exception:
            self.stop("wrote something that is not a result")

    def cause_of_silence(self) -> str:
        return "exited before it returned"

    def stop(self, reason: str) -> NoReturn:
        self.stopped = reason
        raise Stopped(reason)

    def pack(self, value: Any) -> Any:
        """Plain data, with subclasses reduced to their base; `...` opens the description of any other object."""
        kind = type(value)
        if kind in _PLAIN:
            return value
        if kind is Remote:
            return ..., "yours", value._handle
        if isinstance(value, dict):
            return {self.pack(key): self.pack(item) for key, item in value.items()}
        for base in _CONTAINERS:
            if isinstance(value, base):
                return base(value if _is_flat(value) else map(self.pack, value))
        for base in _SCALARS:
            if isinstance(value, base):
                return base(value)
        if _TEXT_VALUES.get(kind.__name__) == kind.__module__:
            return ..., kind.__name__, str(value)
        if kind.__module__ == "numpy" and hasattr(value, "dtype"):
            content = self.pack(value.tolist())
            return (..., "ndarray", (content, value.dtype.str)) if kind.__name__ == "ndarray" else content
        self.exported[id(value)] = value
        return ..., "mine", (id(value), kind.__name__)

    def unpack(self, data: Any) -> Any:
        if isinstance(data, dict):
            return {self.unpack(key): self.unpack(item) for key, item in data.items()}
        if not isinstance(data, _CONTAINERS) or _is_flat(data):
            return data
        if not (isinstance(data, tuple) and data and data[0] is ...):
            return type(data)(map(self.unpack, data))
        __, tag, content = data
        if tag == "ndarray":
            return __import__("numpy").array(self.unpack(content[0]), content[1])
        if tag in _TEXT_VALUES:
            kind = getattr(__import__(_TEXT_VALUES[tag]), tag)
            return getattr(kind, "fromisoformat", kind)(content)
        return (
            self.exported[content] if tag == "yours" else self.imported.setdefault(content[0], Remote(self, *content))
        )


def _is_flat(items: Any) -> bool:
    return set(map(type, items)) <= _PLAIN


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")
