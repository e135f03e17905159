"""Running a model's code under bubblewrap, where it sees a read-only Python and nothing else."""

from __future__ import annotations

import functools
import inspect
import marshal
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any, NamedTuple

from .._errors import SlotbenchError
from .._text import excerpt
from . import peer, runner

# Inside there is no file of ours to import, so the two modules arrive as arguments, compiled to start sooner.
_BOOTSTRAP = """
import marshal, sys
for name in ("peer", "runner"):
    module = sys.modules["inside." + name] = type(sys)("inside." + name)
    module.__package__ = "inside"
    exec(marshal.loads(bytes.fromhex(sys.argv.pop(1))), vars(module))
module.main()
"""
_MODULES = [marshal.dumps(compile(inspect.getsource(each), "<sandbox>", "exec")).hex() for each in (peer, runner)]
_ISOLATION = "--unshare-ipc --unshare-pid --unshare-net --unshare-uts --unshare-cgroup-try --hostname sandbox"
_LIFETIME = "--as-pid-1 --die-with-parent --new-session --cap-drop ALL"
# Root keeps just what the runner needs to become nobody; anyone else is nobody in a user namespace.
_AS_ROOT = "--cap-add CAP_SETUID --cap-add CAP_SETGID"
_AS_USER = f"--unshare-user --uid {runner.NOBODY} --gid {runner.NOBODY}"
# For the interpreter's start only. The order of a set must not change a verdict from one run to the next.
_ENVIRONMENT = {"PYTHONHASHSEED": "0", "LD_LIBRARY_PATH": f"{sys.base_prefix}/lib"}
_FORK_PROBE = """
import os
def probe():
    os.fork() or os._exit(0)
"""


class SandboxError(SlotbenchError):
    """The sandbox, or the suite's own test, failed: this says nothing about the model."""


class _Launch(NamedTuple):
    command: list[str]
    user: int | None


def sandbox_problem() -> str:
    """Nothing when a sandbox starts here; otherwise the cause and the cure."""
    try:
        _working_launch(_bubblewrap())
    except SandboxError as error:
        return str(error)
    return ""


def run_cases(program: list[bytes], function: str, cases: list[Any], setup: list[str]) -> list[str]:
    """Why each case failed, or "" where it passed.

    `program` is the model's compiled statements and `setup` the suite's sources. An empty case calls their check().
    """
    return _run(_working_launch(_bubblewrap()), program=program, function=function, cases=cases, setup=setup)


def _bubblewrap() -> str:
    path = shutil.which("bwrap")
    if not path:
        raise SandboxError(
            "bubblewrap is not installed. Install it on the host: `sudo apt install bubblewrap` or "
            "`sudo dnf install bubblewrap`."
        )
    return path


@functools.cache  # a failure is not cached, so a passing shortage does not last for the whole run
def _working_launch(bubblewrap: str) -> _Launch:
    """The first way to start the sandbox in which code runs, and cannot start a process."""
    program = [marshal.dumps(compile(_FORK_PROBE, "<probe>", "exec"))]
    python = Path(getattr(sys, "_base_executable", sys.executable)).resolve()
    causes = []
    # In a container, root may be unable to make namespaces except as another user, or have no other user to become.
    ways_for_root = [(_AS_ROOT, None), (_AS_USER, runner.NOBODY)] if os.geteuid() == 0 else []
    for identity, user in [*ways_for_root, (_AS_USER, None)]:
        command = [bubblewrap, *f"{_ISOLATION} {_LIFETIME} {identity}".split(), *_mounts(python)]
        launch = _Launch([*command, str(python), "-sSB", "-Xutf8", "-Wignore", "-c", _BOOTSTRAP, *_MODULES], user)
        try:
            cases = [{"args": "[]", "raises": "BlockingIOError"}]
            if _run(launch, program=program, function="probe", cases=cases, setup=[]) == [""]:
                return launch
            causes.append("the limit on processes does not hold")
        except SandboxError as error:
            causes.append(str(error))
    raise SandboxError(
        f"bubblewrap cannot start a sandbox ({causes[0]}). Allow user namespaces on the host (sysctl "
        "user.max_user_namespaces above 0; on Ubuntu 24.04 or later, an AppArmor profile for bwrap), or run the play "
        "with become. A container has to allow namespaces too."
    )


def _mounts(python: Path) -> list[str]:
    """The interpreter, its standard library without installed packages, and the shared libraries that they load."""
    prefix = Path(sys.base_prefix)
    stdlib = Path(os.__file__).parent
    multiarch = sysconfig.get_config_var("MULTIARCH")
    folders = [stdlib, *(Path(root, name) for root in ("/", "/usr") for name in ("lib64", f"lib/{multiarch}"))]
    libraries = [*Path("/lib").glob("ld-*.so*"), *prefix.glob("lib/libpython3*.so*")]
    if (prefix / "conda-meta").is_dir():
        libraries += prefix.glob("lib/lib*.so.?")
    paths = [path for path in (python, *folders, *libraries, Path("/etc/ld.so.cache")) if path.exists()]
    options = ["--dir", "/dev"]
    for parent in sorted({parent for path in paths for parent in path.parents}):
        options += ["--dir", str(parent)]  # the parents that a bind makes by itself are closed to all but root
    for path in paths:
        options += ["--ro-bind", str(path), str(path)]
    if (packages := stdlib / "site-packages").is_dir() and not packages.is_symlink():
        options += ["--tmpfs", str(packages), "--remount-ro", str(packages)]
    for device in ("/dev/null", "/dev/urandom"):
        options += ["--dev-bind", device, device]
    return [*options, "--remount-ro", "/", "--chdir", "/"]


def _run(launch: _Launch, **job: Any) -> list[str]:
    try:
        ended = subprocess.run(
            launch.command,
            user=launch.user,
            group=launch.user,
            extra_groups=[] if launch.user else None,
            input=marshal.dumps(job),
            capture_output=True,
            env=_ENVIRONMENT,
            timeout=2 * runner.WALL_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        raise SandboxError(f"no report within {error.timeout:.0f} s") from error
    except OSError as error:
        raise SandboxError(f"cannot run {launch.command[0]}: {error.strerror}") from error
    faults = ended.stdout.decode(errors="replace").splitlines()
    if ended.returncode or len(faults) != len(job["cases"]):
        last_line = ended.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise SandboxError(excerpt(last_line) or f"exit status {ended.returncode}")
    return faults
