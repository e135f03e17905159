"""The prompts that a runner need not read again."""

from rapidfuzz.distance import Prefix


class PromptCache:
    """The last prompt and, from Ollama 0.30, older ones in RAM that /api/ps does not count."""

    def __init__(self) -> None:
        self._last = ("", 0)
        self._older: dict[str, int] = {}  # the bytes of each, oldest first
        self.hidden_bytes = 0

    def read(self, text: str, size: int, room: int) -> int:
        """Take in a prompt of `size` bytes with `room` for older ones, and count the characters that were known."""
        last, last_size = self._last
        known = max(Prefix.similarity(text, other) for other in (last, *self._older))
        self._last = (text, size)
        if room and last:
            self._older[last] = last_size
        self._older.pop(text, None)
        total = sum(self._older.values())
        while total > room:
            total -= self._older.pop(next(iter(self._older)))
        self.hidden_bytes = total
        return known
