"""Prints one table of how the play ended on each host."""

from __future__ import annotations

from ansible.utils.display import Display

from ...module_utils._types.codec import Json
from ...plugin_utils._action import ROLE_OUTPUTS, Action
from ...plugin_utils._reports.fleet import fleet_table

# Ansible keeps a failed or unreachable host's registered results, and has no other record of the cause.
_REGISTERED = ("__common_", "__benchmark_", "__report_", "__models_", *ROLE_OUTPUTS)


class ActionModule(Action):
    _requires_connection = False

    def act(self, options: Json) -> Json:
        hosts = self.task_vars["ansible_play_hosts_all"]
        if len(hosts) > 1:
            Display().display(fleet_table({host: self._results(host) for host in hosts}))
        return {}

    def _results(self, host: str) -> list[Json]:
        variables = self.task_vars["hostvars"][host]
        values = (variables[name] for name in variables if name.startswith(_REGISTERED))
        return [value for value in values if isinstance(value, dict)]
