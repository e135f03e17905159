"""Tells host_needs whether the play could use become."""

from __future__ import annotations

from ...module_utils._types.codec import Json
from ...modules.__private.host_needs import ARGUMENT_SPEC
from ...plugin_utils._action import Action


class ActionModule(Action):
    argument_spec = ARGUMENT_SPEC

    def act(self, options: Json) -> Json:
        return self.call("__private.host_needs", {**options, "has_become_password": self.has_become_password})
