"""The record of a summary run, built from the worker's events. This is where summary_omit_text takes effect."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from ...module_utils._grading.checks import strip_reasoning
from ...module_utils._summary.summarizer import TEMPERATURE
from ...module_utils._summary.window import MOST_CHARS_PER_TOKEN, NoRoom, newest
from ...module_utils._types.reply import Reply
from ...module_utils._types.settings import SummarySettings
from ...module_utils._types.summary import (
    Prompt,
    SummaryBegan,
    SummaryEnded,
    SummaryFigures,
    SummaryMade,
    SummaryRecord,
    SummaryResult,
)
from .._chats.message import Message
from .checks import flag_summary
from .facts import MATCH_SECONDS, Fact
from .figures import numbers_not_in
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
        self.record = SummaryRecord(
            started=datetime.now(UTC).isoformat(timespec="seconds"),
            simulated=False,
            warnings=[],
            failure="",
            omit_text=self._omit_text,
            messages=len(chat),
            repeats=settings.summary_runs,
            temperature=TEMPERATURE,
            prompts=list(prompts),
            facts=list(self._facts),
        )

    def begin(self, began: SummaryBegan) -> None:
        self.record = replace(self.record, **vars(began), runs=[])

    def add(self, made: SummaryMade) -> SummaryResult:
        result = SummaryResult(made.model, made.prompt, made.repeat, made.seed)
        if made.reply:
            result = self._judge(result, made.reply, made)
        else:
            result.error, result.error_detail = made.error, "" if self._omit_text else made.detail
        self.record.runs.append(result)
        return result

    def finish(self, ended: SummaryEnded) -> None:
        warnings = self.record.warnings + ended.warnings
        self.record = replace(
            self.record, finished=True, warnings=warnings, failure=ended.failure, threads=ended.threads
        )

    def _judge(self, result: SummaryResult, reply: Reply, made: SummaryMade) -> SummaryResult:
        summary, chat = strip_reasoning(reply.text), "\n".join(self.messages[-made.messages_sent :])
        invented, items = numbers_not_in(summary, chat), bullets(summary)
        figures = SummaryFigures(
            end=reply.end,
            first_text_s=round(reply.first_text_s or reply.wall_s, 3),
            total_s=round(reply.wall_s, 3),
            tokens=reply.tokens,
            tokens_per_sec=round(reply.tokens_per_sec, 1),
            prompt_tokens=reply.prompt_tokens,
            num_ctx=made.num_ctx,
            messages_dropped=self.record.messages - made.messages_sent,
            flags=flag_summary(summary, reply.end, chat),
            ran_on=made.ran_on,
        )
        return replace(
            result,
            facts={name: self._is_stated(name, items) for name in self._facts},
            numbers_not_in_chat=[re.sub(r"\d", "#", each) for each in invented] if self._omit_text else invented,
            figures=figures,
            text=None if self._omit_text else summary,
        )

    def _is_stated(self, name: str, items: list[str]) -> bool:
        try:
            return self._facts[name].is_in(items)
        except TimeoutError:
            warning = f'A pattern of the fact "{name}" is too slow (over {MATCH_SECONDS} s), so it counted as missed.'
            if warning not in self.record.warnings:
                self.record.warnings.append(warning)
            return False


def _discreetly_named(facts: Sequence[Fact], chat: Sequence[Message]) -> dict[str, Fact]:
    """A name that quotes the chat, as those of a skeleton do, gives way to the fact's number."""
    source = words("\n".join(f"{author} {text}" for author, text in chat)) if facts else ""
    return {f"Fact #{n}" if quotes(fact.name, source) else fact.name: fact for n, fact in enumerate(facts, 1)}
