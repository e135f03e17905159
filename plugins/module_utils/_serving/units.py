"""The keep-warm service and timer: their files, and installing and removing them."""

from __future__ import annotations

import contextlib
import subprocess
from pathlib import Path

from .._errors import SlotbenchError
from .._files import write_atomically
from .._host.kernel import ask
from .._host.unit_files import quote
from .._text import excerpt
from . import keep_warm
from .bundle import bundle

TIMER = "slotbench-keep-warm.timer"
PERIOD_SECONDS = 30

_HEADER = "# Written by slotbench.ollama.models, which will undo any edit."
_TIMER = f"""{_HEADER}
[Unit]
Description=Keep the Ollama slots warm

[Timer]
OnActiveSec=10
OnUnitInactiveSec={PERIOD_SECONDS}
AccuracySec=1

[Install]
WantedBy=timers.target
"""
_SERVICE = """{header}
[Unit]
Description=Keep the Ollama slots loaded
{condition}

[Service]
Type=oneshot
ExecStart={command}
{account}
NoNewPrivileges=yes
ProtectSystem=strict
ProtectHome=read-only
{writable}# The journal gets what the program says, but not every start and end.
SyslogIdentifier=slotbench-keep-warm
SyslogLevel=notice
LogLevelMax=notice
"""


class Units:
    """They run `python` on `plan` as `user` or, given none, as an account that systemd makes up each time.

    It may write to `metrics_dir` and nowhere else.
    """

    def __init__(
        self, plan: str, python: str, user: str | None, metrics_dir: str | None = None, root: Path = Path("/")
    ) -> None:
        if not f"{plan}{python}{user}{metrics_dir}".isprintable():
            raise SlotbenchError(f"A unit cannot name {excerpt(plan)}. Choose another benchmark_state_dir.")
        self._service = root / "etc/systemd/system/slotbench-keep-warm.service"
        self._program = root / "usr/local/lib/slotbench-keep-warm.zip"
        literal_plan = plan.replace("%", "%%")
        self._condition = f"ConditionPathExists={literal_plan}"
        arguments = [quote(word.replace("$", "$$")) for word in (str(self._program), plan if user else "-")]
        service = _SERVICE.format(
            header=_HEADER,
            condition=self._condition,
            command=" ".join([quote(python), "-B", *arguments]),
            writable=f"ReadWritePaths={quote('-' + metrics_dir)}\n" if metrics_dir else "",
            account=f"User={user}" if user else f"DynamicUser=yes\nStandardInput=file:{literal_plan}",
        )
        self._files = {
            self._program: bundle(keep_warm),
            self._service: service.encode(),
            self._service.with_name(TIMER): _TIMER.encode(),
        }

    @property
    def are_installed(self) -> bool:
        """Whether there are units for this plan, be they of another release."""
        return self._condition.encode() in _content(self._service).splitlines()

    @property
    def are_current(self) -> bool:
        states = [ask("systemctl", question, TIMER).strip() for question in ("is-enabled", "is-active")]
        return states == ["enabled", "active"] and all(_content(path) == data for path, data in self._files.items())

    def install(self) -> None:
        for path, data in self._files.items():
            write_atomically(path, data, 0o644)
            path.chmod(0o644)  # whatever the umask: they hold no secret, and the service's account reads them
        _systemctl("daemon-reload")
        _systemctl("enable", TIMER)
        _systemctl("restart", TIMER)

    def remove(self) -> None:
        if self._service.with_name(TIMER).exists():
            _systemctl("disable", "--now", TIMER)
        _systemctl("stop", self._service.name)
        for path in self._files:
            path.unlink(missing_ok=True)
        _systemctl("daemon-reload")


def _content(path: Path) -> bytes:
    with contextlib.suppress(OSError):
        return path.read_bytes()
    return b""


def _systemctl(*arguments: str) -> None:
    done = subprocess.run(["systemctl", "--no-ask-password", *arguments], capture_output=True, text=True, check=False)
    if done.returncode:
        raise SlotbenchError(f"systemctl {' '.join(arguments)} failed: {excerpt(done.stderr)}")
