"""What all action plugins share: checked options, complete settings, and following a job on the host."""

from __future__ import annotations

import contextlib
import json
import multiprocessing
import os
import re
import signal
import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from ansible.errors import AnsibleConnectionFailure
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..module_utils._errors import InputError, SlotbenchError
from ..module_utils._libraries import require_libraries
from ..module_utils._text import printable
from ..module_utils._types.codec import Json, encode
from ..module_utils._types.jobs import Ending, Event, HostArguments
from ..module_utils._types.payloads import pack
from ..module_utils._types.settings import Settings
from ._settings.resolve import resolve

GROUP = "ollama_servers"
ROLE_OUTPUTS = ("benchmark_measured", "benchmark_scored")  # what the roles register for a play to use
POLL_JOB = "__private.poll_job"


_RECONNECT_SECONDS = 120
_EARLY_SECONDS, _EARLY_LOSSES = 60, 8  # so many workers in a row that are lost so soon end the play
# Module options that stand for a setting, and win over it.
_SETTING_OF = {"profile": "benchmark_profile", "suites": "benchmark_suites", "state_dir": "benchmark_state_dir"}


def plain(value: Any) -> Any:
    """A copy in plain Python types, without Ansible's tags."""
    return json.loads(json.dumps(value))


@contextlib.contextmanager
def _ctrl_c_deferred() -> Iterator[None]:
    """Ansible hangs at exit if this process dies in the middle of printing, with the lock of its queue held."""
    caught = []
    handler = signal.signal(signal.SIGINT, lambda number, _: caught.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if caught:
            signal.raise_signal(signal.SIGINT)


def _exit_if_orphaned() -> None:
    """A task outlives an ansible-playbook that was killed, and its polls would keep the host at work."""
    parent = multiprocessing.parent_process()
    if parent and os.getppid() != parent.pid:
        os._exit(1)


class ModuleFailed(SlotbenchError):
    """A module on the host failed."""


class Action(ActionBase):
    """Subclasses give `argument_spec` and `act`. A SlotbenchError fails the task with its message alone."""

    argument_spec: ClassVar[Json] = {}

    def act(self, options: Json) -> Json:
        raise NotImplementedError

    def on_event(self, event: Event) -> None:
        """Called with each event of a job."""
        if "say" in event:
            self.say(event["say"])

    def run(self, tmp: None = None, task_vars: Json | None = None) -> Json:
        super().run(tmp, task_vars)
        self.task_vars = task_vars or {}
        options = self.validate_argument_spec(self.argument_spec)[1]
        try:
            require_libraries("controller")
            return {"changed": False, **self.act(options)}
        except SlotbenchError as error:
            return {"failed": True, "msg": printable(str(error))}
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)

    @property
    def in_fleet(self) -> bool:
        """Whether the inventory has several of our hosts, whatever --limit says."""
        return len(self.task_vars["groups"].get(GROUP, ())) > 1

    @property
    def has_become_password(self) -> bool:
        """Whether -K or a variable gave one."""
        names = ("ansible_become_password", "ansible_become_pass", "ansible_sudo_pass")
        return bool(self._play_context.become_pass) or any(name in self.task_vars for name in names)

    def say(self, text: str) -> None:
        """Print at once, also into a pipe."""
        prefix = f"[{self.task_vars['inventory_hostname']}] " if len(self.task_vars["ansible_play_batch"]) > 1 else ""
        with _ctrl_c_deferred():
            Display().display("\n".join(prefix + line for line in printable(text).split("\n")))

    def settings[S: Settings](self, kind: type[S], options: Json) -> S:
        """The defaults, then the `settings` option, then the options that stand for a setting."""
        given = dict(options.get("settings") or {})
        given.update({name: options[option] for option, name in _SETTING_OF.items() if options.get(option)})
        if urls := options.get("urls") or ([options["url"]] if options.get("url") else []):
            if len(urls) > 2:
                raise InputError("urls takes the general instance and the coding instance, and no more.")
            given.update(ollama_general_url=urls[0], ollama_coding_url=urls[-1])
        settings = resolve(kind, given)
        if settings.benchmark_state_dir.startswith("~"):
            return settings
        start = Path.cwd() if self._connection.transport == "local" else Path("~")  # a relative one needs a fixed start
        return replace(settings, benchmark_state_dir=str(start / settings.benchmark_state_dir))

    def arguments(self, options: Json, settings: Settings, payload: object) -> HostArguments:
        """Of a module that works on the host's instances."""
        return {"api_key": options["api_key"] or None, "settings": encode(settings), "payload": pack(payload)}

    def call(self, module: str, arguments: Mapping[str, object]) -> Json:
        """Run one of the collection's modules on the host."""
        result = self._execute_module(f"slotbench.ollama.{module}", dict(arguments), task_vars=self.task_vars)
        if result.get("failed"):
            details = f"{result.get('msg', '')}\n{result.get('module_stderr', '')}".strip()
            if missing := re.search(r"No module named '(requests|numpy)'", details):
                details = f"The host's Python lacks {missing[1]}. Install python3-requests and python3-numpy there."
            raise ModuleFailed(details)
        return {key: value for key, value in result.items() if key != "invocation"}

    def follow_job(self, module: str, arguments: HostArguments) -> Json:
        """The result of a module's job, or of the module if it starts none. A lost worker is started again."""
        began, early_losses = time.monotonic(), 0
        started = self.call(module, arguments)
        while "job" in started:
            since = time.monotonic()
            ending = self._poll_to_end(started["job"])
            if "result" in ending:
                return ending["result"]
            if "error" in ending:
                raise ModuleFailed(ending["error"])
            early_losses = early_losses + 1 if time.monotonic() - since < _EARLY_SECONDS else 0
            if early_losses == _EARLY_LOSSES:
                raise ModuleFailed("The worker on the host keeps stopping. Is memory short, or the connection slow?")
            self.say("The worker on the host stopped; starting it again.")
            settings = dict(arguments["settings"])
            if budget := settings["benchmark_time_budget"]:
                settings["benchmark_time_budget"] = max(budget - (time.monotonic() - began), 1)
            started = self._call_patiently(module, {**arguments, "settings": settings})
        return started

    def _poll_to_end(self, job: str) -> Ending:
        seen = 0
        while True:
            news = json.loads(self._call_patiently(POLL_JOB, {"job": job, "seen": seen})["news"])
            _exit_if_orphaned()
            seen += len(news["events"])
            for event in news["events"]:
                self.on_event(event)
            if news.keys() & Ending.__annotations__:
                return news

    def _call_patiently(self, module: str, arguments: Mapping[str, object]) -> Json:
        """`call`, across a dropped connection or a module that was killed."""
        deadline = time.monotonic() + _RECONNECT_SECONDS
        with contextlib.suppress(AnsibleConnectionFailure, ModuleFailed):
            return self.call(module, arguments)
        self.say(f"Lost touch with the host; trying again for {_RECONNECT_SECONDS} s.")
        while time.monotonic() < deadline:
            with contextlib.suppress(AnsibleConnectionFailure):
                return self.call(module, arguments)
            time.sleep(1)
        return self.call(module, arguments)
