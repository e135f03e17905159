"""Running a model's code under bubblewrap, where it sees a read-only Python and nothing else."""

from __future__ import annotations

import functools
import importlib.util
import inspect
import marshal
import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from .._text import excerpt
from . import confinement, cures, rpc, runner
from .confinement import NOBODY
from .scorer import CheckError

# Inside there is no file of ours to import, so the modules arrive as arguments, compiled to start sooner.
_BOOTSTRAP = """
import marshal, sys
for name in ("confinement", "rpc", "runner"):
    module = sys.modules["inside." + name] = type(sys)("inside." + name)
    module.__package__ = "inside"
    exec(marshal.loads(bytes.fromhex(sys.argv.pop(1))), vars(module))
module.main()
"""
_MODULES = [
    marshal.dumps(compile(inspect.getsource(each), "<sandbox>", "exec")).hex() for each in (confinement, rpc, runner)
]
# Inside there are no links either, such as the one by which a version manager names its Python.
_PYTHON = Path(getattr(sys, "_base_executable", sys.executable)).resolve()
_PREFIX = Path(sys.base_prefix).resolve()
_COMMAND = [str(_PYTHON), "-sSB", "-Xutf8", "-Xint_max_str_digits=0", "-Wignore", "-c", _BOOTSTRAP, *_MODULES]
_ISOLATION = "--unshare-ipc --unshare-pid --unshare-net --unshare-uts --unshare-cgroup-try --hostname sandbox"
_LIFETIME = "--as-pid-1 --die-with-parent --new-session --cap-drop ALL"
# Root keeps just what the runner needs to become nobody; anyone else is nobody in a user namespace.
_AS_ROOT = "--cap-add CAP_SETUID --cap-add CAP_SETGID"
_AS_USER = f"--unshare-user --uid {NOBODY} --gid {NOBODY}"
# For the interpreter's start only. The order of a set must not change a verdict from one run to the next.
_ENVIRONMENT = {"PYTHONHASHSEED": "0", "LD_LIBRARY_PATH": f"{_PREFIX}/lib"}
_FORK_PROBE = """
import os
def probe():
    os.fork() or os._exit(0)
"""


class _Launch(NamedTuple):
    bubblewrap: list[str]
    mounts: list[str]
    user: int | None


def sandbox_problem() -> str:
    """Nothing when a sandbox starts here; otherwise the cause and the cure."""
    try:
        _working_launch(_bubblewrap())
    except CheckError as error:
        return str(error)
    return ""


def run_cases(
    program: list[bytes], function: str, cases: Sequence[Mapping[str, object]], setup: list[str], numpy: bool = False
) -> list[str]:
    """Why each case failed, or "" where it passed. `program` is the model's compiled statements.

    A case has `args`, or `asserts` to run, or a source for a `trial`; an empty one calls the check() of `setup`.
    """
    launch = _working_launch(_bubblewrap())
    job = {"program": program, "function": function, "cases": cases, "setup": setup}
    return _run(launch._replace(mounts=launch.mounts + _numpy_mounts()) if numpy else launch, job, len(cases))


def _bubblewrap() -> str:
    path = shutil.which("bwrap")
    if not path:
        raise CheckError(cures.not_installed())
    return path


@functools.cache  # a failure is not cached, so a passing shortage does not last for the whole run
def _working_launch(bubblewrap: str) -> _Launch:
    """The first way to start the sandbox in which code runs, and cannot start a process."""
    program = [marshal.dumps(compile(_FORK_PROBE, "<probe>", "exec"))]
    job = {"program": program, "function": "probe", "cases": [{"args": "[]", "raises": "BlockingIOError"}], "setup": []}
    causes = []
    # In a container, root may be unable to make namespaces except as another user, or have no other user to become.
    ways_for_root = [(_AS_ROOT, None), (_AS_USER, NOBODY)] if os.geteuid() == 0 else []
    for identity, user in [*ways_for_root, (_AS_USER, None)]:
        launch = _Launch([bubblewrap, *f"{_ISOLATION} {_LIFETIME} {identity}".split()], _mounts(), user)
        try:
            if _run(launch, job, 1) == [""]:
                return launch
            causes.append("the limit on processes does not hold")
        except CheckError as error:
            causes.append(str(error))
    raise CheckError(cures.cannot_start(causes[0]))


def _mounts() -> list[str]:
    """The interpreter, its standard library without installed packages, and the shared libraries that they load."""
    stdlib = _PREFIX / os.path.relpath(Path(os.__file__).parent, sys.base_prefix)
    multiarch = sysconfig.get_config_var("MULTIARCH")
    folders = [stdlib, *(Path(root, name) for root in ("/", "/usr") for name in ("lib64", f"lib/{multiarch}"))]
    libraries = [*Path("/lib").glob("ld-*.so*"), *_PREFIX.glob("lib/libpython3*.so*")]
    if (_PREFIX / "conda-meta").is_dir():
        libraries += _PREFIX.glob("lib/lib*.so.?")
    paths = [path for path in (_PYTHON, *folders, *libraries, Path("/etc/ld.so.cache")) if path.exists()]
    options = ["--dir", "/dev"]
    for parent in sorted({parent for path in paths for parent in path.parents}):
        options += ["--dir", str(parent)]  # the parents that a bind makes by itself are closed to all but root
    for path in paths:
        options += ["--ro-bind", str(path), str(path)]
    if (packages := stdlib / "site-packages").is_dir() and not packages.is_symlink():
        options += ["--tmpfs", str(packages), "--remount-ro", str(packages)]
    for device in ("/dev/null", "/dev/urandom"):
        options += ["--dev-bind", device, device]
    return options


def _numpy_mounts() -> list[str]:
    """The host's numpy and the libraries that it loads: a wheel has them beside it, and a distribution in /usr."""
    spec = importlib.util.find_spec("numpy")
    if not spec or not spec.origin:
        return []
    folder = Path(spec.origin).parents[1]
    options = ["--dir", runner.PACKAGES]
    for path in (folder / "numpy", *folder.glob("numpy.libs"), *folder.glob("numpy-*-info")):
        options += ["--ro-bind", str(path), f"{runner.PACKAGES}/{path.name}"]
    for link in Path("/etc/alternatives").glob("lib*.so*"):  # how Debian chooses a BLAS
        options += ["--dir", str(link.parent), "--symlink", str(link.resolve()), str(link)]
    if Path("/etc/flexiblasrc").exists():  # and how Fedora and Red Hat do
        options += ["--ro-bind", "/etc/flexiblasrc", "/etc/flexiblasrc"]
        options += ["--ro-bind-try", "/etc/flexiblasrc.d", "/etc/flexiblasrc.d"]
    return options


def _run(launch: _Launch, job: Mapping[str, object], count: int) -> list[str]:
    try:
        ended = subprocess.run(
            [*launch.bubblewrap, *launch.mounts, "--remount-ro", "/", "--chdir", "/", *_COMMAND],
            user=launch.user,
            group=launch.user,
            extra_groups=[] if launch.user else None,
            input=marshal.dumps(job),  # type: ignore[arg-type]
            capture_output=True,
            env=_ENVIRONMENT,
            timeout=runner.WALL_SECONDS + 15,
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        raise CheckError(f"no report within {error.timeout:.0f} s") from error
    except OSError as error:
        raise CheckError(f"cannot run {launch.bubblewrap[0]}: {error.strerror}") from error
    faults = ended.stdout.decode(errors="replace").splitlines()
    if ended.returncode or len(faults) != count:
        last_line = ended.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise CheckError(excerpt(last_line) or f"exit status {ended.returncode}")
    return faults
