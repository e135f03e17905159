"""From the user's variables to Settings: converted by the roles' argument specs, completed and checked."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ...module_utils._errors import InputError
from ...module_utils._text import did_you_mean, excerpt
from ...module_utils._types.codec import Json, ShapeError, decode
from ...module_utils._types.layout import EMPTY, SLOTS
from ...module_utils._types.settings import EvaluateSettings, ReportSettings, Settings, SummarySettings
from .rules import check, checked_url

COLLECTION_ROOT = Path(__file__).resolve().parents[3]
SETTINGS_OF_ROLE: dict[str, type[Settings]] = {
    "evaluate": EvaluateSettings,
    "summary": SummarySettings,
    "report": ReportSettings,
}

_NOTHING = ("", "~", "null", "none")
_PINS = [f"slot{slot.number}_model" for slot in SLOTS]
_YAML = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def resolve[S: Settings](kind: type[S], given: Mapping[str, object]) -> S:
    """Variables that belong to other playbooks are passed over."""
    plain = json.loads(json.dumps(given, default=str))  # without Ansible's tags
    for name in plain.keys() - specs().keys():
        raise InputError(f"There is no setting {excerpt(name)}.{did_you_mean(name, specs())}")
    values = {
        name: _tidied(name, convert(name, plain[name], specs()[name])) for name in names_of(kind) if name in plain
    }
    try:
        settings = decode(kind, values)
    except ShapeError as error:
        raise InputError(f"{error}. To get its default, leave it out.") from error
    check(settings)
    return settings


def names_of(kind: type[Settings]) -> list[str]:
    return [field.name for field in dataclasses.fields(kind)]


def convert(name: str, value: Any, spec: Json) -> Any:
    """`value` as the type that `spec` gives. Text means what it would in YAML, and nothing is never the default."""
    if isinstance(value, str):
        value = _from_text(name, value.strip(), spec)
    if value is None:
        return {"list": [], "dict": None if spec.get("default") else {}}.get(spec["type"])
    if spec["type"] in ("int", "float") and isinstance(value, bool):
        raise InputError(f"{name} must be a number, not {value}.")
    result = ArgumentSpecValidator({name: spec}).validate({name: _without_nulls(value)})
    if result.error_messages:
        raise InputError(f"Bad value for {name}: {excerpt(result.error_messages[0], 400)}")
    converted = _with_nulls_of(value, _without_nulls(result.validated_parameters[name]))
    return [item.strip() for item in converted if item.strip()] if spec.get("elements") == "str" else converted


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


def _from_text(name: str, text: str, spec: Json) -> Any:
    if text.lower() == EMPTY and name in _PINS:
        return EMPTY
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


def _with_nulls_of(given: Any, converted: Any) -> Any:
    """The validator cannot tell a key that was left empty from one that was left out."""
    if not (isinstance(given, dict) and isinstance(converted, dict)):
        return converted
    return {**converted, **{key: _with_nulls_of(item, converted.get(key)) for key, item in given.items()}}


def _tidied(name: str, value: Any) -> Any:
    if value is None:
        return "" if name == "summary_chat" else None
    if name == "benchmark_needs":
        return {category: need for category, need in value.items() if need}
    if name == "model_category_overrides":
        return {model: str(category).lower() for model, category in value.items()}
    return checked_url(name, value) if name.endswith("_url") else value
