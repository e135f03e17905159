"""What all instances have in common: the binary, the account, the model store and the environment."""

from __future__ import annotations

import os
import pwd
import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .._errors import InputError
from .._text import excerpt, printable
from .systemd import Service

EXISTING_UNIT = "ollama.service"

# As Ollama's own installer has them, so that running it later finds the same models.
_DEFAULT_USER = "ollama"
_DEFAULT_HOME = "/usr/share/ollama"

_SET_ELSEWHERE = {
    "OLLAMA_HOST": "instances_first_port",
    "OLLAMA_MODELS": "instances_models_dir",
    "OLLAMA_MAX_LOADED_MODELS": "instances_max_loaded_models",
    "OLLAMA_NOPRUNE": "the role, to keep the shared model store safe",
    "LLAMA_ARG_THREADS": "instances_cpus",
}


@dataclass(frozen=True)
class Account:
    """The user that runs the instances: as it is or, if it does not exist, as it should be made."""

    name: str
    home: str
    shell: str


def find_binary(given: str | None, existing: Service | None) -> str:
    """The binary that was asked for, or else the existing service's, or else the one on PATH."""
    if not given and existing:
        return binary_of(existing)
    found = _which(_plain("instances_binary", given) if given else "ollama")
    if not found:
        problem = f"instances_binary: {given} is not an executable file" if given else "Ollama is not on root's PATH"
        raise InputError(f"{problem}. Install Ollama, or set instances_binary to the full path of its binary.")
    if re.search(r"""["'\\]""", found):
        raise InputError(f"instances_binary: systemd cannot run {found}, which has a quote or a backslash in its path.")
    return found


def binary_of(existing: Service) -> str:
    """The binary in the existing service's command, behind any wrapper such as numactl."""
    before, serves, __ = existing.command.rpartition(" serve")
    found = serves and (_which(before) or _which(before.rpartition(" ")[2]))
    if not found:
        raise InputError(
            f"{EXISTING_UNIT} runs '{excerpt(existing.command)}', which is not 'serve' of an installed Ollama binary, "
            "so it cannot be pinned. Correct its ExecStart, or remove the service."
        )
    return found


def find_account(given: str | None, existing: Service | None) -> Account:
    """The account that was asked for; an existing service keeps its own."""
    if given and not re.fullmatch(r"[A-Za-z_][\w.-]{0,31}", given, re.ASCII):
        raise InputError(f"instances_user: '{excerpt(given)}' is not a user name.")
    name = (existing.user or "root") if existing else given or _DEFAULT_USER
    try:
        entry = pwd.getpwuid(int(name)) if name.isdigit() else pwd.getpwnam(name)
    except KeyError:
        if existing:
            raise InputError(f"{EXISTING_UNIT} runs as {name}, which is not an account on this host.") from None
        return Account(name, _DEFAULT_HOME if name == _DEFAULT_USER else f"/var/lib/{name}", "/usr/sbin/nologin")
    if given and given != entry.pw_name:
        raise _kept("instances_user", entry.pw_name)
    return Account(entry.pw_name, entry.pw_dir, entry.pw_shell)


def find_models_dir(given: str | None, existing: Service | None, account: Account) -> str:
    """The model folder that was asked for, or else Ollama's default; an existing service keeps its own."""
    settings = existing.environment if existing else {}
    current = Path(settings.get("OLLAMA_MODELS") or Path(settings.get("HOME", account.home), ".ollama/models"))
    if not given:
        return str(current)
    folder = Path(_plain("instances_models_dir", given))
    if not folder.is_absolute() or ".." in folder.parts or folder.is_file():
        raise InputError(f"instances_models_dir must be the full path of a folder, not {given}.")
    if existing and folder.resolve() != current.resolve():
        raise _kept("instances_models_dir", str(current))
    return str(folder)


def checked_environment(given: Mapping[str, Any]) -> dict[str, str]:
    """The user's extra variables, as text."""
    for name, value in given.items():
        if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
            raise InputError(f"instances_environment: '{excerpt(name)}' is not the name of a variable.")
        if name in _SET_ELSEWHERE:
            raise InputError(f"instances_environment cannot hold {name}, which is set by {_SET_ELSEWHERE[name]}.")
        if not isinstance(value, (str, int, float)):
            raise InputError(f"instances_environment: {name} must be text, a number or a boolean.")
    return {
        name: str(value).lower() if isinstance(value, bool) else _plain(f"instances_environment: {name}", str(value))
        for name, value in given.items()
    }


def _which(program: str) -> str | None:
    # Some distributions leave /usr/local/bin, where Ollama installs itself, out of sudo's PATH.
    found = shutil.which(program, path=os.pathsep.join([*os.get_exec_path(), "/usr/local/bin"]))
    return found and str(Path(found).absolute())


def _plain(variable: str, value: str) -> str:
    if "\n" in value or printable(value) != value:
        raise InputError(f"{variable} must be one line without control characters.")
    return value


def _kept(variable: str, value: str) -> InputError:
    return InputError(f"{variable} differs from {EXISTING_UNIT}, which keeps its own ({value}). Leave it unset.")
