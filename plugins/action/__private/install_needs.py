"""Installs what host_needs found missing, and touches the host only when there is something."""

from __future__ import annotations

from ansible.errors import AnsibleError
from ansible.utils.display import Display

from ...module_utils._errors import SlotbenchError
from ...module_utils._requirements import SANDBOX
from ...module_utils._text import excerpt
from ...module_utils._types.codec import Json
from ...plugin_utils._action import Action


class ActionModule(Action):
    argument_spec = {
        "packages": {"type": "list", "elements": "str", "required": True},
        "command": {"type": "str", "required": True},
    }

    def act(self, options: Json) -> Json:
        packages = options["packages"]
        result = self._install(packages) if packages else {}
        if result.get("failed"):
            cause = excerpt(str(result.get("msg")))
            message = f"Could not install {', '.join(packages)} ({cause}). Run on the host: {options['command']}"
            if packages != [SANDBOX]:
                raise SlotbenchError(message)
            Display().warning(message)
        return {"changed": bool(result.get("changed"))}

    def _install(self, packages: list[str]) -> Json:
        task = self._task.copy()
        task.args = {"name": packages, "state": "present", "update_cache": True}
        action = self._shared_loader_obj.action_loader.get(
            "ansible.builtin.package",
            task=task,
            connection=self._connection,
            play_context=self._play_context,
            loader=self._loader,
            templar=self._templar,
            shared_loader_obj=self._shared_loader_obj,
        )
        try:
            return action.run(task_vars=self.task_vars)
        except AnsibleError as error:
            return {"failed": True, "msg": error.message}
