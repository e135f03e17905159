"""The two variables of evaluate.yml that hold keys, and so are no settings."""

from __future__ import annotations

from typing import Any
from urllib.parse import urlsplit

from ...module_utils._engine.lock import instance_key
from ...module_utils._errors import InputError
from ...module_utils._types.settings import EndpointEntry
from .resolve import convert
from .rules import checked_url

OLLAMA, OPENAI = "ollama", "openai"

_TEXT = {"type": "str"}
_ENDPOINT = {"type": "dict", "options": {"url": {**_TEXT, "required": True}, "api": _TEXT, "api_key": _TEXT}}
_JUDGE = {"type": "dict", "options": {"url": _TEXT, "model": _TEXT, "api_key": _TEXT}}


def checked_endpoints(value: Any) -> list[EndpointEntry]:
    """The entries of evaluate_endpoints, one for each server. An entry may be a bare URL."""
    listed = convert("evaluate_endpoints", [value] if isinstance(value, dict) else value, {"type": "list"}) or []
    by_server: dict[str, EndpointEntry] = {}
    for number, given in enumerate(listed, 1):
        name = f"entry {number} of evaluate_endpoints"
        is_url = isinstance(given, str) and given.strip().lower().startswith("http")
        if not (is_url or isinstance(given, dict)):  # never quoted, since it may hold a key
            raise InputError(f"Bad value for {name}: it must be a URL, or a mapping of url, api and api_key.")
        entry = convert(name, {"url": given} if is_url else given, _ENDPOINT)
        url = _server_url(name, entry["url"])
        api = (entry.get("api") or (OPENAI if url.endswith("/v1") else OLLAMA)).strip().lower()
        if api not in (OLLAMA, OPENAI):
            raise InputError(f"The api of {name} must be {OLLAMA} or {OPENAI}.")
        if api == OLLAMA and url.endswith("/v1"):
            raise InputError(f"The url of {name} ends in /v1, which is the {OPENAI} api. Change one of the two.")
        if api == OPENAI:
            _require_path(name, url)
        by_server.setdefault(instance_key(url), EndpointEntry(url, api, _key(name, entry.get("api_key"))))
    return list(by_server.values())


def checked_judge(value: Any) -> EndpointEntry | None:
    """The entry in evaluate_judge, or None when there is no judge."""
    name = "evaluate_judge"
    entry = convert(name, value or None, _JUDGE)
    if not (entry and any(entry.values())):
        return None
    if not (entry.get("url") and entry.get("model")):
        raise InputError(f"{name} needs a url and a model.")
    url = _server_url(name, entry["url"])
    _require_path(name, url)
    return EndpointEntry(url, OPENAI, _key(name, entry.get("api_key")), entry["model"].strip())


def _server_url(name: str, url: str | None) -> str:
    if "?" in (url or ""):
        raise InputError(f"The url of {name} must not have a query, since URLs appear in reports. Use api_key.")
    return checked_url(f"The url of {name}", (url or "").strip())


def _require_path(name: str, url: str) -> None:
    if not urlsplit(url).path or url.endswith("/completions"):
        raise InputError(f"The url of {name} must end in /v1, as in http://127.0.0.1:8080/v1, not {url}.")


def _key(name: str, key: str | None) -> str | None:
    key = (key or "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"The api_key of {name} has a line break or another character that no header can carry.")
    return key or None
