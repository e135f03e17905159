"""The record of a summary run, built from the worker's events. This is where summary_omit_text takes effect."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from ...module_utils._grading.checks import strip_reasoning
from ...module_utils._summary.summarizer import TEMPERATURE
from ...module_utils._summary.window import MOST_CHARS_PER_TOKEN, NoRoom, newest
from ...module_utils._types.codec import encode
from ...module_utils._types.reply import Reply
from ...module_utils._types.settings import SummarySettings
from ...module_utils._types.summary import Prompt, SummaryBegan, SummaryEnded, SummaryMade
from .._chats.message import Message
from .checks import check_summary
from .facts import MATCH_SECONDS, Fact
from .prose import bullets, quotes, words


def within_reach(chat: Sequence[Message], settings: SummarySettings) -> Sequence[str]:
    """The newest messages, as a model reads them, as far as the largest context could hold them."""
    tokens = settings.summary_max_context
    if messages := newest([message.for_model() for message in chat[-tokens:]], tokens * MOST_CHARS_PER_TOKEN):
        return messages
    raise NoRoom(f"The chat's newest message alone is too long for summary_max_context ({tokens} tokens).")


class Recorder:
    def __init__(
        self, chat: Sequence[Message], prompts: Sequence[Prompt], facts: Sequence[Fact], settings: SummarySettings
    ) -> None:
        self.messages = within_reach(chat, settings)
        self._omit_text = settings.summary_omit_text
        self._facts = _discreetly_named(facts, chat) if self._omit_text else {fact.name: fact for fact in facts}
        self.record: dict[str, Any] = {
            "format_version": 1,
            "kind": "summary",
            "started": datetime.now(UTC).isoformat(timespec="seconds"),
            "finished": False,
            "omit_text": self._omit_text,
            "messages": len(chat),
            "repeats": settings.summary_runs,
            "temperature": TEMPERATURE,
            "threads": None,
            "prompts": encode(prompts),
            "facts": list(self._facts),
            "warnings": [],
            "failure": "",
        }

    def begin(self, began: SummaryBegan) -> None:
        self.record.update(encode(began), runs=[])

    def add(self, made: SummaryMade) -> dict[str, Any]:
        """The new entry of `runs`."""
        if made.reply:
            outcome = {"num_ctx": made.num_ctx, **self._judge(made.reply, made.messages_sent)}
        else:
            detail = "" if self._omit_text else made.detail
            outcome = {"error": made.error, "error_detail": detail, "facts": {}, "numbers_not_in_chat": []}
        run = {"model": made.model, "prompt": made.prompt, "repeat": made.repeat, "seed": made.seed, **outcome}
        self.record["runs"].append(run)
        return run

    def finish(self, ended: SummaryEnded) -> None:
        self.record["warnings"] += ended.warnings
        self.record.update(finished=True, failure=ended.failure, threads=ended.threads)

    def _judge(self, reply: Reply, sent: int) -> dict[str, Any]:
        summary = strip_reasoning(reply.text)
        checks = check_summary(summary, reply.end, "\n".join(self.messages[-sent:]))
        if self._omit_text:
            checks["numbers_not_in_chat"] = [re.sub(r"\d", "#", number) for number in checks["numbers_not_in_chat"]]
        items = bullets(summary)
        return {
            "error": "",
            "facts": {name: self._is_stated(name, items) for name in self._facts},
            **checks,
            "end": reply.end,
            "first_text_s": round(reply.first_text_s or reply.wall_s, 3),
            "total_s": round(reply.wall_s, 3),
            "tokens": reply.tokens,
            "tokens_per_sec": round(reply.tokens_per_sec, 1),
            "prompt_tokens": reply.prompt_tokens,
            "messages_dropped": self.record["messages"] - sent,
            **({} if self._omit_text else {"text": summary}),
        }

    def _is_stated(self, name: str, items: list[str]) -> bool:
        try:
            return self._facts[name].is_in(items)
        except TimeoutError:
            warning = f'A pattern of the fact "{name}" is too slow (over {MATCH_SECONDS} s), so it counted as missed.'
            if warning not in self.record["warnings"]:
                self.record["warnings"].append(warning)
            return False


def _discreetly_named(facts: Sequence[Fact], chat: Sequence[Message]) -> dict[str, Fact]:
    """A name that quotes the chat, as those of a skeleton do, gives way to the fact's number."""
    source = words("\n".join(f"{author} {text}" for author, text in chat)) if facts else ""
    return {f"Fact #{n}" if quotes(fact.name, source) else fact.name: fact for n, fact in enumerate(facts, 1)}
