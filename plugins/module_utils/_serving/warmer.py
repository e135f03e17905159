"""Warming the slots of one instance. Room is made beforehand, since Ollama might evict a slot."""

from __future__ import annotations

from collections.abc import Sequence

from .._errors import SlotbenchError
from .._servers.http import ServerError, Unreachable
from .._servers.messages import FOREVER
from .._servers.names import normalize
from .._servers.retry import ServerGone, lacks_memory
from .._servers.sizes import DEFAULT_MAX_LOADED
from .._types.serving import COLD, FAILED, WARM, Capacity
from .capacity import has_memory, has_place
from .dry_run import DryRunServer
from .models import InstalledModel, Runner
from .server import ManagedServer
from .slots import SlotState, undecided

_ROUNDS = 8  # each surprise costs one: a failed slot, an eviction, a restart
_TRIAL_KEEP_ALIVE = 3600


class _StartOver(Exception):
    """The instance is not as this round assumed."""


class Warmer:
    """`max_loaded` is the server's limit on loaded models, or None where it cannot be read."""

    def __init__(
        self, server: ManagedServer, slots: Sequence[SlotState], memory_gb: float | None, max_loaded: int | None
    ) -> None:
        self.server, self.slots = server, slots
        self.capacity = Capacity(memory_gb, max_loaded or DEFAULT_MAX_LOADED)
        self.limit_is_known = max_loaded is not None
        self.was_surprised = False  # the instance held less than it should have
        self.found_limit = False  # by trying
        self.held: int | None = None  # how many it is known to hold at most, whatever its limit says

    def warm(self) -> None:
        """Settle every slot."""
        try:
            for _round in range(_ROUNDS):
                try:
                    self._fill()
                    break
                except _StartOver:
                    continue
            self._verify()
        except (ServerError, ServerGone) as error:
            for slot in undecided(self.slots):
                slot.settle(FAILED, f"{self.server.url} stopped answering ({error})")

    def _fill(self) -> None:
        self._look()
        wanted = undecided(self.slots)
        sure, beyond = wanted[: self.capacity.max_loaded], wanted[self.capacity.max_loaded :]
        missing = [slot for slot in sure if not self._keep(slot)]
        on_trial = beyond and missing and not (self.limit_is_known or isinstance(self.server, DryRunServer))
        for slot in missing[:-1] if on_trial else missing:
            self._load(slot, sure)
        if on_trial:
            self._find_limit(sure, [missing[-1], *beyond[:-1]], beyond[-1])
        elif not (self.limit_is_known or any(slot.number for slot in beyond)):
            # The operator was asked to give models_also_warm a place. If there is none, the evicted slot is put back.
            for position, slot in enumerate(beyond):
                self._load(slot, [*sure, *beyond[: position + 1]])

    def _find_limit(self, sure: list[SlotState], further: Sequence[SlotState], last: SlotState) -> None:
        """Load the last slot early, with an expiry: at the limit Ollama evicts it, and it was to be cold anyway."""
        if runner := self.server.runner(last.weights):
            self.server.unload(runner)
        self._load(last, sure, _TRIAL_KEEP_ALIVE)
        for slot in further:
            sure = [*sure, slot]
            self._load(slot, sure, expendable=last)
            if not self.server.runner(last.weights):
                self.found_limit = True
                return
        self._keep(last)

    def _keep(self, slot: SlotState) -> bool:
        """Pin the slot's runner, if it has one that a plain client would use. One that would be reloaded goes."""
        try:
            model = self._model(slot)
            for runner in self.server.runners():
                if runner.serves(model):
                    self.server.pin(model, runner)
                    return True
                outdated = runner.model is None and normalize(runner.name) in map(
                    normalize, (slot.load_name, slot.model)
                )
                if outdated or runner.weights == slot.weights:
                    self.server.unload(runner)
        except Unreachable:
            raise
        except ServerError as error:
            raise self._give_up(slot, error) from error
        return False

    def _load(
        self,
        slot: SlotState,
        sure: Sequence[SlotState],
        keep_alive: float = FOREVER,
        expendable: SlotState | None = None,
    ) -> None:
        outages = self.server.client.retry.outages
        try:
            before = self._make_room(slot, sure, expendable)
            self.server.load(self._model(slot), keep_alive)
            self._model(slot)
        except Unreachable:
            raise
        except ServerError as error:
            raise self._give_up(slot, error) from error
        held, now = ({runner.weights for runner in runners} for runners in (before, self._look()))
        if any(other.weights in held - now for other in sure):
            if outages == self.server.client.retry.outages and now <= {
                *held,
                slot.weights,
            }:  # no restart, and no other client
                self.capacity.max_loaded, self.limit_is_known, self.was_surprised = len(before), True, True
            raise _StartOver

    def _make_room(self, slot: SlotState, sure: Sequence[SlotState], expendable: SlotState | None) -> list[Runner]:
        """Unload as few as will do of the runners that hold no slot, and return those that stay."""
        runners = self._look()
        keep = {other.weights for other in (*sure, expendable) if other}
        spare = [runner for runner in runners if runner.weights not in keep]

        slots_gb = {other.weights: other.memory_gb for other in undecided(self.slots)}

        def lacks_place() -> bool:
            return not (expendable or has_place(self.capacity, runners))

        def lacks_space() -> bool:
            return not has_memory(self.capacity, runners, slot.memory_gb, slots_gb)

        for runner in sorted(spare, key=lambda each: (each.model is None, each.pinned, -each.size_gb)):
            if (lacks_place() or lacks_space()) and self.server.unload(runner):
                runners.remove(runner)
        stuck = [runner for runner in spare if runner in runners]
        if stuck and (lacks_space() or (lacks_place() and all(runner.pinned for runner in stuck))):
            raise ServerError(
                f"its room is taken by {stuck[0].name}, which was removed or replaced while it was loaded and so "
                "cannot be unloaded; restart the instance"
            )
        return runners

    def _model(self, slot: SlotState) -> InstalledModel:
        model = self.server.find(slot.load_name)
        if model is None or model.weights != slot.weights:
            raise ServerError(f"it was {'replaced' if model else 'removed'} during this run; run again")
        return model

    def _give_up(self, slot: SlotState, error: SlotbenchError) -> _StartOver:
        if lacks_memory(error):
            self.was_surprised = True
            slot.settle(
                COLD,
                f"{error}; free some memory, or lower ollama_instance_memory_gb to what there is",
                will_not_load=True,
            )
        else:
            slot.settle(FAILED, f"could not be loaded: {error}", will_not_load=True)
        return _StartOver()

    def _look(self) -> list[Runner]:
        runners = self.server.runners()
        if not self.limit_is_known:
            self.capacity.max_loaded = max(self.capacity.max_loaded, len(runners))
        return runners

    def _verify(self) -> None:
        pinned = {runner.weights: runner for runner in self._look() if runner.pinned}
        wanted, limit = undecided(self.slots), self.capacity.max_loaded
        for position, slot in enumerate(wanted):
            if slot.weights in pinned:
                slot.settle(WARM)
                if slot.served and (listed := pinned[slot.weights].context):
                    slot.context = slot.served.clamp(listed)
            elif position < limit:
                slot.settle(FAILED, "does not stay loaded; is another client loading models on this instance?")
            else:
                slot.settle(
                    COLD,
                    f"the instance holds {limit} model(s) at a time; restarting it with "
                    f"OLLAMA_MAX_LOADED_MODELS={len(wanted)} would make room"
                    + (", unless it is short of memory" if self.was_surprised else ""),
                )
