"""The speed of a server that gives no timings, from when the pieces of a reply arrived.

A piece may hold many tokens, a proxy may send many pieces at once, and a server may count reasoning that it never
sends. So a speed is given only where the token count and the arrivals vouch for it.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

_AT_ONCE_S = 0.001
_SHORTEST_SPAN_S = 0.1
_UNSENT_TOKENS = 4  # the end of the text, and the markers around reasoning
_MERGED_SHARE = 0.05  # of tokens, such as the bytes of one character
_LEAST_BYTES_PER_TOKEN = 2
_AGREEMENT = 1.12


class Piece(NamedTuple):
    at_s: float  # since the request was made
    size: int  # in bytes
    is_text: bool  # rather than reasoning


def clocked_speed(pieces: Sequence[Piece], tokens: int, reasoning_tokens: int | None) -> float | None:
    """Tokens a second. `tokens` includes `reasoning_tokens`, which is None unless the server counts them apart."""
    if reasoning_tokens and not _are_tokens(pieces, tokens):
        pieces, tokens = [piece for piece in pieces if piece.is_text], tokens - reasoning_tokens
    # What came with the first piece was made before the clock starts.
    first = next((n for n in range(1, len(pieces)) if pieces[n].at_s - pieces[n - 1].at_s > _AT_ONCE_S), 0)
    if not first or tokens < 2 or (span_s := pieces[-1].at_s - pieces[0].at_s) < _SHORTEST_SPAN_S:
        return None
    if _are_tokens(pieces, tokens):
        return min(tokens, len(pieces)) * (1 - first / len(pieces)) / span_s
    size = sum(piece.size for piece in pieces)
    speed = tokens * sum(piece.size for piece in pieces[first:]) / size / span_s
    all_were_sent = reasoning_tokens is not None and size >= _LEAST_BYTES_PER_TOKEN * tokens
    at_least = tokens / pieces[-1].at_s  # every token, sent or not, was made within this time
    return speed if all_were_sent or speed <= _AGREEMENT * at_least else None


def _are_tokens(pieces: Sequence[Piece], tokens: int) -> bool:
    return len(pieces) >= (1 - _MERGED_SHARE) * tokens - _UNSENT_TOKENS and len(pieces) > tokens / 2
