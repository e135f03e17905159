"""aider, which needs three files."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path

from ...module_utils._types.task import CATEGORIES
from .targets import KEY_VARIABLE, NO_KEY, NO_THINKING, Target, as_yaml, best

_SETTINGS, _METADATA = "aider.model.settings.yml", "aider.model.metadata.json"


def aider_files(targets: Sequence[Target], has_key: bool, folder: Path) -> dict[str, str]:
    models = {f"openai/{target.name}": target for target in targets if not target.embeds}
    if not models:
        return {}
    named = {category: best(targets, category) for category in CATEGORIES}
    named.update({target.name: target for target in targets if target.category})
    config = {
        "model": "coding",
        "alias": [f"{name}:openai/{target.name}" for name, target in named.items() if target],
        "model-settings-file": str(folder / _SETTINGS),
        "model-metadata-file": str(folder / _METADATA),
        **({} if has_key else {"openai-api-key": NO_KEY}),
    }
    settings = [
        {
            "name": name,
            "extra_params": {
                "api_base": target.api_base,
                **({"extra_body": NO_THINKING} if target.thinking_off else {}),
            },
        }
        for name, target in models.items()
    ]
    metadata = {
        name: {
            "litellm_provider": "openai",
            "mode": "chat",
            "max_input_tokens": target.context,
            "max_output_tokens": target.reply_tokens,
            "input_cost_per_token": 0,
            "output_cost_per_token": 0,
            "supports_vision": "vision" in target.capabilities,
        }
        for name, target in models.items()
    }
    key = f'AIDER_OPENAI_API_KEY="${KEY_VARIABLE}" ' if has_key else ""
    return {
        "aider.conf.yml": as_yaml(config, f"{key}aider --config aider.conf.yml"),
        _SETTINGS: as_yaml(settings, "aider.conf.yml names this file."),
        _METADATA: json.dumps(metadata, indent=2) + "\n",
    }
