"""From the user's variables to Settings: converted by the roles' argument specs, completed and checked."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import yaml
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ...module_utils._errors import InputError
from ...module_utils._text import did_you_mean, excerpt
from ...module_utils._types.codec import Json, decode
from ...module_utils._types.settings import EvaluateSettings, ReportSettings, Settings, SummarySettings
from .rules import check, checked_url

COLLECTION_ROOT = Path(__file__).resolve().parents[3]
SETTINGS_OF_ROLE: dict[str, type[Settings]] = {
    "evaluate": EvaluateSettings,
    "summary": SummarySettings,
    "report": ReportSettings,
}

_NOTHING = ("", "~", "null", "none")
_YAML = getattr(yaml, "CSafeLoader", yaml.SafeLoader)

S = TypeVar("S", bound=Settings)


def resolve(kind: type[S], given: Mapping[str, object]) -> S:
    """Variables that belong to other playbooks are passed over."""
    plain = json.loads(json.dumps(given, default=str))  # without Ansible's tags
    for name in plain.keys() - specs().keys():
        raise InputError(f"There is no setting {excerpt(name)}.{did_you_mean(name, specs())}")
    converted = {name: convert(name, plain[name], specs()[name]) for name in names_of(kind) if name in plain}
    values = {name: _tidied(name, value) for name, value in converted.items() if value is not None}
    settings = decode(kind, values)
    check(settings)
    return settings


def names_of(kind: type[Settings]) -> list[str]:
    return [field.name for field in dataclasses.fields(kind)]


def convert(name: str, value: Any, spec: Json) -> Any:
    """`value` as the type that `spec` gives, without its empty keys. Text means what it would in YAML."""
    if isinstance(value, str):
        value = _from_text(value.strip(), spec)
    if value is None:
        return None
    if spec["type"] in ("int", "float") and isinstance(value, bool):
        raise InputError(f"{name} must be a number, not {value}.")
    result = ArgumentSpecValidator({name: spec}).validate({name: _without_nulls(value)})
    if result.error_messages:
        raise InputError(f"Bad value for {name}: {excerpt(result.error_messages[0], 400)}")
    value = _without_nulls(result.validated_parameters[name])
    return [item.strip() for item in value if item.strip()] if spec.get("elements") == "str" else value


def misspellings(names: Iterable[str]) -> list[str]:
    """A warning for each of a play's variables that looks meant for us and is none of ours."""
    warnings = []
    prefixes = tuple({name[:5] for name in specs()})
    for name in sorted(name for name in names if name.startswith(prefixes) and name not in specs()):
        ours = name.startswith("benchmark_")
        hint = did_you_mean(name, specs(), cutoff=0.6 if ours else 0.88)
        if ours or hint:
            warnings.append(f"{excerpt(name)} is not a variable of this collection and has no effect.{hint}")
    return warnings


@functools.cache
def specs() -> dict[str, Json]:
    """Every variable of every role."""
    files = sorted(COLLECTION_ROOT.glob("roles/*/meta/argument_specs.yml"))
    roles = (yaml.load(path.read_bytes(), Loader=_YAML)["argument_specs"]["main"] for path in files)
    return {name: spec for role in roles for name, spec in role.get("options", {}).items()}


def _from_text(text: str, spec: Json) -> Any:
    if text.lower() in _NOTHING:
        return None
    if spec["type"] in ("list", "dict") and text.startswith(("[", "{")):
        with contextlib.suppress(yaml.YAMLError):
            return yaml.safe_load(text)
    return text.lower() if "choices" in spec else text


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value


def _tidied(name: str, value: Any) -> Any:
    if name == "model_category_overrides":
        return {model: str(category).lower() for model, category in value.items()}
    return checked_url(name, value) if name.endswith("_url") else value
