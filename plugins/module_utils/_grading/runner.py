"""The program inside the sandbox. It and its two modules are passed as arguments, and import only what loads fast.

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

from .confinement import give_up_privileges, limit, silence
from .rpc import Remote, RpcChannel, Stopped, describe

TYPE_CHECKING = False  # importing typing would double the time to start
if TYPE_CHECKING:
    from typing import Any, NoReturn

CPU_SECONDS = 1.7  # for all of a reply's cases
CPU_SECONDS_PER_CALL = 0.05  # more for each call that ends in time, since a test may make a thousand
MOST_CPU_SECONDS = 15
SPARE_CPU_SECONDS = 0.02  # for each case after all that is spent
TEST_CPU_SECONDS = 15
IDLE_SECONDS = 5
WALL_SECONDS = 60
MEMORY_BYTES = 2**30
OPEN_FILES = 32
PACKAGES = "/packages"  # holds numpy, for the code that names it
CHARGED, EXACT = 0, 2  # Linux's CPU clocks: the one that limits and timers go by, and the precise one


class ModelProcess(RpcChannel):
    """The child's end: it loads and runs the model's code, on a budget of CPU time."""

    def __init__(self, reader: int, writer: int) -> None:
        super().__init__(reader, writer)
        self.operations.update(load=self.load, lookup=self.lookup)
        self.module = sys.modules["solution"] = type(sys)("solution")
        self.allowance = CPU_SECONDS
        signal(SIGPROF, lambda *_: self.stop("ran out of time"))

    def send(self, *message: Any) -> None:
        setitimer(ITIMER_PROF, 0)
        if message[0] != "stop":
            self.allowance = min(self.allowance + CPU_SECONDS_PER_CALL, MOST_CPU_SECONDS)
        super().send(*message)

    def receive(self) -> list[Any]:
        message = super().receive()
        setitimer(ITIMER_PROF, max(self.allowance - cpu_seconds(0, CHARGED), SPARE_CPU_SECONDS))
        most = resource.getrlimit(resource.RLIMIT_CPU)[1]  # the timer cannot interrupt a long step in C, but this can
        resource.setrlimit(resource.RLIMIT_CPU, (min(int(self.allowance + 1.1), most), most))
        return message

    def load(self, statements: list[bytes], name: str) -> tuple[Any, str]:
        """The function, and the first error on the way: a statement that fails need not be one that it uses."""
        errors = []
        for statement in statements:
            try:
                exec(marshal.loads(statement), vars(self.module))
            except Exception as error:
                errors.append(describe(error))
        return vars(self.module).get(name), errors[0] if errors else ""

    def lookup(self, name: str) -> Any:
        """What the reply defines under a name, unless that is a module."""
        value = vars(self.module).get(name)
        return None if isinstance(value, type(sys)) else value


class Names(dict):
    """The built-in names of a list of asserts, which may also use the reply's classes and leave out an import."""

    def __init__(self, channel: RpcChannel) -> None:
        super().__init__(vars(builtins))
        self.channel = channel

    def __missing__(self, name: str) -> Any:
        value = self.channel.ask("lookup", name)
        try:
            return __import__(name) if value is None else value
        except ImportError:
            raise KeyError(name) from None


