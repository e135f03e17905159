"""Prints how the slots stand, and fails unless all are warm."""

from __future__ import annotations

from ..module_utils._text import printable
from ..module_utils._types.codec import Json, decode, encode
from ..module_utils._types.serving import InstanceStatus
from ..module_utils._types.settings import Settings
from ..modules.ollama_status import ARGUMENT_SPEC
from ..plugin_utils._action import Action
from ..plugin_utils._slot_tables import status_faults, status_table


class ActionModule(Action):
    argument_spec = ARGUMENT_SPEC

    def act(self, options: Json) -> Json:
        arguments = {"api_key": options["api_key"] or None, "settings": encode(self.settings(Settings, options))}
        found = self.call("ollama_status", arguments)["instances"]
        instances = decode(list[InstanceStatus], found)
        self.say(status_table(instances))
        faults = status_faults(instances)
        return {"failed": True, "msg": printable(faults)} if faults else {"instances": found}
