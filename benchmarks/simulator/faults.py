"""Named ways for a server to misbehave, and when each one strikes."""

import threading
from collections.abc import Iterable
from typing import Annotated, Any, Literal

from flask import Response, abort, request
from pydantic import BeforeValidator, NonNegativeFloat, NonNegativeInt, PositiveInt
from pydantic.dataclasses import dataclass

from .client import FOREVER, ApiError, Client
from .schema import CHECKED

Kind = Literal[
    "error_line",
    "no_done",
    "loop",
    "missing_metrics",
    "stall",
    "trickle",
    "busy",
    "404",
    "500",
    "503",
    "429",
    "html",
    "load_fails",
    "bad_call",
    "null_response",
    "malformed",
]
Stage = Literal["generate", "tools", "load", "pull", "create", "show", "list", "ps"]

BAD_CALL = "llama-server returned invalid tool call arguments: unexpected end of JSON input"
CRASH = "model runner has unexpectedly stopped, this may be due to resource limitations or an internal error"
_COUNTING = threading.Lock()
_GATEWAY_PAGE = "<html><head><title>502 Bad Gateway</title></head><body><h1>502 Bad Gateway</h1></body></html>"
_OWN_STAGES: dict[str, Stage] = {"load_fails": "load", "bad_call": "tools"}
_NULL_RESPONSES = {
    "/api/generate": '{"response": null, "done": true}',
    "/api/chat": '{"message": {"role": "assistant", "content": null}, "done": true}',
    "/v1/chat/completions": '{"choices": [{"message": {"content": null}, "finish_reason": "stop"}]}',
}
_SHORTEST_DRIP = 0.005  # real seconds, so that an endless trickle is no flood at a small time scale


@dataclass(config=CHECKED)
class Fault:
    """A misbehaviour. Requests that fit `during`, `prompt` and `instance` are counted; the limits pick among them."""

    kind: Annotated[Kind, BeforeValidator(str)]
    during: Stage = "generate"
    prompt: str = ""  # only prompts that contain this
    instance: NonNegativeInt | None = None
    after: NonNegativeInt = 0  # spare this many requests,
    every: PositiveInt = 1  # then strike every Nth,
    first: PositiveInt | None = None  # at most this many times
    tokens: NonNegativeInt = 3  # sent before a stream goes wrong
    seconds: NonNegativeFloat | None = None  # of a stall, a wait, the gap in a trickle, or Retry-After
    seen: NonNegativeInt = 0  # requests counted so far
    body: str = '{"models": [null, {"name": 7, "size": "large", "expires_at": []}]}'  # of a malformed reply

    def strikes(self, stage: Stage, instance: int, prompt: str) -> bool:
        """Count a request, and say whether it is hit."""
        during = _OWN_STAGES.get(self.kind, self.during)
        if stage != during or self.instance not in (None, instance) or self.prompt not in prompt:
            return False
        with _COUNTING:
            self.seen += 1
            strike, between = divmod(self.seen - self.after, self.every)
        return not between and 0 < strike <= (self.first or strike)

    def refuse(self, model: str) -> None:
        """Raise the error, if this fault is one that comes instead of a reply."""
        if self.kind == "html":
            abort(Response(_GATEWAY_PAGE, 502, mimetype="text/html"))
        if self.kind in ("malformed", "null_response"):
            body = self.body if self.kind == "malformed" else _NULL_RESPONSES.get(request.path, "null")
            abort(Response(f"{body}\n", mimetype="application/json"))
        if self.kind == "429":
            raise ApiError(429, "too many requests", {"Retry-After": f"{self._seconds_or(1):.0f}"})
        messages = {
            "404": f"model '{model}' not found",
            "500": CRASH,
            "503": "server busy, please try again.  maximum pending requests exceeded",
        }
        if self.kind in messages:
            raise ApiError(int(self.kind), messages[self.kind])

    def hold(self, client: Client) -> float:
        """Keep the client waiting, if this fault does that, and return the simulated seconds."""
        if self.kind == "stall" and self.seconds is None:
            client.pause(FOREVER)
        seconds = self._seconds_or(30) if self.kind in ("stall", "busy") else 0
        client.spend(seconds)
        return seconds

    def drip(self, client: Client) -> None:
        """Wait for the next piece of a trickle."""
        client.spend(self._seconds_or(1))
        client.pause(_SHORTEST_DRIP)

    def _seconds_or(self, default: float) -> float:
        return default if self.seconds is None else self.seconds


def _spelled_out(fault: Any) -> Any:
    return {"kind": fault} if isinstance(fault, str | int) else fault


Faults = list[Annotated[Fault, BeforeValidator(_spelled_out)]]


def first_to_strike(faults: Iterable[Fault], stage: Stage, instance: int, prompt: str) -> Fault | None:
    """The fault that hits a request. Every fault counts the request, whichever wins."""
    struck = [fault for fault in faults if fault.strikes(stage, instance, prompt)]
    return struck[0] if struck else None
