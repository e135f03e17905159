"""Reads the chat on the controller, follows ollama_summarize's worker, and judges and reports each summary."""

from __future__ import annotations

import contextlib
import time
from pathlib import Path
from typing import Any

from ansible import constants

from ..module_utils._engine.job import poll_job
from ..module_utils._errors import InputError, SlotbenchError
from ..module_utils._files import PRIVATE, write_atomically
from ..module_utils._types.codec import Json, decode
from ..module_utils._types.jobs import Event
from ..module_utils._types.settings import SummarySettings
from ..module_utils._types.summary import SummaryBegan, SummaryEnded, SummaryMade, SummaryPayload
from ..modules.ollama_summarize import ARGUMENT_SPEC, start
from ..plugin_utils._action import POLL_JOB, Action, plain
from ..plugin_utils._chats.reader import read_chat
from ..plugin_utils._reports.publish import path_line, publish
from ..plugin_utils._reports.records import rescue, save_record
from ..plugin_utils._reports.summary.report import progress_line, terminal
from ..plugin_utils._summary.facts import load_facts
from ..plugin_utils._summary.folder import results_folder
from ..plugin_utils._summary.prompts import current_prompt, load_prompts
from ..plugin_utils._summary.record import Recorder


class ActionModule(Action):
    argument_spec = ARGUMENT_SPEC

    def act(self, options: Json) -> Json:
        self.given = settings = self.settings(SummarySettings, options)
        if not settings.benchmark_models:
            raise InputError("benchmark_models is required: name the models with it, or with TLDR_BENCH_MODELS.")
        if not settings.summary_url:
            self._keep_traffic_private()
        elif self.task_vars["inventory_hostname"] != self.task_vars["ansible_play_batch"][0]:
            return {}  # one tunnel is one run, however many hosts the play has
        prompts = load_prompts(settings)
        facts = load_facts(Path(settings.summary_facts).expanduser()) if settings.summary_facts else []
        self.recorder = Recorder(read_chat(Path(settings.summary_chat).expanduser()), prompts, facts, settings)
        payload = SummaryPayload(time.time(), list(self.recorder.messages), prompts)
        result = self.follow_job("ollama_summarize", self.arguments(options, settings, payload))
        if self._task.check_mode:
            self.say("\n".join(result["plan"]))
            return {}
        self.recorder.finish(decode(SummaryEnded, result))
        record = self.recorder.record
        try:
            path = save_record(self.folder, record, PRIVATE)
        except SlotbenchError as error:
            self.say(terminal(record))
            raise rescue(record, error, settings.state_dir) from error
        self.say(publish(record, path))
        if record.failure or all(run.error for run in record.runs):
            raise SlotbenchError(record.failure or "No summary was finished. The dashboard gives the reasons.")
        return {"changed": True, "record": str(path), "dashboard": str(path.with_suffix(".html"))}

    def call(self, module: str, arguments: Any) -> Json:
        """With a tunnel the worker runs here, whatever the inventory says of connections."""
        if not self.given.summary_url:
            return super().call(module, arguments)
        if module == POLL_JOB:
            return {"news": poll_job(arguments["job"], arguments["seen"])}
        return dict(start(plain(arguments), self._task.check_mode))

    def on_event(self, event: Event) -> None:
        super().on_event(event)
        if "began" in event:
            self.recorder.begin(decode(SummaryBegan, event["began"]))
            self.folder = results_folder(self.given, create=True)
            if self.in_fleet and not self.given.summary_url:
                self.folder /= self.task_vars["inventory_hostname"]
            write_atomically(self.folder / "current-prompt.txt", current_prompt(self.given), PRIVATE)
            self.say(path_line("Follow at", self._save().with_suffix(".html")))
        elif "made" in event:
            self.say(progress_line(self.recorder.add(decode(SummaryMade, event["made"]))))
            with contextlib.suppress(SlotbenchError):  # the run goes on, and saves again at its end
                self._save()

    def _save(self) -> Path:
        path = save_record(self.folder, self.recorder.record, PRIVATE)
        publish(self.recorder.record, path)
        return path

    def _keep_traffic_private(self) -> None:
        """Without pipelining a module's arguments go through temporary files, and -vvv shows what SSH returns."""
        self._connection.set_option("pipelining", True)
        self._connection._play_context.no_log = True
        if constants.DEFAULT_DEBUG or not self._connection.is_pipelining_enabled():
            raise InputError(
                "The chat would end up in a log or a temporary file. Run without ANSIBLE_DEBUG, "
                "ANSIBLE_KEEP_REMOTE_FILES, `ssh -t` and `su`, or open a tunnel and set summary_url."
            )
