"""Ollama's own API."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from .._errors import SlotbenchError
from .._text import excerpt
from .http import Connection, ServerError, TimedOut, Unreachable
from .names import normalize
from .reply import LENGTH, SETTLED, STOP, IsSettled, Reply, Request, Transcript, figure

OLDEST_VERSION = (0, 12, 6)  # the first to refuse an oversize prompt on request, rather than cut it
FOREVER = -1

_LOOKUP_PAUSES = (0, 0, 0.05, 0.1, 0.25, 0.5, 1)
_UNLOAD_TIMEOUT = 30
_PULL_TIMEOUT = 24 * 3600


class OllamaClient:
    def __init__(self, url: str, api_key: str | None = None) -> None:
        self.connection = Connection(url, api_key)
        self.url = self.connection.url

    def ping(self) -> dict[str, Any]:
        return self.connection.call("/api/version", timeout=5)

    def greet(self) -> dict[str, Any]:
        """The server's `version` message. Any failure says what to do about it."""
        try:
            about = self._look_up("/api/version", timeout=5)
        except (Unreachable, TimedOut) as error:
            raise Unreachable(
                f"No Ollama answers at {self.url} ({error}). Start it there (ollama serve), or set "
                "ollama_general_url and ollama_coding_url to where it listens. `make demo` needs no server."
            ) from error
        except ServerError as error:
            cure = "Check ollama_api_key." if error.status in (401, 403) else "Check the URL."
            raise SlotbenchError(f"{self.url} does not answer as Ollama does ({error}). {cure}") from error
        version = str(about.get("version"))
        numbers = tuple(int(part) for part in re.findall(r"\d+", version)[:3])
        if numbers < OLDEST_VERSION and numbers != (0, 0, 0):  # a build from source calls itself 0.0.0
            oldest = ".".join(map(str, OLDEST_VERSION))
            raise SlotbenchError(f"Ollama {excerpt(version)} at {self.url} is too old. Upgrade to {oldest} or later.")
        return about

    def installed(self) -> dict[str, dict[str, Any]]:
        """The entries of /api/tags, by normalized name."""
        return {normalize(entry["name"]): entry for entry in self._look_up("/api/tags").get("models") or []}

    def resident(self) -> list[dict[str, Any]]:
        """The entries of /api/ps: one for each runner, under the name that loaded it."""
        return list(self._look_up("/api/ps").get("models") or [])

    def show(self, name: str) -> dict[str, Any]:
        return self._look_up("/api/show", {"model": name})

    def load(self, name: str, options: dict[str, Any], timeout: float, keep_alive: float | None = None) -> None:
        """Load a model without generating. With no `keep_alive`, a resident model keeps the one it has."""
        body: dict[str, Any] = {"model": name, "options": options, "stream": False}
        if keep_alive is not None:
            body["keep_alive"] = keep_alive
        try:
            if not self._look_up("/api/generate", body, timeout).get("done"):
                raise ServerError("the answer ended before the model was loaded")
        except ServerError as error:
            if "does not support generate" not in str(error):
                raise
            self._look_up("/api/embed", {**body, "input": []}, timeout)  # the way to load an embedding model

    def unload(self, name: str) -> None:
        """Unload the runner that /api/ps lists as `name`, and wait until it is gone."""
        self._look_up("/api/generate", {"model": name, "keep_alive": 0, "stream": False})
        deadline = time.monotonic() + _UNLOAD_TIMEOUT
        # A runner whose name has since gone to other weights is out of reach, and has to expire.
        reachable = (normalize(name), self.installed().get(normalize(name), {}).get("digest"))
        while any((normalize(runner["name"]), runner["digest"]) == reachable for runner in self.resident()):
            if time.monotonic() > deadline:
                raise TimedOut(f"{name} was still in use {_UNLOAD_TIMEOUT} s after it was asked to unload")
            time.sleep(0.05)

    def pull(self, name: str) -> Iterator[dict[str, Any]]:
        """Pull a model, yielding Ollama's progress messages."""
        message: dict[str, Any] = {}
        for line in self.connection.lines("/api/pull", {"model": name}, _PULL_TIMEOUT):
            message = self.connection.parse(line)
            yield message
        if message.get("status") != "success":
            raise ServerError("the stream ended before the pull was done")

    def create(self, name: str, base: str, parameters: dict[str, Any], system: str = "") -> None:
        """Make or replace an alias. Ollama pulls a `base` that is not installed under exactly this spelling."""
        body = {"model": name, "from": base, "parameters": parameters, "stream": False}
        self._look_up("/api/create", {**body, "system": system} if system else body, timeout=300)

    def delete(self, name: str) -> None:
        self.connection.call("/api/delete", {"model": name}, method="DELETE")

    def generate(self, request: Request, timeout: float, is_settled: IsSettled | None = None) -> Reply:
        body = {
            "model": request.model,
            "prompt": request.prompt,
            "options": request.options,
            "think": request.think,
            "truncate": False,
            "stream": True,
        }
        if request.system:
            body["system"] = request.system
        transcript = Transcript(self.url)
        last: dict[str, Any] = {}
        with closing(self.connection.lines("/api/generate", body, timeout)) as lines:
            for line in lines:
                last = self.connection.parse(line)
                transcript.add(str(last.get("response") or ""), str(last.get("thinking") or ""))
                if is_settled and not last.get("done") and is_settled(transcript.text):
                    return transcript.reply(SETTLED)
        if not last.get("done"):
            return transcript.unfinished()
        return transcript.reply(
            LENGTH if last.get("done_reason") == "length" else STOP,
            tokens=int(figure(last, "eval_count")),
            prompt_tokens=int(figure(last, "prompt_eval_count")),
            prompt_s=figure(last, "prompt_eval_duration") / 1e9,
            generation_s=figure(last, "eval_duration") / 1e9 if figure(last, "eval_count") else 0,
            load_s=figure(last, "load_duration") / 1e9,
            total_s=figure(last, "total_duration") / 1e9,
        )

    def _look_up(self, path: str, body: Any = None, timeout: float = 30) -> dict[str, Any]:
        """A call that is safe to repeat, repeated on the refusals that pass by themselves."""
        for pause in _LOOKUP_PAUSES:
            try:
                return self.connection.call(path, body, timeout)
            except Unreachable as error:
                if path == "/api/version":
                    raise
                raise Unreachable(f"{self.url} stopped answering: {error}") from error
            except ServerError as error:
                if error.status not in (404, 429, 502, 503, 504):
                    raise
                if error.status != 404:  # names that differ in case give that at random, so waiting is no help
                    time.sleep(pause)
        return self.connection.call(path, body, timeout)
