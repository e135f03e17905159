"""Reads the suites on the controller, follows ollama_evaluate's worker, and writes its record and reports."""

from __future__ import annotations

import itertools
import json
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..module_utils._errors import SlotbenchError
from ..modules.ollama_evaluate import ARGUMENT_SPEC
from ..plugin_utils._action import Action, plain
from ..plugin_utils._reports.publish import publish
from ..plugin_utils._reports.records import save_record
from ..plugin_utils._settings.evaluate import checked_endpoints, checked_judge
from ..plugin_utils._suites.loader import load_suites

DEFAULT_SUITE = "codebench"


class ActionModule(Action):
    # These two may come as text, and are checked here so that no message quotes a key.
    argument_spec = {**ARGUMENT_SPEC, "endpoints": {"type": "raw"}, "judge": {"type": "raw"}}
    extra_roles = ("evaluate",)

    def act(self, options: dict[str, Any]) -> dict[str, Any]:
        settings = self.settings(options)
        settings["benchmark_models"] = options["models"] or settings["benchmark_models"]
        suites = itertools.groupby(
            load_suites(settings["benchmark_suites"] or [DEFAULT_SUITE], Path.cwd()), lambda task: task.suite
        )
        tasks = [asdict(task) for _, suite in suites for task in itertools.islice(suite, settings["evaluate_limit"])]
        arguments = {
            **self.instance_arguments(options, settings),
            "endpoints": checked_endpoints(plain(options["endpoints"])),
            "judge": checked_judge(plain(options["judge"])),
            "brief": json.dumps({"started": time.time(), "tasks": tasks}),
        }
        result = self.follow_job("ollama_evaluate", arguments)
        if "plan" in result:
            self.say("\n".join(f"Would evaluate {line}" for line in result["plan"]))
            return result
        if options["results_dir"]:
            return self._conclude(result, Path(options["results_dir"]).absolute())
        return {"changed": result["time"]["replies_new"] > 0, "record": result}

    def _conclude(self, record: dict[str, Any], folder: Path) -> dict[str, Any]:
        evidence = json.loads(record.pop("evidence"))
        whole = {**record, **evidence}
        path = save_record(folder, whole)
        self.say(publish(whole, path))
        if record["failure"]:
            raise SlotbenchError(record["failure"])
        return {"changed": True, "record": record, "path": str(path)}
