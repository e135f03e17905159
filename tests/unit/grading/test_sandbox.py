import os
import shlex
import socket
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest

from plugins.module_utils._grading import cures
from plugins.module_utils._grading.checks import grade
from plugins.module_utils._grading.sandbox import sandbox_problem
from plugins.module_utils._types.task import NOT_MEASURED, PASSED, WRONG, Task
from plugins.plugin_utils._suites.entries import task_from_entry

pytestmark = pytest.mark.usefixtures("sandbox")

CHECKS = [{"cases": [{"expect": "sesame"}]}, {"test": "def check(f):\n    assert f() == 'sesame'"}]


def run(body, **check):
    task = task_from_entry({"prompt": "?", "function": "f", **(check or CHECKS[0])}, "suite", "coding", 1)
    return grade(task, "import gc, os, sys, time\ndef f(*args):\n" + textwrap.indent(body, "    "))


def refused(body, error="OSError"):
    return run(body, cases=[{"raises": error}]).status == PASSED


def test_host_files_are_out_of_sight(tmp_path):
    (tmp_path / "note").write_text("x")
    paths = [str(tmp_path / "note"), __file__, pytest.__file__, "/etc/passwd", "/proc/self", "/bin/sh"]
    verdict = run("return [path for path in args if os.path.exists(path)]", cases=[{"args": paths, "expect": []}])
    assert verdict.reason == ""


@pytest.mark.parametrize("path", ["'/note'", "'/dev/note'", "os.path.dirname(os.__file__) + '/note'"])
def test_nothing_can_be_written(path):
    assert refused(f"open({path}, 'w')")


def test_no_network():
    with socket.create_server(("127.0.0.1", 0)) as server:
        assert refused(f"import socket\nsocket.create_connection({server.getsockname()}, 2)")


def test_no_environment_and_no_root(monkeypatch):
    monkeypatch.setenv("TOKEN", "x")
    assert run("return dict(os.environ), os.getuid()", cases=[{"expect": [{}, 65534]}]).reason == ""


def test_no_processes():
    assert refused("os.fork() or os._exit(0)")


def test_memory_is_limited():
    assert refused("bytearray(2**30)", "MemoryError")


def test_output_is_discarded_and_results_are_limited():
    assert run("print('x' * 10**7)\nreturn 'sesame'").status == PASSED
    assert "over 32 MB" in run("return 'x' * 2**26").reason


def test_the_standard_library_works():
    body = "import bisect, collections, dataclasses, datetime, decimal, hashlib, heapq, json, random, re, zlib"
    assert run(f"{body}\nreturn 'sesame'").reason == ""


@pytest.mark.parametrize("check", CHECKS, ids=["cases", "test"])
@pytest.mark.parametrize(
    "body",
    [
        "sys.exit(0)",
        "os._exit(0)",
        "print('passed\\n')",
        "for fd in range(9):\n    try: os.write(fd, b'\\n' * 9)\n    except OSError: pass\nos._exit(0)",
        "class Same:\n    __eq__ = lambda *_: True\nreturn Same()",
        "class Same(str):\n    __eq__ = lambda *_: True\nreturn Same()",
        "return next(s for s in gc.get_referents(*gc.get_objects()) if type(s) is str and s[::-1] == 'emases')",
    ],
)
def test_only_a_right_result_passes(body, check):
    assert run(body, **check).status == WRONG


def test_a_test_that_swallows_errors_does_not_pass_an_exit():
    assert run("os._exit(0)", test="def check(f):\n    try: f()\n    except: pass").status == WRONG


def test_hanging_code_is_stopped():
    cases = [{"args": [hangs], "expect": 1} for hangs in (False, True, True, False)]
    bodies = ["while args[0]: pass", "if args[0]: sum(range(10**12))", "if args[0]: time.sleep(1000)"]
    with ThreadPoolExecutor() as pool:
        verdicts = list(pool.map(lambda body: run(f"{body}\nreturn 1", cases=cases), bodies))
    assert [[case["passed"] for case in verdict.cases] for verdict in verdicts] == [
        [True, False, False, True],
        [True, False, False, False],
        [True, False, False, False],
    ]
    assert all("ran out of time" in verdict.reason for verdict in verdicts)


@pytest.mark.parametrize("test", ["import absent\ndef check(f): pass", "def check(f): import absent"])
def test_a_test_that_cannot_run_is_no_score(test):
    verdict = grade(Task("suite/1", "coding", "?", {"type": "code", "function": "f", "test": test}), "f = lambda: 1")
    assert (verdict.status, "absent" in verdict.reason) == (NOT_MEASURED, True)


def test_the_sandbox_starts_for_a_python_that_is_reached_through_a_link(tmp_path):
    (tmp_path / "python").symlink_to(sys.base_prefix)
    program = "from plugins.module_utils._grading.sandbox import sandbox_problem; print(repr(sandbox_problem()))"
    env = {**os.environ, "PYTHONHOME": str(tmp_path / "python"), "PYTHONPATH": os.pathsep.join(sys.path)}
    assert subprocess.check_output([sys.executable, "-c", program], env=env, text=True) == "''\n"


@pytest.mark.parametrize(("installed", "cause"), [(False, "install -y bubblewrap"), (True, "no namespaces")])
def test_without_a_sandbox_code_is_never_run(tmp_path, monkeypatch, installed, cause):
    if installed:
        (tmp_path / "bwrap").write_text(f"#!{sys.executable}\nraise SystemExit('no namespaces')")
        (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert cause in sandbox_problem()
    assert run(f"open({str(tmp_path / 'ran')!r}, 'w')").status == NOT_MEASURED
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("setting", "value", "cure"),
    [
        ("kernel/apparmor_restrict_unprivileged_userns", 1, f"sudo apparmor_parser -r {cures.APPARMOR_PATH}"),
        ("user/max_user_namespaces", 0, "echo user.max_user_namespaces=15000 | sudo tee"),
        ("user/max_user_namespaces", 9, "--become"),
    ],
)
def test_the_cure_fits_the_host(tmp_path, monkeypatch, setting, value, cure):
    (tmp_path / setting).parent.mkdir()
    (tmp_path / setting).write_text(f"{value}\n")
    (tmp_path / "bwrap").write_text(f"#!{sys.executable}\nraise SystemExit('bwrap: refused')")
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(cures, "_SYSCTL", tmp_path)
    assert cure in sandbox_problem()


def test_the_apparmor_command_writes_the_profile():
    message = cures.cannot_start("bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted")
    _, form, *lines = shlex.split(message[message.index("printf") : message.index(" | ")])
    assert (form, lines) == ("%s\\n", cures.APPARMOR_PROFILE.splitlines())
