"""Open WebUI's environment."""

from __future__ import annotations

import json
import shlex
from collections.abc import Sequence

from ...module_utils._text import excerpt
from .targets import HEADER, KEY_VARIABLE, NO_KEY, NO_THINKING, Target, best

_USAGE = (
    "# set -a; . ./open-webui.env; open-webui serve\n"
    "# Compose's env_file reads it too, but docker run --env-file does not.\n"
)
_TASK_TOKENS = 1000  # its own limit for titles and tags, which TASK_MODEL_PARAMS replaces


def open_webui_files(targets: Sequence[Target], has_key: bool) -> dict[str, str]:
    default = best(targets, "general")
    if default is None:
        return {}
    chatting = [target for target in targets if not target.embeds]
    bases = list(dict.fromkeys(target.api_base for target in chatting))
    connections = {
        str(index): {"enable": True, "model_ids": [target.name for target in chatting if target.api_base == base]}
        for index, base in enumerate(bases)
    }
    values = {
        "ENABLE_OLLAMA_API": "false",
        "ENABLE_EVALUATION_ARENA_MODELS": "false",
        "ENABLE_OPENAI_API": "true",
        "OPENAI_API_BASE_URLS": ";".join(bases),
        "OPENAI_API_CONFIGS": json.dumps(connections),
        "DEFAULT_MODELS": default.name,
    }
    keys = {"OPENAI_API_KEYS": len(bases)}
    if any(target.thinking_off for target in chatting):  # it has no such setting for one model
        values["DEFAULT_MODEL_PARAMS"] = json.dumps(NO_THINKING)
        values["TASK_MODEL_PARAMS"] = json.dumps({**NO_THINKING, "max_tokens": _TASK_TOKENS})
    if embedder := next((target for target in targets if target.embeds), None):
        values.update(
            RAG_EMBEDDING_ENGINE="openai", RAG_EMBEDDING_MODEL=embedder.name, RAG_OPENAI_API_BASE_URL=embedder.api_base
        )
        keys["RAG_OPENAI_API_KEY"] = 1
    key = f"${{{KEY_VARIABLE}}}" if has_key else NO_KEY
    lines = [f"# {excerpt(target.name)} has a context of {target.context} tokens." for target in chatting]
    lines += [f"{name}={shlex.quote(value)}" for name, value in values.items()]
    lines += [f'{name}="{";".join([key] * count)}"' for name, count in keys.items()]
    return {"open-webui.env": HEADER + _USAGE + "\n".join(lines) + "\n"}
