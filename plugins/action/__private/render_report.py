"""Renders saved records again and adopts their selections, on the controller."""

from __future__ import annotations

from pathlib import Path

from ansible.utils.display import Display

from ...module_utils._errors import SlotbenchError
from ...module_utils._text import printable
from ...module_utils._types.codec import Json
from ...plugin_utils._action import Action
from ...plugin_utils._reports.again import choose_records
from ...plugin_utils._reports.benchmark.conclusion import adopt_later
from ...plugin_utils._reports.publish import publish
from ...plugin_utils._reports.records import KINDS, read_record


class ActionModule(Action):
    argument_spec = {
        "results_dirs": {"type": "list", "elements": "path", "required": True},
        "file": {"type": "str"},
        "adopt": {"type": "bool", "default": False},
    }
    _requires_connection = False

    def act(self, options: Json) -> Json:
        folders = [Path(folder).absolute() for folder in options["results_dirs"]]
        paths = choose_records(folders, options["file"], ["benchmark"] if options["adopt"] else KINDS)
        faults = []
        for path in paths:
            heading = f"\n[{path.parent.name}]\n" if len(paths) > 1 else ""
            try:
                Display().display(printable(heading + self._render(path, options["adopt"])))
            except SlotbenchError as error:  # one host's damaged record does not hold up the others'
                faults.append(str(error))
        if faults:
            raise SlotbenchError(" ".join(faults))
        return {"changed": True, "records": [str(path) for path in paths]}

    def _render(self, path: Path, adopt: bool) -> str:
        record, write = read_record(path), not self._task.check_mode
        if not adopt:
            return publish(record, path, write)
        done = adopt_later(record, path, write)
        for fault in done.faults:
            Display().warning(printable(fault))
        return done.terminal
