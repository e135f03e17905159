"""Gathers the collection's variables from the play, and checks them."""

from __future__ import annotations

from typing import Any

from ansible.errors import AnsibleError
from ansible.utils.display import Display

from ..module_utils._errors import InputError
from ..plugin_utils._action import Action
from ..plugin_utils._settings.folders import output_folder
from ..plugin_utils._settings.resolve import defaults, misspellings, resolve, variables


class ActionModule(Action):
    argument_spec = {"roles": {"type": "list", "elements": "str", "default": []}}
    _requires_connection = False

    def act(self, options: dict[str, Any]) -> dict[str, Any]:
        for warning in misspellings(self.task_vars):
            Display().warning(warning)
        given = {name: self._value(name) for name in variables(options["roles"]) if name in self.task_vars}
        settings = resolve(given, options["roles"])
        folder = output_folder(settings["benchmark_results_dir"], defaults("benchmark")["benchmark_results_dir"])
        return {
            "settings": settings,
            "results_dir": str(folder / self.task_vars["inventory_hostname"] if self.in_fleet else folder),
        }

    def _value(self, name: str) -> Any:
        try:
            return self._templar.template(self.task_vars[name])
        except AnsibleError as error:
            raise InputError(f"Bad value for {name}: {error}") from error
