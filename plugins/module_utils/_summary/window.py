"""How much of a chat one model is given, and in how large a context.

Only the server can count tokens, and their number varies tenfold with the language. So the first try offers all
that could fit, and each refusal, which costs no inference, makes the next offer smaller.
"""

from __future__ import annotations

from collections.abc import Sequence

from .._errors import SlotbenchError

MOST_CHARS_PER_TOKEN = 5
SMALLEST_CONTEXT = 2048
CONTEXT_STEP = 1024
_TEMPLATE_TOKENS = 256
_AFTER_REFUSAL = 0.88
_MARGIN = 0.97


class NoRoom(SlotbenchError):
    """Not even the newest message fits."""


def newest(messages: Sequence[str], chars: float) -> Sequence[str]:
    """The newest messages that have at most `chars` characters together."""
    start = len(messages)
    while start and (chars := chars - len(messages[start - 1]) - 1) >= 0:
        start -= 1
    return messages[start:]


class Window:
    """The newest `messages` that fit `num_ctx` along with a prompt of `prompt_size` bytes and the reply."""

    def __init__(self, messages: Sequence[str], prompt_size: int, reply_tokens: int, largest_context: int) -> None:
        # No token is shorter than a byte.
        most = sum(len(text.encode()) + 1 for text in messages) + prompt_size + _TEMPLATE_TOKENS + reply_tokens
        self.num_ctx = min(max(-(-most // CONTEXT_STEP) * CONTEXT_STEP, SMALLEST_CONTEXT), largest_context)
        self.reply_tokens = min(reply_tokens, self.num_ctx * 3 // 4)
        self.messages = messages
        self._keep(self.prompt_room * MOST_CHARS_PER_TOKEN)

    @property
    def prompt_room(self) -> int:
        return self.num_ctx - self.reply_tokens

    def shrink(self, prompt_tokens: int | None = None) -> None:
        """Drop old messages after a refusal, or after a prompt of `prompt_tokens` left the reply too little room."""
        share = _MARGIN * self.prompt_room / prompt_tokens if prompt_tokens else _AFTER_REFUSAL
        self._keep(share * sum(len(text) + 1 for text in self.messages))

    def _keep(self, chars: float) -> None:
        if not (kept := newest(self.messages, chars)):
            raise NoRoom(f"the prompt, the newest message and the reply do not fit a context of {self.num_ctx} tokens")
        self.messages = kept
