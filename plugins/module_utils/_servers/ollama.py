"""Ollama's own API. Every call that is safe to repeat follows the retry policy."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator
from contextlib import closing
from typing import Any, TypeVar

from .._errors import SlotbenchError
from .._text import excerpt
from .._types.codec import Json, ShapeError, decode
from .._types.reply import BAD_CALL, LENGTH, SETTLED, STOP, Options, Reply, Request
from .chat import conversation, part
from .http import Connection, ServerError, TimedOut, Unreachable
from .messages import Installed, Loaded, Shown
from .names import normalize
from .refusals import is_bad_call, raise_if_refusal
from .retry import Retry
from .server import IsSettled
from .transcript import NO_REPLY, Transcript, count, figure

OLDEST_VERSION = (0, 12, 6)  # the first to refuse an oversize prompt on request, rather than cut it

_UNLOAD_TIMEOUT = 30
_PULL_TIMEOUT = 24 * 3600

T = TypeVar("T")


class OllamaClient:
    api = "ollama"

    def __init__(self, url: str, api_key: str | None = None) -> None:
        self.connection = Connection(url, api_key)
        self.url = self.connection.url
        self.retry = Retry(self.url, self.ping)
        self.version = ""  # known after a ping
        self.simulated = False
        self.seen_loaded: set[str] = set()  # at the last look

    def ping(self) -> None:
        about = self.connection.call("/api/version", timeout=5)
        self.version, self.simulated = str(about.get("version") or ""), bool(about.get("simulated"))

    def greet(self) -> None:
        """Make sure that this is an Ollama that we can use. Any failure says what to do about it."""
        try:
            self.retry.run(self.ping, may_restart=False)
        except (Unreachable, TimedOut) as error:
            raise Unreachable(
                f"No Ollama answers at {self.url} ({error}). Start it there (ollama serve), or set "
                "ollama_general_url and ollama_coding_url to where it listens. `make demo` needs no server."
            ) from error
        except ServerError as error:
            cure = "Check ollama_api_key." if error.status in (401, 403) else "Check the URL."
            # pylint: disable-next=bad-exception-cause
            raise SlotbenchError(f"{self.url} does not answer as Ollama does ({error}). {cure}") from error
        numbers = tuple(int(part) for part in re.findall(r"\d+", self.version)[:3])
        if numbers < OLDEST_VERSION and numbers != (0, 0, 0):  # a build from source calls itself 0.0.0
            oldest = ".".join(map(str, OLDEST_VERSION))
            raise SlotbenchError(
                f"Ollama {excerpt(self.version)} at {self.url} is too old. Upgrade to {oldest} or later."
            )

    def installed(self) -> dict[str, Installed]:
        """By normalized name."""
        return {normalize(entry.name): entry for entry in self._read(list[Installed], "/api/tags", key="models")}

    def resident(self) -> list[Loaded]:
        runners = self._read(list[Loaded], "/api/ps", key="models")
        self.seen_loaded = {runner.key for runner in runners}
        return runners

    def show(self, name: str) -> Shown:
        shown = self._read(Shown, "/api/show", {"model": name})
        if shown.architecture.lacks_layers:  # only then, since the whole vocabulary comes with them
            return self._read(Shown, "/api/show", {"model": name, "verbose": True})
        return shown

    def load(self, name: str, options: Options, timeout: float, keep_alive: float | None = None) -> None:
        """Load a model without generating. With no `keep_alive`, a resident model keeps the one it has."""
        expiry = {} if keep_alive is None else {"keep_alive": keep_alive}
        body = {"model": name, "options": options, "stream": False, **expiry}

        def attempt() -> None:
            if not self.connection.call("/api/generate", body, timeout, work=Request(name, "", options)).get("done"):
                raise ServerError("the answer ended before the model was loaded")

        try:
            self.retry.run(attempt)
        except ServerError as error:
            if "does not support generate" not in str(error):
                raise
            self._call("/api/embed", {**body, "input": []}, timeout)  # the way to load an embedding model

    def unload(self, name: str) -> None:
        """Unload the runner that /api/ps lists as `name`, and wait until it is gone."""
        self._call("/api/generate", {"model": name, "keep_alive": 0, "stream": False})
        deadline = time.monotonic() + _UNLOAD_TIMEOUT
        # A runner whose name has since gone to other weights is out of reach, and has to expire.
        now = self.installed().get(normalize(name))
        while now and any((runner.key, runner.digest) == (normalize(name), now.digest) for runner in self.resident()):
            if time.monotonic() > deadline:
                raise TimedOut(f"{name} was still in use {_UNLOAD_TIMEOUT} s after it was asked to unload")
            self.retry.pause(0.05)

    def pull(self, name: str) -> Iterator[Json]:
        """Try once to pull a model, yielding Ollama's progress messages."""
        message = {}
        for line in self.connection.lines("/api/pull", {"model": name}, _PULL_TIMEOUT):
            message = self.connection.parse(line)
            yield message
        if message.get("status") != "success":
            raise ServerError("the stream ended before the pull was done")

    def create(self, name: str, base: str, parameters: dict[str, int], system: str = "") -> None:
        """Make or replace an alias. Ollama pulls a `base` that is not installed under exactly this spelling."""
        body = {"model": name, "from": base, "parameters": parameters, "stream": False}
        self._call("/api/create", {**body, "system": system} if system else body, timeout=300)

    def copy(self, name: str, destination: str) -> None:
        self._call("/api/copy", {"source": name, "destination": destination})

    def delete(self, name: str) -> None:
        self._call("/api/delete", {"model": name}, method="DELETE")

    def generate(self, request: Request, timeout: float, is_settled: IsSettled | None = None) -> Reply:
        transcript = Transcript(self.url)
        try:
            return self._gather(transcript, request, timeout, is_settled)
        except ServerError as error:
            raise_if_refusal(error, request)
            if is_bad_call(error, request):
                return transcript.reply(BAD_CALL)
            raise

    def _gather(self, transcript: Transcript, request: Request, timeout: float, is_settled: IsSettled | None) -> Reply:
        path, body = _inquiry(request)
        last: Json = {}
        has_text = False  # even an empty reply has an empty text
        with closing(self.connection.lines(path, body, timeout, work=request)) as lines:
            for line in lines:
                last = self.connection.parse(line)
                message = part(last, "message") or last
                text = message.get("content", message.get("response"))
                if not (text is None or isinstance(text, str)):
                    raise ServerError(NO_REPLY)
                has_text |= text is not None
                transcript.add(text or "", str(message.get("thinking") or ""))
                transcript.calls.add(message)
                if is_settled and not last.get("done") and is_settled(transcript.text):
                    return transcript.reply(SETTLED, tokens=len(transcript.pieces))
        lines_as_tokens = None if request.tools else len(transcript.pieces) or None
        if not last.get("done"):
            return transcript.unfinished(lines_as_tokens)
        if not (has_text or transcript.calls) or last.get("done_reason") in ("load", "unload"):
            raise ServerError(NO_REPLY)
        return transcript.reply(
            LENGTH if last.get("done_reason") == "length" else STOP,
            tokens=count(last, "eval_count") or lines_as_tokens,
            prompt_tokens=count(last, "prompt_eval_count"),
            prompt_s=figure(last, "prompt_eval_duration") / 1e9,
            generation_s=figure(last, "eval_duration") / 1e9 if count(last, "eval_count") else 0,
            load_s=figure(last, "load_duration") / 1e9,
            total_s=figure(last, "total_duration") / 1e9,
        )

    def _call(self, path: str, body: Any = None, timeout: float = 30, method: str | None = None) -> Json:
        return self.retry.run(lambda: self.connection.call(path, body, timeout, method))

    def _read(self, kind: type[T], path: str, body: Any = None, key: str = "") -> T:
        """The answer, or the list under its `key`, as a record."""

        def attempt() -> T:
            answer = self.connection.call(path, body)
            try:
                return decode(kind, ([] if answer.get(key, 0) is None else answer.get(key)) if key else answer)
            except ShapeError as error:
                raise ServerError(f"{self.url}{path} gave a malformed answer ({error})") from error

        return self.retry.run(attempt)


def _inquiry(request: Request) -> tuple[str, object]:
    """The path and the body that ask for a reply."""
    body = {"model": request.model, "options": request.options, "think": request.think, "truncate": False}
    if request.may_reason or request.tools or request.tool_results:
        return "/api/chat", {**body, **conversation(request, openai=False), "stream": True}
    system = {"system": request.system} if request.system else {}
    return "/api/generate", {**body, "prompt": request.prompt, **system, "stream": True}
