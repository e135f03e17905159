"""Model names, matched the way Ollama matches them."""

from __future__ import annotations

from fnmatch import fnmatchcase

from .._types.model import ModelInfo

OWN_NAMESPACE = "slotbench/"
_DEFAULT_PREFIXES = ("registry.ollama.ai/", "library/")


def display(name: str) -> str:
    """The name as a listing shows it: no default host or namespace, and always a tag."""
    name = name.strip().rpartition("://")[2]
    for prefix in _DEFAULT_PREFIXES:
        if name.lower().startswith(prefix):
            name = name[len(prefix) :]
    return name if ":" in name.rpartition("/")[2] else f"{name}:latest"


def normalize(name: str) -> str:
    """A key that is equal for all spellings of one name."""
    return display(name).lower()


def matches(name: str, pattern: str) -> bool:
    """Whether `pattern` is the name or a glob that covers it. A glob need not spell out the tag."""
    glob = normalize(pattern)
    if any(sign in pattern for sign in "*?[") and not pattern.strip().lower().endswith(":latest"):
        glob = glob.removesuffix(":latest")
    return any(fnmatchcase(normalize(name), each) for each in (glob, f"{glob}:*")) or normalize(name) == glob


def tag(name: str) -> str:
    return normalize(name).rpartition(":")[2]


def is_cloud(name: str) -> bool:
    """Whether Ollama would send a request for this name to its cloud, installed or not."""
    return tag(name) == "cloud" or tag(name).endswith("-cloud")


def is_own_alias(name: str) -> bool:
    return normalize(name).startswith(OWN_NAMESPACE)


def answers_to(model: ModelInfo, name: str) -> bool:
    """Whether `name` is one of the names under which a discovered model's weights are installed."""
    return normalize(name) in map(normalize, (model.name, *model.other_names))