class TestProcess(RpcChannel):
    """The parent's end: it runs the cases, watches the clock, and reports."""

    def __init__(self, reader: int, writer: int, child: int) -> None:
        super().__init__(reader, writer)
        self.child = child
        self.job = marshal.loads(sys.stdin.buffer.read())
        self.report = os.fdopen(os.dup(1), "w", encoding="utf-8", errors="backslashreplace")
        self.faults: list[str] = []  # one for each case so far, empty if it passed
        self.load_error = ""
        self.last_call: list[Any] = []  # its arguments and, once it has returned, its result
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
        check, scope[self.job["function"]] = scope.get("check"), self.call
        for case in self.job["cases"]:
            self.stopped = ""
            if "args" in case:
                fault = self.run_case(case, scope)
            elif "asserts" in case:
                fault = self.run_test(case["asserts"], {**scope, "__builtins__": Names(self)})
            elif "trial" in case:
                fault = trial(case["trial"])
            else:
                fault = self.run_test(["check(candidate)"], {"check": check, "candidate": self.call})
            self.faults.append(self.stopped or fault)
        self.finish("")

    def perform(self, operation: str, args: tuple[Any, ...]) -> Any:
        """The model's code may use what a test hands it, but not follow attributes from there to the test itself."""
        if operation in ("getattr", "setattr") and (type(args[0]).__module__ != "suite" or args[1].startswith("_")):
            raise AttributeError(args[1])
        return super().perform(operation, args)

    def call(self, *args: Any, **keywords: Any) -> Any:
        self.last_call = [", ".join(map(show, args))[:100]]
        result = self.function(*args, **keywords)
        self.last_call.append(result)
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

    def run_test(self, sources: list[str], scope: dict[str, Any]) -> str:
        compiled = [compile(source, "<test>", "exec", dont_inherit=True) for source in sources]
        self.last_call = []
        try:
            for code in compiled:
                exec(code, scope)
        except (Stopped, Exception) as error:
            # pylint: disable-next=unidiomatic-typecheck
            if type(error) is ModuleNotFoundError:  # the test's own: those of the model arrive as subclasses
                raise
            call = "".join(f" after {self.job['function']}({args})" for args in self.last_call[:1])
            return self.explain(error) + call + "".join(f" returned {show(result)}" for result in self.last_call[1:])
        return ""

    def explain(self, error: BaseException) -> str:
        hint = f" (while loading: {self.load_error})" if isinstance(error, NameError) and self.load_error else ""
        return describe(error) + hint

    def cause_of_silence(self) -> str:
        spent = cpu_seconds(self.child, CHARGED) >= CPU_SECONDS
        return "ran out of time" if spent else super().cause_of_silence()

    def tick(self, *__: Any) -> None:
        """Tell code that sleeps from code that waits its turn on a busy CPU: only the latter gets on at all."""
        before, self.progress = self.progress, cpu_seconds(self.child, EXACT) + cpu_seconds(0, EXACT)
        self.seconds += 1
        self.idle_seconds += self.progress - before < 0.003
        if self.idle_seconds >= IDLE_SECONDS:
            self.finish("ran out of time while asleep")
        if cpu_seconds(0, EXACT) > TEST_CPU_SECONDS:
            self.finish("ran out of time")
        if self.seconds >= WALL_SECONDS:
            os.write(2, f"the host was too busy to finish it in {WALL_SECONDS} s".encode())
            os._exit(1)

    def finish(self, fault: str) -> NoReturn:
        """Report, with `fault` for the cases that are left."""
        setitimer(ITIMER_REAL, 0)
        faults = self.faults + [fault] * (len(self.job["cases"]) - len(self.faults))
        self.report.write("".join(" ".join(each[:300].split()) + "\n" for each in faults))
        self.report.flush()
        os.kill(self.child, SIGKILL)
        os.waitpid(self.child, 0)  # or its CPU time would be missing from the caller's accounts
        os._exit(0)


def trial(source: str) -> str:
    """The error that a test's source raises by itself, if any."""
    try:
        exec(source, {"__name__": "suite"})
    except (Exception, SystemExit) as error:
        return describe(error)
    return ""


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
        # pylint: disable-next=comparison-with-itself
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


def main() -> None:
    give_up_privileges()
    os.environ.clear()
    os.putenv("OPENBLAS_NUM_THREADS", "1")  # or numpy fails to start threads
    os.putenv("OMP_NUM_THREADS", "1")
    sys.path.append(PACKAGES)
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
        limit(CPU=MOST_CPU_SECONDS + 1)
        ModelProcess(requests[0], results[1]).serve()
        os._exit(0)
    os.close(requests[0])
    os.close(results[1])
    tests = TestProcess(results[0], requests[1], child)
    silence(1)
    tests.run()
