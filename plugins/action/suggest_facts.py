"""Proposes facts from a chat, on the controller."""

from __future__ import annotations

import json
from pathlib import Path

from ansible.utils.display import Display

from ..module_utils._files import PRIVATE, write_atomically
from ..module_utils._module import SETTINGS_OPTION
from ..module_utils._text import printable
from ..module_utils._types.codec import Json
from ..module_utils._types.settings import SummarySettings
from ..plugin_utils._action import Action
from ..plugin_utils._chats.reader import read_chat
from ..plugin_utils._summary.folder import results_folder
from ..plugin_utils._summary.record import within_reach
from ..plugin_utils._summary.skeleton import suggest_facts


class ActionModule(Action):
    argument_spec = SETTINGS_OPTION
    _requires_connection = False

    def act(self, options: Json) -> Json:
        settings = self.settings(SummarySettings, options)
        chat = read_chat(Path(settings.summary_chat).expanduser())
        recent = chat[-len(within_reach(chat, settings)) :]
        facts = suggest_facts([message.text for message in recent], settings.summary_candidates)
        skeleton = "[\n" + ",\n".join(f"  {json.dumps(fact, ensure_ascii=False)}" for fact in facts) + "\n]\n"
        Display().display(printable(skeleton), screen_only=True)  # and not into Ansible's log
        self.say(f"{len(facts)} candidate(s) from the newest {len(recent)} of {len(chat)} messages.")
        if settings.summary_omit_text or self._task.check_mode:
            self.say("No file was written: " + ("check mode." if self._task.check_mode else "summary_omit_text is on."))
            return {"candidates": len(facts)}
        path = results_folder(settings, create=True) / "facts-skeleton.json"
        write_atomically(path, skeleton, PRIVATE)
        self.say(f"Copy {path}, delete the weak candidates, merge those on one topic, and rename them.")
        return {"changed": True, "candidates": len(facts), "skeleton": str(path)}
