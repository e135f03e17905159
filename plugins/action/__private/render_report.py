"""Renders saved records again, on the controller."""

from __future__ import annotations

from pathlib import Path

from ansible.utils.display import Display

from ...module_utils._errors import SlotbenchError
from ...module_utils._types.codec import Json
from ...plugin_utils._action import Action
from ...plugin_utils._reports.again import choose_records
from ...plugin_utils._reports.publish import publish
from ...plugin_utils._reports.records import read_record


class ActionModule(Action):
    argument_spec = {
        "results_dirs": {"type": "list", "elements": "path", "required": True},
        "file": {"type": "str"},
    }
    _requires_connection = False

    def act(self, options: Json) -> Json:
        paths = choose_records([Path(folder).absolute() for folder in options["results_dirs"]], options["file"])
        faults = []
        for path in paths:
            heading = f"\n[{path.parent.name}]\n" if len(paths) > 1 else ""
            try:
                Display().display(heading + publish(read_record(path), path, write=not self._task.check_mode))
            except SlotbenchError as error:  # one host's damaged record does not hold up the others'
                faults.append(str(error))
        if faults:
            raise SlotbenchError(" ".join(faults))
        return {"changed": True, "records": [str(path) for path in paths]}
