"""Warming the slots of one instance. Room is made beforehand, since Ollama might evict a slot."""

from __future__ import annotations

from collections.abc import Sequence

from .._errors import SlotbenchError
from .._servers.http import ServerError, Unreachable
from .._servers.messages import FOREVER
from .._servers.names import normalize
from .._servers.retry import ServerGone, lacks_memory
from .models import Model, Runner
from .room import DEFAULT_MAX_LOADED, Room
from .seats import COLD, FAILED, WARM, Seat, undecided
from .station import Rehearsal, Station

_ROUNDS = 8  # each setback costs one: a failed slot, an eviction, a restart
_TRIAL_KEEP_ALIVE = 3600


class _Setback(Exception):
    """The instance is not as this round assumed."""


class Warmer:
    """`max_loaded` is the server's limit on loaded models, or None where it cannot be read."""

    def __init__(
        self, station: Station, seats: Sequence[Seat], memory_gb: float | None, max_loaded: int | None
    ) -> None:
        self.station, self.seats = station, seats
        self.room = Room(memory_gb, max_loaded or DEFAULT_MAX_LOADED)
        self.limit_is_known = max_loaded is not None
        self.was_surprised = False  # the instance held less than it should have

    def warm(self) -> None:
        """Settle every seat."""
        try:
            for _ in range(_ROUNDS):
                try:
                    self._fill()
                    break
                except _Setback:
                    continue
            self._verify()
        except (ServerError, ServerGone) as error:
            for seat in undecided(self.seats):
                seat.settle(FAILED, f"{self.station.url} stopped answering ({error})")

    def _fill(self) -> None:
        self._look()
        wanted = undecided(self.seats)
        sure, beyond = wanted[: self.room.max_loaded], wanted[self.room.max_loaded :]
        missing = [seat for seat in sure if not self._keep(seat)]
        on_trial = beyond and missing and not (self.limit_is_known or isinstance(self.station, Rehearsal))
        for seat in missing[:-1] if on_trial else missing:
            self._load(seat, sure)
        if on_trial:
            self._find_limit(sure, [missing[-1], *beyond[:-1]], beyond[-1])

    def _find_limit(self, sure: list[Seat], further: Sequence[Seat], last: Seat) -> None:
        """Load the last slot early, with an expiry: at the limit Ollama evicts it, and it was to be cold anyway."""
        if runner := self.station.runner(last.weights):
            self.station.unload(runner)
        self._load(last, sure, _TRIAL_KEEP_ALIVE)
        for seat in further:
            sure = [*sure, seat]
            self._load(seat, sure, expendable=last)
            if not self.station.runner(last.weights):
                return
        self._keep(last)

    def _keep(self, seat: Seat) -> bool:
        """Pin the seat's runner, if it has one that a plain client would use. One that would be reloaded goes."""
        try:
            model = self._model(seat)
            for runner in self.station.runners():
                if runner.serves(model):
                    self.station.pin(model, runner)
                    return True
                outdated = runner.model is None and normalize(runner.name) in map(normalize, (seat.name, seat.model))
                if outdated or runner.weights == seat.weights:
                    self.station.unload(runner)
        except Unreachable:
            raise
        except ServerError as error:
            raise self._give_up(seat, error) from error
        return False

    def _load(
        self, seat: Seat, sure: Sequence[Seat], keep_alive: float = FOREVER, expendable: Seat | None = None
    ) -> None:
        outages = self.station.client.retry.outages
        try:
            before = self._make_room(seat, sure, expendable)
            self.station.load(self._model(seat), keep_alive)
            self._model(seat)
        except Unreachable:
            raise
        except ServerError as error:
            raise self._give_up(seat, error) from error
        held, now = ({runner.weights for runner in runners} for runners in (before, self._look()))
        if any(other.weights in held - now for other in sure):
            if outages == self.station.client.retry.outages and now <= {
                *held,
                seat.weights,
            }:  # no restart, and no other client
                self.room.max_loaded, self.limit_is_known, self.was_surprised = len(before), True, True
            raise _Setback

    def _make_room(self, seat: Seat, sure: Sequence[Seat], expendable: Seat | None) -> list[Runner]:
        """Unload as few as will do of the runners that hold no slot, and return those that stay."""
        runners = self._look()
        keep = {other.weights for other in (*sure, expendable) if other}
        spare = [runner for runner in runners if runner.weights not in keep]

        def lacks_place() -> bool:
            return not (expendable or self.room.has_place(runners))

        def lacks_space() -> bool:
            return not self.room.has_memory(seat, runners, undecided(self.seats))

        for runner in sorted(spare, key=lambda each: (each.model is None, each.pinned, -each.size_gb)):
            if (lacks_place() or lacks_space()) and self.station.unload(runner):
                runners.remove(runner)
        stuck = [runner for runner in spare if runner in runners]
        if stuck and (lacks_space() or (lacks_place() and all(runner.pinned for runner in stuck))):
            raise ServerError(
                f"its room is taken by {stuck[0].name}, which was removed or replaced while it was loaded and so "
                "cannot be unloaded; restart the instance"
            )
        return runners

    def _model(self, seat: Seat) -> Model:
        model = self.station.find(seat.name)
        if model is None or model.weights != seat.weights:
            raise ServerError(f"it was {'replaced' if model else 'removed'} during this run; run again")
        return model

    def _give_up(self, seat: Seat, error: SlotbenchError) -> _Setback:
        if lacks_memory(error):
            self.was_surprised = True
            seat.settle(COLD, f"{error}; free some memory, or lower ollama_instance_memory_gb to what there is")
        else:
            seat.settle(FAILED, f"could not be loaded: {error}")
        return _Setback()

    def _look(self) -> list[Runner]:
        runners = self.station.runners()
        if not self.limit_is_known:
            self.room.max_loaded = max(self.room.max_loaded, len(runners))
        return runners

    def _verify(self) -> None:
        pinned = {runner.weights for runner in self._look() if runner.pinned}
        wanted, limit = undecided(self.seats), self.room.max_loaded
        for position, seat in enumerate(wanted):
            if seat.weights in pinned:
                seat.settle(WARM)
            elif position < limit:
                seat.settle(FAILED, "does not stay loaded; is another client loading models on this instance?")
            else:
                seat.settle(
                    COLD,
                    f"the instance holds {limit} model(s) at a time; restarting it with "
                    f"OLLAMA_MAX_LOADED_MODELS={len(wanted)} would make room"
                    + (", unless it is short of memory" if self.was_surprised else ""),
                )
