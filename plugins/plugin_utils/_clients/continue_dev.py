"""Continue's config.yaml."""

from __future__ import annotations

from collections.abc import Sequence

from .targets import KEY_VARIABLE, NO_KEY, NO_THINKING, Target, as_yaml

_CAPABILITIES = {"tools": "tool_use", "vision": "image_input"}


def continue_files(targets: Sequence[Target], has_key: bool) -> dict[str, str]:
    coding_first = sorted(targets, key=lambda target: target.category != "coding")
    models = [_model(target, has_key) for target in coding_first]
    config = {"name": "slotbench", "version": "1.0.0", "schema": "v1", "models": models}
    return {"continue.yaml": as_yaml(config, "Use it as ~/.continue/config.yaml, or copy its models there.")}


def _model(target: Target, has_key: bool) -> object:
    model: dict[str, object] = {
        "name": f"{target.name} ({target.category})" if target.category else target.name,
        "provider": "openai",
        "model": target.name,
        "apiBase": target.api_base,
        "apiKey": f"${{{{ secrets.{KEY_VARIABLE} }}}}" if has_key else NO_KEY,
    }
    if target.embeds:
        return {**model, "roles": ["embed"]}
    return {
        **model,
        "roles": ["chat", "edit", "apply"],
        "capabilities": [theirs for ours, theirs in _CAPABILITIES.items() if ours in target.capabilities],
        "defaultCompletionOptions": {"contextLength": target.context, "maxTokens": target.reply_tokens},
        **({"requestOptions": {"extraBodyProperties": NO_THINKING}} if target.thinking_off else {}),
    }
