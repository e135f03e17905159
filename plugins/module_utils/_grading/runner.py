"""The program inside the sandbox. It is passed as source, so it imports nothing of ours, and little else.

It forks before it reads its job. The child runs the model's code and never holds a test or an expected value. The
parent, process 1 of the sandbox and so deaf to the child's signals, runs the tests, and alone can write the report.
"""

from __future__ import annotations

import builtins
import marshal
import os
import resource
import sys
import time
from _signal import ITIMER_PROF, ITIMER_REAL, SIG_DFL, SIGALRM, SIGINT, SIGPROF, setitimer, signal

TYPE_CHECKING = False  # importing typing would double the time to start
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

CPU_SECONDS = 1.7  # for all of a reply's cases
SPARE_CPU_SECONDS = 0.02  # for each case after those are spent
KILL_AT_CPU_SECONDS = 2
TEST_CPU_SECONDS = 10
IDLE_SECONDS = 5
WALL_SECONDS = 45
MEMORY_BYTES = 512 * 2**20
RESULT_BYTES = 8 * 2**20
OPEN_FILES = 32
NOBODY = 65534

_SCALARS = (bool, int, float, complex, str, bytes)
_CONTAINERS = (list, tuple, set, frozenset)
_TEXT_VALUES = {"Fraction": "fractions", "Decimal": "decimal", "date": "datetime", "datetime": "datetime"}


class Stopped(BaseException):
    """The model's code cannot go on. No Exception, so that neither it nor a test takes this for an error of its own."""


class Remote:
    """An object of the other process. It can be used, but equals nothing except itself."""

    def __init__(self, peer: Peer, handle: int, kind: str) -> None:
        self._peer, self._handle, self._kind = peer, handle, kind

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return self._peer.ask("call", self, keywords, *args)

    def __getattr__(self, name: str) -> Any:
        return self._peer.ask("getattr", self, name)

    def __getitem__(self, key: Any) -> Any:
        return self.__getattr__("__getitem__")(key)

    def __iter__(self) -> Any:
        return self._peer.ask("iter", self)

    def __next__(self) -> Any:
        return self._peer.ask("next", self)

    def __len__(self) -> int:
        return self._peer.ask("len", self)

    def __bool__(self) -> bool:
        return self._peer.ask("bool", self)

    def __repr__(self) -> str:
        return f"<{self._kind} object>"


class Peer:
    """Calls between the two processes. Plain data is copied, and anything else stays where it is."""

    def __init__(self, reader: int, writer: int, operations: dict[str, Callable[..., Any]]) -> None:
        self.reader, self.writer = os.fdopen(reader, "rb"), os.fdopen(writer, "wb")
        self.operations = {"call": lambda f, keywords, *args: f(*args, **keywords), "iter": iter, "next": next}
        self.operations.update(operations)
        self.lent: list[Any] = []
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
                (mine.extend if isinstance(mine, list) else mine.update)(theirs)
        if kind == "return":
            return result
        lineage, message = result
        known = (getattr(builtins, name, None) for name in lineage)
        base = next((each for each in known if isinstance(each, type) and issubclass(each, Exception)), Exception)
        raise type(lineage[0], (base,), {"__init__": Exception.__init__, "__str__": Exception.__str__})(message)

    def serve(self) -> list[Any]:
        """Answer the other side's requests until it sends something else."""
        while (message := self.receive())[0] == "ask":
            _, operation, args = message
            try:
                try:
                    outcome = "return", self.pack(self.operations[operation](*args))
                except Exception as error:
                    outcome = "raise", ([kind.__name__ for kind in type(error).__mro__], str(error)[:200])
                self.send(*outcome, self.pack(args))
            except BaseException as error:
                self.send("stop", str(error) if isinstance(error, Stopped) else f"ended with {describe(error)}")
        return message

    def send(self, *message: Any) -> None:
        setitimer(ITIMER_PROF, 0)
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
        os._exit(0)

    def stop(self, reason: str) -> NoReturn:
        self.stopped = reason
        raise Stopped(reason)

    def pack(self, value: Any) -> Any:
        """Plain data, with subclasses reduced to their base; `...` opens the description of any other object."""
        kind = type(value)
        if value is None or kind in _SCALARS:
            return value
        if kind is Remote:
            return ..., "yours", value._handle
        if isinstance(value, dict):
            return {self.pack(key): self.pack(item) for key, item in value.items()}
        for base in (*_CONTAINERS, *_SCALARS):
            if isinstance(value, base):
                return base(map(self.pack, value)) if base in _CONTAINERS else marshal.loads(marshal.dumps(base(value)))
        if _TEXT_VALUES.get(kind.__name__) == kind.__module__:
            return ..., kind.__name__, str(value)
        self.lent.append(value)
        return ..., "mine", (len(self.lent) - 1, kind.__name__)

    def unpack(self, data: Any) -> Any:
        if isinstance(data, dict):
            return {self.unpack(key): self.unpack(item) for key, item in data.items()}
        if not isinstance(data, _CONTAINERS):
            return data
        if not (isinstance(data, tuple) and data and data[0] is ...):
            return type(data)(map(self.unpack, data))
        _, tag, content = data
        if tag in _TEXT_VALUES:
            kind = getattr(__import__(_TEXT_VALUES[tag]), tag)
            return getattr(kind, "fromisoformat", kind)(content)
        return self.lent[content] if tag == "yours" else Remote(self, *content)


