"""One model's summaries of a chat, in a context that holds the prompt and the whole reply."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from .._engine.examiner import THINKING_TOKENS, think_option
from .._servers.http import ServerError
from .._servers.reply import LENGTH, Reply, Request
from .._servers.sizes import request_timeout
from .lane import ColdLane, TooLong
from .window import CONTEXT_STEP, SMALLEST_CONTEXT, Prompt, Window

TEMPERATURE = 0.3


class Summarizer:
    def __init__(
        self, lane: ColdLane, model: Mapping[str, Any], messages: Sequence[str], settings: Mapping[str, Any]
    ) -> None:
        self.lane, self.model, self.messages, self.settings = lane, model, messages, settings
        self.think = think_option(model, settings["benchmark_think"])
        self.thinking_tokens = THINKING_TOKENS if self.think else 0
        self.largest_context: int = min(filter(None, (settings["summary_max_context"], model["trained_context"])))
        while self.largest_context > SMALLEST_CONTEXT and not lane.residency.fits(model, self.largest_context):
            self.largest_context -= CONTEXT_STEP
        self._window: Window | None = None

    def summarize(self, prompt: Prompt, seed: int) -> tuple[Reply, Window]:
        """The window is sized for the first prompt and then kept, so the longest has to come first."""
        while True:
            window = self._window = self._window or self._new_window(prompt)
            try:
                reply = self._ask(prompt, seed, window)
            except TooLong:
                window.shrink()
                continue
            except ServerError as error:  # behind a tunnel, only the server knows its memory
                if "memory" not in str(error) or window.num_ctx <= SMALLEST_CONTEXT:
                    raise
                self.largest_context, self._window = max(window.num_ctx // 2, SMALLEST_CONTEXT), None
                continue
            if reply.prompt_tokens > window.prompt_room:  # a long reply would push the chat's start out, silently
                window.shrink(reply.prompt_tokens)
            elif reply.reasoned and reply.end == LENGTH and not self.thinking_tokens:
                self.thinking_tokens, self._window = THINKING_TOKENS, None
            else:
                return reply, window

    def _new_window(self, prompt: Prompt) -> Window:
        self.lane.forget_refusal()
        reply_tokens = self.settings["benchmark_num_predict"] + self.thinking_tokens
        return Window(self.messages, prompt.size, reply_tokens, self.largest_context)

    def _ask(self, prompt: Prompt, seed: int, window: Window) -> Reply:
        options = {"temperature": TEMPERATURE, "seed": seed, "num_ctx": window.num_ctx}
        request = Request(
            self.model["name"],
            prompt.user_message(window.messages),
            {**options, "num_predict": window.reply_tokens},
            prompt.system,
            self.think,
        )
        # A tier's timeout is meant for a short prompt, and a CPU takes minutes to read a long one.
        timeout = request_timeout(self.model, self.settings) * max(window.num_ctx / SMALLEST_CONTEXT, 1)
        return self.lane.ask(self.model, request, timeout)
