"""The state behind the APIs: what all instances share, and what each has of its own."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from plugins.module_utils._servers.names import display, is_cloud

from .answers import Answers
from .client import ApiError, Client
from .faults import Fault, Stage, first_to_strike
from .fleet import Fleet
from .instance import Instance
from .log import Event
from .model import Model
from .scheduler import Scheduler

_THAW_POLL = 0.02  # real seconds


@dataclass
class Host:
    fleet: Fleet
    answers: Answers
    log: list[Event] = field(default_factory=list)
    generating: list[int] = field(default_factory=list)  # the instance of each reply under way


class Node:
    """One instance, from its start to its stop."""

    def __init__(self, host: Host, index: int) -> None:
        self.host, self.index = host, index
        self.scheduler = Scheduler(index, host.fleet, host.log)
        self.noise = random.Random(f"{host.fleet.seed}/{index}")

    @property
    def settings(self) -> Instance:
        return self.host.fleet.instance(self.index)

    def wait_while_frozen(self, client: Client, generating: bool) -> None:
        while self.settings.frozen is True or (generating and self.settings.frozen):
            client.pause(_THAW_POLL)

    def installed(self, name: str) -> Model:
        """The model to describe or run. A request that Ollama would pass to its cloud is logged and refused."""
        if is_cloud(name):
            self.refuse_cloud(name)
        if model := self.host.fleet.find(name):
            return model
        raise ApiError(404, f"model '{name}' not found")

    def runnable(self, name: str, verb: str) -> Model:
        model = self.installed(name)
        if model.remote:
            self.refuse_cloud(name)
        if "completion" not in model.abilities():
            raise ApiError(400, f'"{name}" does not support {verb}')
        return model

    def refuse_cloud(self, name: str) -> None:
        with self.logged("cloud", name):
            raise ApiError(401, "unauthorized")

    def fault(self, stage: Stage, model: Model | None = None, prompt: str = "") -> Fault | None:
        faults = self.host.fleet.faults + (model.faults if model else [])
        return first_to_strike(faults, stage, self.index, prompt)

    def pace(self, num_thread: int | None) -> float:
        """The factor on every speed at this moment."""
        disturbed = any(index != self.index for index in self.host.generating)
        return self.host.fleet.speed * self.settings.pace(num_thread, disturbed)

    @contextmanager
    def generating(self) -> Iterator[None]:
        self.host.generating.append(self.index)
        try:
            yield
        finally:
            self.host.generating.remove(self.index)

    @contextmanager
    def logged(self, kind: str, model: str, **details: Any) -> Iterator[Event]:
        """An event in the log, closed with the way that the block ends."""
        event = Event(self.index, kind, display(model), **details)
        self.host.log.append(event)
        try:
            yield event
            event.finish("done")
        except ConnectionError, GeneratorExit:
            event.finish("disconnected")
            raise
        finally:
            event.finish("failed")
