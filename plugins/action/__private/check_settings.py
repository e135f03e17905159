"""Gathers the collection's variables from the play, and checks them."""

from __future__ import annotations

import os
from typing import Any

from ansible.errors import AnsibleError
from ansible.utils.display import Display

from ...module_utils._errors import InputError
from ...module_utils._types.codec import Json, encode
from ...module_utils._types.settings import Settings
from ...plugin_utils._action import GROUP, ROLE_OUTPUTS, Action
from ...plugin_utils._settings.folders import output_folder
from ...plugin_utils._settings.resolve import SETTINGS_OF_ROLE, misspellings, names_of, resolve


class ActionModule(Action):
    argument_spec = {
        "role": {"type": "str"},
        "writes_results": {"type": "bool", "default": False},
    }
    _requires_connection = False

    def act(self, options: Json) -> Json:
        for warning in misspellings(self.task_vars.keys() - ROLE_OUTPUTS):
            Display().warning(warning)
        if GROUP not in self.task_vars["groups"] and self.task_vars["inventory_hostname"] == "localhost":
            self._mind_other_hosts()
        kind = SETTINGS_OF_ROLE.get(options["role"], Settings)
        settings = resolve(kind, {name: self._value(name) for name in names_of(kind) if name in self.task_vars})
        folder = output_folder(settings.benchmark_results_dir, Settings.benchmark_results_dir)
        existing = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
        if options["writes_results"] and not (existing.is_dir() and os.access(existing, os.W_OK)):
            raise InputError(f"benchmark_results_dir cannot be used: {existing} is not a folder that you may write to.")
        return {
            "settings": encode(settings),
            "results_dir": str(folder / self.task_vars["inventory_hostname"] if self.in_fleet else folder),
        }

    def _mind_other_hosts(self) -> None:
        """Without our group the playbooks work on this machine, which may not be what was meant."""
        local = {"localhost", "127.0.0.1", "::1"}
        if "ansible_host" in self.task_vars and self._value("ansible_host") not in local:
            raise InputError(f"ansible_host takes effect only with an inventory that has the group {GROUP}.")
        if set(self.task_vars["groups"]["all"]) - local:
            Display().warning(f"The inventory has no group {GROUP}, so this play works on this machine.")

    def _value(self, name: str) -> Any:
        try:
            return self._templar.template(self.task_vars[name])
        except AnsibleError as error:
            raise InputError(f"Bad value for {name}: {error}") from error