class Model(Peer):
    """The child's end: it loads and runs the model's code, on a budget of CPU time."""

    def __init__(self, reader: int, writer: int) -> None:
        super().__init__(reader, writer, {"load": self.load, "getattr": getattr, "len": len, "bool": bool})
        signal(SIGPROF, lambda *_: self.stop("ran out of time"))

    def receive(self) -> list[Any]:
        message = super().receive()
        setitimer(ITIMER_PROF, max(CPU_SECONDS - time.process_time(), SPARE_CPU_SECONDS))
        return message

    def load(self, statements: list[bytes], name: str) -> tuple[Any, str]:
        """The function, and the first error on the way: a statement that fails need not be one that it uses."""
        module = sys.modules["solution"] = type(sys)("solution")
        errors = []
        for statement in statements:
            try:
                exec(marshal.loads(statement), vars(module))
            except Exception as error:
                errors.append(describe(error))
        return vars(module).get(name), errors[0] if errors else ""


class Examiner(Peer):
    """The parent's end: it runs the cases, watches the clock, and reports."""

    def __init__(self, reader: int, writer: int, child: int) -> None:
        super().__init__(reader, writer, {})
        self.clock = ~child << 3 | 2  # what clock_getcpuclockid(3) gives
        self.job = marshal.loads(sys.stdin.buffer.read())
        self.report = os.fdopen(os.dup(1), "w", encoding="utf-8", errors="backslashreplace")
        self.faults: list[str] = []  # one for each case so far, empty if it passed
        self.last_call = self.load_error = ""
        self.seconds = self.idle_seconds = 0
        self.cpu_seconds = 0.0

    def run(self) -> NoReturn:
        signal(SIGALRM, self.tick)
        setitimer(ITIMER_REAL, 1, 1)
        scope: dict[str, Any] = {"__name__": "suite", "inf": float("inf"), "nan": float("nan")}
        for source in self.job["setup"]:
            exec(source, scope)
        try:
            self.function, self.load_error = self.ask("load", self.job["program"], self.job["function"])
        except (Stopped, Exception) as error:
            self.finish(f"{error} while loading")
        if not isinstance(self.function, Remote):
            self.finish(self.load_error or f"{self.job['function']} is not a function")
        scope[self.job["function"]] = self.call
        for case in self.job["cases"]:
            self.stopped = ""
            fault = self.run_case(case, scope) if case else self.run_test(scope)
            self.faults.append(self.stopped or fault)
        self.finish("")

    def call(self, *args: Any, **keywords: Any) -> Any:
        self.last_call = f"{self.job['function']}({repr(list(args))[1:-1][:100]})"
        result = self.function(*args, **keywords)
        self.last_call += f" returned {show(result)}"
        return result

    def run_case(self, case: dict[str, str], scope: dict[str, Any]) -> str:
        args, expected = eval(case["args"], scope), eval(case.get("expect", "None"), scope)
        wanted = case.get("raises") or show(expected)
        try:
            result = self.function(*args)
            return "" if "expect" in case and same(result, expected) else f"returned {show(result)}, expected {wanted}"
        except (Stopped, Exception) as error:
            if case.get("raises") in [kind.__name__ for kind in type(error).__mro__]:
                return ""
            return f"raised {self.explain(error)}, expected {wanted}"

    def run_test(self, scope: dict[str, Any]) -> str:
        try:
            scope["check"](self.call)
        except (Stopped, Exception) as error:
            if type(error) is ModuleNotFoundError:  # the test's own: those of the model arrive as subclasses
                raise
            return f"{self.explain(error)} after {self.last_call}" if self.last_call else self.explain(error)
        return ""

    def explain(self, error: BaseException) -> str:
        hint = f" (while loading: {self.load_error})" if isinstance(error, NameError) and self.load_error else ""
        return describe(error) + hint

    def cause_of_silence(self) -> str:
        spent = time.clock_gettime(self.clock) >= CPU_SECONDS
        return "ran out of time" if spent else "exited before it returned"

    def tick(self, *_: Any) -> None:
        """Tell code that sleeps from code that waits its turn on a busy CPU: only the latter gets on at all."""
        before, self.cpu_seconds = self.cpu_seconds, time.clock_gettime(self.clock) + time.process_time()
        self.seconds += 1
        self.idle_seconds += self.cpu_seconds - before < 0.003
        if self.idle_seconds >= IDLE_SECONDS:
            self.finish("ran out of time while asleep")
        if self.seconds >= WALL_SECONDS or time.process_time() > TEST_CPU_SECONDS:
            self.finish("ran out of time")

    def finish(self, fault: str) -> NoReturn:
        """Report, with `fault` for the cases that are left. The child ends with this process."""
        setitimer(ITIMER_REAL, 0)
        faults = self.faults + [fault] * (len(self.job["cases"]) - len(self.faults))
        self.report.write("".join(" ".join(each[:300].split()) + "\n" for each in faults))
        self.report.flush()
        os._exit(0)


