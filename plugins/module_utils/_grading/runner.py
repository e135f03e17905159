"""The program inside the sandbox. It and peer.py are passed as arguments, and import only what loads fast.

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
from _signal import ITIMER_PROF, ITIMER_REAL, SIG_DFL, SIGALRM, SIGINT, SIGKILL, SIGPROF, setitimer, signal

from .peer import Peer, Remote, Stopped, describe

TYPE_CHECKING = False  # importing typing would double the time to start
if TYPE_CHECKING:
    from typing import Any, NoReturn

CPU_SECONDS = 1.7  # for all of a reply's cases
SPARE_CPU_SECONDS = 0.02  # for each case after those are spent
KILL_AT_CPU_SECONDS = 2
TEST_CPU_SECONDS = 10
IDLE_SECONDS = 5
WALL_SECONDS = 45
MEMORY_BYTES = 512 * 2**20
OPEN_FILES = 32
NOBODY = 65534
CHARGED, EXACT = 0, 2  # Linux's CPU clocks: the one that limits and timers go by, and the precise one


class Model(Peer):
    """The child's end: it loads and runs the model's code, on a budget of CPU time."""

    def __init__(self, reader: int, writer: int) -> None:
        super().__init__(reader, writer)
        self.operations["load"] = self.load
        signal(SIGPROF, lambda *_: self.stop("ran out of time"))

    def send(self, *message: Any) -> None:
        setitimer(ITIMER_PROF, 0)
        super().send(*message)

    def receive(self) -> list[Any]:
        message = super().receive()
        setitimer(ITIMER_PROF, max(CPU_SECONDS - cpu_seconds(0, CHARGED), SPARE_CPU_SECONDS))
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
        super().__init__(reader, writer)
        self.child = child
        self.job = marshal.loads(sys.stdin.buffer.read())
        self.report = os.fdopen(os.dup(1), "w", encoding="utf-8", errors="backslashreplace")
        self.faults: list[str] = []  # one for each case so far, empty if it passed
        self.last_call = self.load_error = ""
        self.seconds = self.idle_seconds = 0
        self.progress = 0.0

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

    def perform(self, operation: str, args: tuple[Any, ...]) -> Any:
        """The model's code may use what a test hands it, but not follow attributes from there to the test itself."""
        if operation in ("getattr", "setattr") and (type(args[0]).__module__ != "suite" or args[1].startswith("_")):
            raise AttributeError(args[1])
        return super().perform(operation, args)

    def call(self, *args: Any, **keywords: Any) -> Any:
        self.last_call = f"{self.job['function']}({', '.join(map(show, args))[:100]})"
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
        spent = cpu_seconds(self.child, CHARGED) >= CPU_SECONDS
        return "ran out of time" if spent else super().cause_of_silence()

    def tick(self, *_: Any) -> None:
        """Tell code that sleeps from code that waits its turn on a busy CPU: only the latter gets on at all."""
        before, self.progress = self.progress, cpu_seconds(self.child, EXACT) + cpu_seconds(0, EXACT)
        self.seconds += 1
        self.idle_seconds += self.progress - before < 0.003
        if self.idle_seconds >= IDLE_SECONDS:
            self.finish("ran out of time while asleep")
        if self.seconds >= WALL_SECONDS or cpu_seconds(0, EXACT) > TEST_CPU_SECONDS:
            self.finish("ran out of time")

    def finish(self, fault: str) -> NoReturn:
        """Report, with `fault` for the cases that are left."""
        setitimer(ITIMER_REAL, 0)
        faults = self.faults + [fault] * (len(self.job["cases"]) - len(self.faults))
        self.report.write("".join(" ".join(each[:300].split()) + "\n" for each in faults))
        self.report.flush()
        os.kill(self.child, SIGKILL)
        os.waitpid(self.child, 0)  # or its CPU time would be missing from the caller's accounts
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


def cpu_seconds(pid: int, clock: int) -> float:
    """The CPU time of a process, 0 being this one. The clock's id is built as clock_getcpuclockid(3) builds it."""
    return time.clock_gettime(~pid << 3 | clock)


def give_up_privileges() -> None:
    """Leave root, whom no process limit binds, and keep the child from attaching to this process."""
    if os.getuid() == 0:
        os.setgroups([])
        os.setgid(NOBODY)
        os.setuid(NOBODY)
    try:
        ffi: Any = __import__("_ctypes")  # ctypes itself is slow to load
    except ImportError:
        return  # then the model's code has no way to call ptrace either
    ffi.call_function(ffi.dlsym(ffi.dlopen(None), "prctl"), (4, 0, 0, 0, 0))  # PR_SET_DUMPABLE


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
    limit(NPROC=0, CPU=2 * TEST_CPU_SECONDS)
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
