"""One model's summaries of a chat, in a context that holds the prompt and the whole reply."""

from __future__ import annotations

from collections.abc import Sequence

from .._engine.model_run import ModelRun
from .._engine.thinking import lacked_room, may_reason, think_option, thinking_tokens
from .._engine.time_limits import thinking_seconds
from .._servers.http import ServerError
from .._servers.refusals import TooLong
from .._servers.retry import lacks_memory
from .._servers.sizes import request_timeout
from .._types.reply import Options, Reply, Request
from .._types.settings import SummarySettings
from .._types.summary import Prompt
from .uncached import UncachedWorker
from .window import CONTEXT_STEP, SMALLEST_CONTEXT, Window

TEMPERATURE = 0.3


class Summarizer:
    def __init__(
        self, worker: UncachedWorker, run: ModelRun, messages: Sequence[str], settings: SummarySettings
    ) -> None:
        self.worker, self.run, self.model, self.messages, self.settings = worker, run, run.model, messages, settings
        self.failures = 0  # in a row
        self.problem = (lack := worker.lacks_memory_for(run.model)) and f"it {lack}"  # why it is asked no more
        self.largest_context: int = min(filter(None, (settings.summary_max_context, run.model.trained_context)))
        while self.largest_context > SMALLEST_CONTEXT and worker.lacks_memory_for(run.model, self.largest_context):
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
                if not lacks_memory(error) or window.num_ctx <= SMALLEST_CONTEXT:
                    raise
                self.largest_context, self._window = max(window.num_ctx // 2, SMALLEST_CONTEXT), None
                continue
            if (reply.prompt_tokens or 0) > window.prompt_room:  # a long reply would silently push out the start
                window.shrink(reply.prompt_tokens)
            elif lacked_room(reply, thinking_tokens(self.run, self.settings)):
                self.run.reasons_anyway, self._window = True, None
            else:
                return reply, window

    def _new_window(self, prompt: Prompt) -> Window:
        self.worker.forget_refusal()
        reply_tokens = self.settings.benchmark_num_predict + thinking_tokens(self.run, self.settings)
        return Window(self.messages, prompt.size, reply_tokens, self.largest_context)

    def _ask(self, prompt: Prompt, seed: int, window: Window) -> Reply:
        options: Options = {"temperature": TEMPERATURE, "seed": seed, "num_ctx": window.num_ctx}
        request = Request(
            self.model.name,
            prompt.user_message(window.messages),
            {**options, "num_predict": window.reply_tokens},
            prompt.system,
            think_option(self.model, self.settings),
            may_reason=may_reason(self.model),
        )
        # A tier's timeout is meant for a short prompt, and a CPU takes minutes to read a long one.
        timeout = request_timeout(self.model, self.settings) * max(window.num_ctx / SMALLEST_CONTEXT, 1)
        return self.worker.ask(self.model, request, timeout + thinking_seconds(request, self.settings))
