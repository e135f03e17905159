"""Why no sandbox starts on a host, and the command that mends it."""

from __future__ import annotations

import shlex
from pathlib import Path

APPARMOR_PATH = "/etc/apparmor.d/slotbench-bwrap"
APPARMOR_PROFILE = """\
abi <abi/4.0>,
profile slotbench-bwrap /usr/bin/bwrap flags=(unconfined) {
  userns,
}
"""

_SYSCTL = Path("/proc/sys")
_INSTALLERS = {
    "/usr/bin/apt-get": "apt-get install -y",
    "/usr/bin/dnf": "dnf install -y",
    "/usr/bin/zypper": "zypper install -y",
    "/usr/bin/pacman": "pacman -S",
    "/sbin/apk": "apk add",
}
# Settings that forbid user namespaces when they are 0, and a value that allows them.
_SWITCHES = {"user.max_user_namespaces": 15000, "kernel.unprivileged_userns_clone": 1}


def apparmor_restricts() -> bool:
    """Whether only programs with an AppArmor profile may use user namespaces, as from Ubuntu 24.04 on."""
    return _setting("kernel.apparmor_restrict_unprivileged_userns") == "1"


def not_installed() -> str:
    installer = next((command for path, command in _INSTALLERS.items() if Path(path).exists()), "apt-get install -y")
    cure = f"bubblewrap is not installed. On the host, run: sudo {installer} bubblewrap"
    return f"{cure} && {_apparmor_command()}" if apparmor_restricts() else cure


def cannot_start(error: str) -> str:
    """The message for an `error` of bwrap's."""
    failure = f"bubblewrap cannot start a sandbox ({error})"
    for name, value in _SWITCHES.items():
        if _setting(name) == "0":
            command = f"echo {name}={value} | sudo tee -a /etc/sysctl.d/60-slotbench.conf && sudo sysctl --system"
            return f"{failure}, because {name} is 0. On the host, run: {command}"
    if apparmor_restricts() or "RTM_NEWADDR" in error or "setting up uid map: Permission denied" in error:
        cause = "AppArmor restricts user namespaces, as it does from Ubuntu 24.04 on"
        return f"{failure}. {cause}. To allow them for bwrap, run on the host: {_apparmor_command()}"
    return (
        f"{failure}. Run the play with --become, so that it needs no user namespace. A container has to allow "
        "namespaces: start it with --security-opt seccomp=unconfined --security-opt apparmor=unconfined."
    )


def _apparmor_command() -> str:
    lines = shlex.join(APPARMOR_PROFILE.splitlines())
    return f"printf '%s\\n' {lines} | sudo tee {APPARMOR_PATH} && sudo apparmor_parser -r {APPARMOR_PATH}"


def _setting(name: str) -> str:
    try:
        return (_SYSCTL / name.replace(".", "/")).read_text().strip()
    except OSError:
        return ""
