"""Whether the timer can keep this host's slots warm, and the private plan that it works from."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import Any

from .._files import PRIVATE, write_atomically
from .._host import systemd
from .._host.kernel import read
from .._requirements import may_become_root
from .._types import stored
from .._types.serving import WarmPlan
from .._types.settings import Settings
from .units import PERIOD_SECONDS, TIMER, Units

_ONCE = "The slots are warmed once, and not again after a restart"


class KeepWarmTimer:
    """Decided without privilege. What takes root is left to ollama_keep_warm, whose options are in `units`."""

    def __init__(
        self, settings: Settings, has_api_key: bool, has_become_password: bool, root: Path = Path("/")
    ) -> None:
        self._settings = settings
        self._plan = settings.state_dir.absolute() / "keep_warm.json"
        # Root's timer needs no root, provided that any account can run this Python.
        user = None if os.geteuid() == 0 and sys.prefix == "/usr" else str(os.geteuid())
        self.units: dict[str, Any] = {"plan": str(self._plan), "python": sys.executable, "user": user}
        units = Units(str(self._plan), sys.executable, user, root)
        asked_for, has_systemd = settings.models_keep_warm_service, systemd.is_running()
        wanted = asked_for and not has_api_key
        needs_root = has_systemd and (not units.are_current if wanted else units.are_installed)
        acts = needs_root and (has_become_password or may_become_root())
        self.units["state"] = ("present" if wanted else "absent") if acts else "unchanged"
        self._has_timer = wanted and has_systemd and (acts or units.are_installed)

        if not asked_for:
            self.summary = f"{_ONCE}: models_keep_warm_service is false."
        elif not wanted:
            self.summary = f"{_ONCE}: a timer would have to store ollama_api_key. Use the instances' own URLs instead."
        elif not has_systemd:
            self.summary = f"{_ONCE}: this host does not run systemd."
        elif not self._has_timer:
            self.summary = f"{_ONCE}: installing the timer takes root. Run with -K, or as a user who may use sudo."
        else:
            self.summary = f"{TIMER} looks every {PERIOD_SECONDS} s for slots that have gone cold."
        if needs_root and not acts and units.are_installed:
            self.summary += f" Run with -K to {'update and start it' if wanted else 'remove the idle timer'}."

    def store_plan(self, plan: WarmPlan, check_mode: bool) -> bool:
        """Write the plan, or remove it where no timer is to read it. Whether that changed it."""
        text = stored.dumps(plan, indent=2) if self._has_timer else ""
        if text == read(self._plan):
            return False
        if text and not check_mode:
            write_atomically(self._plan, text, PRIVATE)
        elif not check_mode:
            self._plan.unlink()
        return True
