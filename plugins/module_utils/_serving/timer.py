"""Whether the timer can keep this host's slots warm, and the private plan that it works from."""

from __future__ import annotations

import contextlib
import os
import sys
from dataclasses import dataclass
from pathlib import Path

from .._errors import InputError
from .._files import PRIVATE, write_atomically
from .._host import systemd
from .._host.kernel import read
from .._requirements import may_become_root
from .._types import stored
from .._types.serving import WarmPlan
from .._types.settings import Settings
from .plan_files import FOR_TIMER, metrics_path
from .units import PERIOD_SECONDS, TIMER, Units

_ONCE = "The slots are warmed once, and not again after a restart"


@dataclass
class UnitOptions:
    """Of the module ollama_keep_warm."""

    plan: str
    python: str
    user: str | None
    metrics_dir: str | None
    state: str = "unchanged"


class KeepWarmTimer:
    """Decided without privilege. What takes root is left to ollama_keep_warm, whose options are in `units`."""

    def __init__(
        self, settings: Settings, has_api_key: bool, has_become_password: bool, root: Path = Path("/")
    ) -> None:
        self._plan = settings.state_dir.absolute() / FOR_TIMER
        metrics_file = metrics_path(settings)
        metrics_dir = metrics_file and str(Path(metrics_file).parent)
        # Root's timer needs no root, provided that any account can run this Python and that it writes no file.
        user = None if os.geteuid() == 0 and sys.prefix == "/usr" and not metrics_dir else str(os.geteuid())
        self.units = UnitOptions(str(self._plan), sys.executable, user, metrics_dir)
        units = Units(str(self._plan), sys.executable, user, metrics_dir, root)
        asked_for, has_systemd = settings.models_keep_warm_service, systemd.is_running()
        wanted = asked_for and not has_api_key
        needs_root = has_systemd and (not units.are_current if wanted else units.are_installed)
        acts = needs_root and (has_become_password or may_become_root())
        if acts:
            self.units.state = "present" if wanted else "absent"
        self._has_timer = wanted and has_systemd and (acts or units.are_installed)

        if not asked_for:
            self.summary = f"{_ONCE}: models_keep_warm_service is false."
        elif not wanted:
            self.summary = f"{_ONCE}: a timer would have to store ollama_api_key. Use the instances' own URLs instead."
        elif not has_systemd:
            self.summary = f"{_ONCE}: this host does not run systemd."
        elif not self._has_timer:
            self.summary = f"{_ONCE}: installing the timer takes root. Run with -K, or as a user who may use sudo."
        elif needs_root and not acts:
            self.summary = f"{TIMER} is stopped or out of date, and may not keep the slots warm."
        else:
            self.summary = f"{TIMER} looks every {PERIOD_SECONDS} s for slots that have gone cold."
        if needs_root and not acts and units.are_installed:
            self.summary += f" Run with -K to {'update and start it' if wanted else 'remove the idle timer'}."
        if metrics_file and not self._has_timer:
            self.summary += " Without the timer, status_metrics_file is not written."

    def prepare_metrics(self, check_mode: bool) -> None:
        """The service can write only to a folder that is there when it starts."""
        if not (self._has_timer and self.units.metrics_dir):
            return
        folder = Path(self.units.metrics_dir)
        existing = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
        if not (existing.is_dir() and os.access(existing, os.W_OK)):
            raise InputError(
                f"status_metrics_file cannot be written: the timer runs as you, and {existing} is not a folder that "
                "you may write to."
            )
        if not check_mode:
            folder.mkdir(parents=True, exist_ok=True)

    def store_plan(self, plan: WarmPlan, check_mode: bool) -> bool:
        """Write the plan, or remove it where no timer is to read it. Whether that changed it."""
        text = stored.dumps(plan, indent=2) if self._has_timer else ""
        if text == read(self._plan):
            return False
        if check_mode:
            return True
        before = stored.recall(WarmPlan, self._plan)
        if text:
            write_atomically(self._plan, text, PRIVATE)
        else:
            self._plan.unlink()
        if before and before.metrics_file and not (text and before.metrics_file == plan.metrics_file):
            with contextlib.suppress(OSError):  # it would say "warm" for ever
                Path(before.metrics_file).unlink()
        return True
