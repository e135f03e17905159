"""The collection's variables: defaults and types from the roles, values from the user, checked once."""

from __future__ import annotations

import contextlib
import functools
import importlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ...module_utils._errors import InputError
from ...module_utils._text import did_you_mean, excerpt

COLLECTION_ROOT = Path(__file__).resolve().parents[3]
BASE_ROLES = ("common", "benchmark", "models")  # every playbook has these; each role has its checks beside this file

_DERIVED = ("coding_url_is_default",)
_NOTHING = ("", "~", "null", "none")


def defaults(role: str) -> dict[str, Any]:
    return _read(COLLECTION_ROOT / "roles" / role / "defaults" / "main.yml")


def variables(extra_roles: Iterable[str] = ()) -> dict[str, dict[str, Any]]:
    """The spec of each variable. Secrets are left out: they travel as module options, never among the settings."""
    return {
        name: spec
        for role in (*BASE_ROLES, *extra_roles)
        for name, spec in _specs(role).items()
        if not spec.get("no_log")
    }


def resolve(given: Mapping[str, Any] | None = None, extra_roles: Iterable[str] = ()) -> dict[str, Any]:
    """Every setting, converted and checked. Resolving the result again changes nothing."""
    roles = (*BASE_ROLES, *extra_roles)
    given = json.loads(json.dumps(given or {}, default=str))  # plain values, without Ansible's tags
    for name in given:
        if name not in all_names() and name not in _DERIVED:
            raise InputError(f"There is no setting {excerpt(name)}.{did_you_mean(name, all_names())}")
    fallbacks = {name: value for role in roles for name, value in defaults(role).items()}
    settings = {
        name: convert(name, given.get(name), spec, fallbacks[name]) for name, spec in variables(extra_roles).items()
    }
    for role in roles:
        importlib.import_module(f"{__package__}.{role}").check(settings)
    settings["coding_url_is_default"] = settings["ollama_coding_url"] == fallbacks["ollama_coding_url"]
    return settings


def convert(name: str, value: Any, spec: Mapping[str, Any], default: Any = None) -> Any:
    """`value` as the type that `spec` gives. Text means what it would in YAML, and nothing means the default."""
    if isinstance(value, str):
        value = _from_text(value.strip(), spec)
    if value is None:
        return json.loads(json.dumps(default))
    if spec["type"] in ("int", "float") and isinstance(value, bool):
        raise InputError(f"{name} must be a number, not {value}.")
    result = ArgumentSpecValidator({name: spec}).validate({name: value})
    if result.error_messages:
        raise InputError(f"Bad value for {name}: {excerpt(result.error_messages[0], 400)}")
    value = result.validated_parameters[name]
    if spec.get("elements") == "str":
        return [item.strip() for item in value if item.strip()]
    if spec["type"] == "dict" and default:
        return {**default, **{key: item for key, item in value.items() if item is not None}}
    return value


def misspellings(names: Iterable[str]) -> list[str]:
    """A warning for each of a play's variables that looks meant for us and is none of ours."""
    warnings = []
    prefixes = tuple({name[:5] for name in all_names()})
    for name in sorted(name for name in names if name.startswith(prefixes) and name not in all_names()):
        ours = name.startswith("benchmark_")
        hint = did_you_mean(name, all_names(), cutoff=0.6 if ours else 0.88)
        if ours or hint:
            warnings.append(f"{excerpt(name)} is not a variable of this collection and has no effect.{hint}")
    return warnings


@functools.cache
def all_names() -> frozenset[str]:
    roles = (path.parents[1].name for path in COLLECTION_ROOT.glob("roles/*/meta/argument_specs.yml"))
    return frozenset(name for role in roles for name in _specs(role))


def _from_text(text: str, spec: Mapping[str, Any]) -> Any:
    if text.lower() in _NOTHING:
        return None
    if spec["type"] in ("list", "dict") and text.startswith(("[", "{")):
        with contextlib.suppress(yaml.YAMLError):
            return yaml.safe_load(text)
    return text.lower() if "choices" in spec else text


def _specs(role: str) -> dict[str, dict[str, Any]]:
    path = COLLECTION_ROOT / "roles" / role / "meta" / "argument_specs.yml"
    return _read(path)["argument_specs"]["main"].get("options") or {}


@functools.cache
def _read(path: Path) -> dict[str, Any]:
    return yaml.load(path.read_bytes(), Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader))
