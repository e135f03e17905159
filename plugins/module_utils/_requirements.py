"""What the host lacks for our modules, and whether we may install it. Needs nothing but the standard library."""

from __future__ import annotations

import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass

from ._errors import SlotbenchError
from ._grading.cures import apparmor_restricts

SANDBOX = "bubblewrap"
_INSTALL_COMMANDS = {
    "apt-get": "apt-get install",
    "dnf": "dnf install",
    "zypper": "zypper install",
    "apk": "apk add",
    "pacman": "pacman -S",
}
_LIBRARY_PREFIXES = {"apk": "py3", "pacman": "python"}


@dataclass(frozen=True)
class Lacking:
    packages: list[str]  # for the role to install
    command: str  # that installs them by hand
    may_need_profile: bool


def find_lacking(needs: Sequence[str], runs_code: bool, has_become_password: bool) -> Lacking:
    """What the role is to install. A library that it cannot install is an error that names the command."""
    libraries = [name for name in needs if importlib.util.find_spec(name) is None]
    manager = next(filter(shutil.which, _INSTALL_COMMANDS), None)
    if libraries and not (manager and sys.prefix == "/usr"):  # the distribution's packages would not reach this Python
        command = shlex.join([sys.executable, "-m", "pip", "install", *libraries])
        raise SlotbenchError(f"The host's Python lacks {' and '.join(libraries)}. Run there: {command}")
    packages = [f"{_LIBRARY_PREFIXES.get(manager or '', 'python3')}-{name}" for name in libraries]
    if runs_code and manager and not shutil.which("bwrap"):
        packages.append(SANDBOX)
    command = f"sudo {_INSTALL_COMMANDS[manager]} {' '.join(packages)}" if packages and manager else ""
    restricted = runs_code and apparmor_restricts()
    if (packages or restricted) and (has_become_password or may_become_root()):
        return Lacking(packages, command, restricted)
    if libraries:
        raise SlotbenchError(f"The host lacks {' and '.join(libraries)}. Run with -K, or run there: {command}")
    return Lacking([], "", False)  # without a sandbox the run goes on, and its report says so first


def may_become_root() -> bool:
    """Whether `become` works without a password."""
    if os.geteuid() == 0:
        return True
    if not shutil.which("sudo"):
        return False
    return subprocess.run(["sudo", "-n", "true"], capture_output=True, check=False).returncode == 0