def same(value: Any, expected: Any) -> bool:
    """Equality as a suite means it: tuples are lists, floats have a tolerance, and True is not 1."""
    if isinstance(expected, (list, tuple)):
        return isinstance(value, (list, tuple)) and len(value) == len(expected) and all(map(same, value, expected))
    if isinstance(expected, dict):
        has_keys = isinstance(value, dict) and value.keys() == expected.keys()
        return has_keys and all(same(value[key], item) for key, item in expected.items())
    if isinstance(value, bool) or isinstance(expected, bool):
        return value is expected
    if {type(value), type(expected)} in ({float}, {int, float}) and value != expected:
        tolerance = max(1e-6 * min(abs(expected), 1), 1e-12 * min(abs(value), abs(expected)), 1e-12)
        return abs(value - expected) <= tolerance or (value != value and expected != expected)
    return bool(value == expected)


def show(value: Any) -> str:
    try:
        return repr(value)[:100]
    except ValueError:
        return "a number too long to show"


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def give_up_privileges() -> None:
    """Leave root, whom no process limit binds, and keep the child from attaching to this process."""
    if os.getuid() == 0:
        os.setgroups([])
        os.setgid(NOBODY)
        os.setuid(NOBODY)
    try:
        import _ctypes  # ctypes itself is slow to load
    except ImportError:
        return  # then the model's code has no way to call ptrace either
    _ctypes.call_function(_ctypes.dlsym(_ctypes.dlopen(None), "prctl"), (4, 0, 0, 0, 0))  # PR_SET_DUMPABLE


def limit(**limits: int) -> None:
    for name, value in limits.items():
        kind = getattr(resource, f"RLIMIT_{name}")
        ceiling = resource.getrlimit(kind)[1]
        value = value if ceiling == resource.RLIM_INFINITY else min(value, ceiling)
        resource.setrlimit(kind, (value, value))


def silence(*descriptors: int) -> None:
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in descriptors:
        os.dup2(null, descriptor)


def main() -> None:
    give_up_privileges()
    os.environ.clear()
    signal(SIGINT, SIG_DFL)
    vars(builtins).update(exit=sys.exit, quit=sys.exit)
    limit(AS=MEMORY_BYTES, FSIZE=0, CORE=0, NOFILE=OPEN_FILES, MSGQUEUE=0)
    requests, results = os.pipe(), os.pipe()
    child = os.fork()
    limit(NPROC=0)
    if child == 0:
        silence(0, 1, 2)
        os.close(requests[1])
        os.close(results[0])
        limit(CPU=KILL_AT_CPU_SECONDS)
        Model(requests[0], results[1]).serve()
        os._exit(0)
    os.close(requests[0])
    os.close(results[1])
    examiner = Examiner(results[0], requests[1], child)
    silence(1)
    examiner.run()


if __name__ == "__main__":
    main()
