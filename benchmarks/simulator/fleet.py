"""A simulated host: its settings, and the model store that its instances share."""

import re
import threading
from dataclasses import field, replace
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    TypeAdapter,
    ValidationError,
)
from pydantic.dataclasses import dataclass

from plugins.module_utils._errors import InputError
from plugins.module_utils._servers.names import normalize
from plugins.module_utils._text import did_you_mean
from plugins.plugin_utils._yaml import read_yaml

from .faults import Faults
from .instance import Instance
from .model import Model, fingerprint
from .schema import CHECKED, explain

_STORE_LOCK = threading.RLock()


@dataclass(config=CHECKED)
class OpenAIStyle:
    """The ways in which servers of the OpenAI API differ."""

    thinking: Literal["reasoning", "reasoning_content", "parts", "hidden"] = "reasoning"
    chunk_tokens: PositiveInt = 1
    call_fragments: bool = False
    usage: bool = True
    reasoning_tokens: bool = False  # whether usage tells how many of its tokens were thinking
    timings: bool = True
    refuses: list[str] = field(default_factory=list)  # fields of a request


@dataclass(config=CHECKED)
class ReplyTokens:
    """The length of each kind of reply. An answer to a task is padded up to its length, never cut."""

    code: PositiveInt = 350
    prose: PositiveInt = 400
    checked_code: NonNegativeInt = 70
    checked_other: NonNegativeInt = 40
    greeting: PositiveInt = 10
    thinking: PositiveInt = 120


@dataclass(config=CHECKED)
class Fleet:
    """Everything that a simulator serves. It may be changed while it is served."""

    models: list[Model] = field(default_factory=list)
    registry: list[Model] = field(default_factory=list)
    instances: list[Instance] = field(default_factory=list)
    faults: Faults = field(default_factory=list)  # for every model
    reply_tokens: ReplyTokens = field(default_factory=ReplyTokens)
    time_scale: NonNegativeFloat = 1.0
    jitter: Annotated[float, Field(ge=0, lt=1)] = 0.0
    seed: int = 0
    version: str = "0.24.0"
    max_loaded: PositiveInt = 3
    memory_gb: PositiveFloat = 128.0  # of each instance
    num_ctx: PositiveInt = 4096
    pull_gb_per_sec: PositiveFloat = 1.0
    api_key: str = field(default="", repr=False)
    any_model: bool = False  # on /v1, an unknown name means the first model, as with llama-server
    speed: PositiveFloat = 1.0  # a factor on every instance
    use_difficulty: bool = False
    use_usual_tokens: bool = False
    openai: OpenAIStyle = field(default_factory=OpenAIStyle)

    def __post_init__(self) -> None:
        declared, self.models = self.models, []
        for model in sorted(declared, key=lambda model: (bool(model.copy_of), bool(model.weights))):  # owners first
            if self.find(model.name):
                raise InputError(f"The fleet lists {model.name} twice.")
            self.lengths(self.add(model))  # refuses a length of 0 now, and not at the first request
        self.models = [self[model.name] for model in declared]

    def __getitem__(self, name: str) -> Model:
        if model := self.find(name):
            return model
        raise InputError(f"The fleet has no model {name}.{did_you_mean(name, (m.name for m in self.models))}")

    @property
    def runs_llama_server(self) -> bool:
        """Whether this is Ollama 0.30 or later."""
        return [int(number) for number in re.findall(r"\d+", self.version)[:2]] >= [0, 30]

    def lengths(self, model: Model) -> ReplyTokens:
        """The fleet's reply lengths, with a model's own in their place."""
        own = {str(kind): tokens for kind, tokens in model.reply_tokens.items()}
        return replace(self.reply_tokens, **own) if own else self.reply_tokens

    def find(self, name: str) -> Model | None:
        """The installed model that Ollama would take a name for."""
        return _by_name(self.models, name)

    def published(self, name: str) -> Model | None:
        """What a pull of this name would install."""
        model = _by_name(self.registry, name)
        return model and self._resolved(model).named(model.name)

    def add(self, model: Model) -> Model:
        """Install a model that may refer to another by `weights` or `copy_of`."""
        return self.install(self._resolved(model))

    def install(self, model: Model) -> Model:
        """Put a finished model into the store, in place of any of that name."""
        with _STORE_LOCK:
            replaced = self.find(model.name)
            self.models = [*(other for other in self.models if other is not replaced), model]
        return model

    def remove(self, name: str) -> None:
        with _STORE_LOCK:
            gone = self[name]
            self.models = [model for model in self.models if model is not gone]

    def update(self, name: str, **changes: Any) -> None:
        """Change speed, skill or faults, for every name on the same weights."""
        weights = self[name].weights
        for model in self.models:
            if model.weights == weights:
                for key, value in changes.items():
                    setattr(model, key, value)

    def replace_weights(self, name: str, **changes: Any) -> Model:
        """Give one name new weights, as a pull does. Its copies and aliases keep the old ones."""
        old = self[name]
        return self.install(old.named(old.name, weights=fingerprint(old.weights), parent="", **changes))

    def instance(self, index: int) -> Instance:
        """An instance's settings, to read or to change."""
        with _STORE_LOCK:
            self.instances.extend(Instance() for _ in range(len(self.instances), index + 1))
        return self.instances[index]

    def _resolved(self, model: Model) -> Model:
        """The model with what it takes over from the owner of its weights."""
        if model.copy_of:
            source = self[model.copy_of]
            return source.named(model.name, faults=source.faults + model.faults)
        if not model.weights:
            model.weights = normalize(model.name)
        else:
            sharers = (other for other in self.models if other.weights == model.weights)
            owner = self.find(model.weights) or next(sharers, None)
            if owner and normalize(owner.name) != normalize(model.name):
                return alias(owner, model.name, model.parameters, model.system, faults=owner.faults + model.faults)
        return model


def alias(base: Model, name: str, parameters: dict[str, Any], system: str, **changes: Any) -> Model:
    """What `ollama create` makes from an installed model."""
    inherited = {**base.parameters, **parameters}
    return base.named(name, parent=base.name, parameters=inherited, system=system or base.system, **changes)


def _by_name(models: list[Model], name: str) -> Model | None:
    key = normalize(name)
    return next((model for model in models if normalize(model.name) == key), None)


def load_fleet(path: Path | str) -> Fleet:
    """The fleet in a YAML file."""
    document = read_yaml(Path(path))
    if not isinstance(document, dict):
        raise InputError(f"{path} is not a fleet: it should be a mapping with a list of models.")
    try:
        return TypeAdapter(Fleet).validate_python(document)
    except ValidationError as error:
        raise InputError(f"{path}: {explain(error)}.") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
