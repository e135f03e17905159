"""Reads the suites on the controller, follows ollama_evaluate's worker, and writes its record and reports."""

from __future__ import annotations

import itertools
import time
from dataclasses import replace
from pathlib import Path

from ..module_utils._errors import SlotbenchError
from ..module_utils._types import stored
from ..module_utils._types.codec import Json
from ..module_utils._types.evaluation import EvaluationRecord, EvaluationRun
from ..module_utils._types.payloads import EvaluationPayload, unpack
from ..module_utils._types.records import Evidence
from ..module_utils._types.settings import EvaluateSettings
from ..modules.ollama_evaluate import ARGUMENT_SPEC
from ..plugin_utils._action import Action, plain
from ..plugin_utils._reports.evaluation.leaderboard import terminal
from ..plugin_utils._reports.publish import publish
from ..plugin_utils._reports.records import rescue, save_record
from ..plugin_utils._settings.endpoints import checked_endpoints, checked_judge
from ..plugin_utils._suites.loader import load_suites

DEFAULT_SUITE = "codebench"


class ActionModule(Action):
    # These two may come as text, and are checked here so that no message quotes a key.
    argument_spec = {**ARGUMENT_SPEC, "endpoints": {"type": "raw"}, "judge": {"type": "raw"}}

    def act(self, options: Json) -> Json:
        settings = self.settings(EvaluateSettings, options)
        settings = replace(settings, benchmark_models=options["models"] or settings.benchmark_models)
        suites = itertools.groupby(
            load_suites(settings.benchmark_suites or [DEFAULT_SUITE], Path.cwd()), lambda task: task.suite
        )
        tasks = [task for __, suite in suites for task in itertools.islice(suite, settings.evaluate_limit)]
        endpoints, judge = checked_endpoints(plain(options["endpoints"])), checked_judge(plain(options["judge"]))
        payload = EvaluationPayload(time.time(), tasks, endpoints, judge)
        record = self.follow_job("ollama_evaluate", self.arguments(options, settings, payload))
        if "plan" in record:
            self.say("\n".join(f"Would evaluate {line}" for line in record["plan"]))
            return record
        done = EvaluationPayload(payload.started, [], disposable=record.pop("disposable"))
        if options["results_dir"]:
            result = self._write(record, Path(options["results_dir"]).absolute())
        else:
            result = {"changed": record["time"]["replies_new"] > 0, "record": record}
        if done.disposable:  # only now, since the record may be all that is left of replies that were paid for
            self.call("ollama_evaluate", self.arguments(options, settings, done))
        return result

    def _write(self, record: Json, folder: Path) -> Json:
        evidence = unpack(Evidence, record.pop("evidence"))
        whole = EvaluationRecord(stored.load(EvaluationRun, record, "The evaluation"), evidence=evidence)
        try:
            path = save_record(folder, whole)
        except SlotbenchError as error:
            self.say(terminal(whole.run))
            raise rescue(whole, error, whole.run.settings.state_dir) from error
        self.say(publish(whole, path))
        if record["failure"]:
            raise SlotbenchError(record["failure"])
        return {"changed": True, "record": record, "path": str(path)}
