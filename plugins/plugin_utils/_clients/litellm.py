"""The LiteLLM proxy: one address for all slots."""

from __future__ import annotations

from collections.abc import Sequence

from ...module_utils._types.task import CATEGORIES
from .targets import KEY_VARIABLE, NO_KEY, NO_THINKING, Target, as_yaml, best

# Today's /v1 ignores all but the last, by which a client could name another model.
_DROPPED = ["keep_alive", "num_ctx", "options", "extra_body"]


def litellm_files(targets: Sequence[Target], has_key: bool) -> dict[str, str]:
    named = {category: best(targets, category) for category in CATEGORIES}
    named.update({target.name: target for target in targets})
    config = {
        "model_list": [_entry(name, target, has_key) for name, target in named.items() if target],
        "litellm_settings": {"drop_params": True},
    }
    return {
        "litellm.yaml": as_yaml(config, "Set LITELLM_MASTER_KEY, then: litellm --config litellm.yaml --host 127.0.0.1")
    }


def _entry(name: str, target: Target, has_key: bool) -> object:
    parameters: dict[str, object] = {
        "model": f"openai/{target.name}",
        "api_base": target.api_base,
        "api_key": f"os.environ/{KEY_VARIABLE}" if has_key else NO_KEY,
        "additional_drop_params": _DROPPED,
    }
    if "thinking" in target.capabilities:
        parameters["allowed_openai_params"] = list(NO_THINKING)
    if target.thinking_off:
        parameters.update(NO_THINKING)
    return {
        "model_name": name,
        "litellm_params": parameters,
        "model_info": {
            "mode": "embedding" if target.embeds else "chat",
            "max_input_tokens": target.context,
            "supports_function_calling": "tools" in target.capabilities,
            "supports_vision": "vision" in target.capabilities,
        },
    }
