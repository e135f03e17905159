"""Giving each slot its model and its names, and giving it back its former ones where the new model will not load."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from .._engine.instances import Instance
from .._servers.names import is_cloud, is_own_alias, normalize
from .._servers.sizes import old_prompts_warning
from .._types.layout import SLOTS
from .._types.selection import Selection
from .._types.serving import WarmPlan
from .._types.settings import Settings
from .alias_store import AliasStore, refuse_to_overwrite
from .aliases import Alias, plan_aliases
from .fetching import fetch_models
from .figures import Figures
from .models import InstalledModel
from .server import ManagedServer
from .slots import SlotState, lasting_name, refuse_beyond_memory, share_runner, undecided


class Arrangement:
    """`earlier` is what the last run served. Warnings gather in `notes`."""

    def __init__(
        self,
        settings: Settings,
        selection: Selection,
        slots: Sequence[SlotState],
        instances: Mapping[str, Instance],
        servers: Mapping[str, ManagedServer],
        earlier: WarmPlan,
    ) -> None:
        self.settings, self.selection, self.earlier = settings, selection, earlier
        self.slots, self.instances, self.servers = slots, instances, servers
        self.figures = Figures(selection, settings)
        self.store = AliasStore(servers, slots)
        self.notes: list[str] = []
        self._loaded_before: dict[str, set[str | None]] = {}

    def prepare(self) -> None:
        """Whatever can be refused comes first, and nothing is unloaded until every model is there."""
        entries = self.settings.models_aliases
        self._protect_models()
        models = fetch_models(self.slots, entries, self.servers)
        threads = {url: self.figures.threads(instance) for url, instance in self.instances.items()}
        aliases = plan_aliases(entries, self.slots, models, threads)
        unmade = {entry.name for entry in entries} - {alias.name for alias in aliases}
        self.notes += [f"The alias {name} is not made, since its slot is empty." for name in sorted(unmade)]
        planned = {alias.name: alias.model for alias in aliases}
        for slot in filter(models.__contains__, self.slots):
            self._size(slot, models[slot], planned[lasting_name(slot.number)] if slot.number else models[slot])
            self._warn(slot, models[slot], aliases)
        self._refuse_beyond_memory()

        self._loaded_before = {url: {each.weights for each in server.runners()} for url, server in self.servers.items()}
        for alias in aliases:
            if not (alias.slot and (alias.slot.shares or alias.slot).will_not_load):
                self.store.ensure(alias)
        self.store.remove_stale(aliases)
        for slot in filter(models.__contains__, self.slots):
            self._list_names(slot, models[slot].name)
        self.put_back()
        for url, instance in self.instances.items():
            needs_gb = [slot.memory_gb for slot in undecided(self.slots) if slot.url == url]
            self.notes += filter(None, [old_prompts_warning(self.figures.summary(instance), needs_gb)])

    def put_back(self) -> list[SlotState]:
        """The slots whose model will not load, and which now have their former one again and are undecided."""
        for slot in self.slots:
            if slot.shares and slot.shares.will_not_load:
                slot.settle(slot.shares.state, slot.shares.note, will_not_load=True)
                slot.shares = None
        failed = [slot for slot in self.slots if slot.will_not_load and not slot.replaced_fault]
        restored = [slot for slot in failed if slot.number and self._restore(slot, slot.number)]
        if restored:
            self._refuse_beyond_memory()
        return restored

    def made_aliases(self) -> dict[str, str]:
        names = [entry.name for entry in self.settings.models_aliases]
        found = ((name, server.find(name)) for server in self.servers.values() for name in names)
        return {**self.earlier.aliases, **{normalize(name): model.weights for name, model in found if model}}

    def _protect_models(self) -> None:
        entries = self.settings.models_aliases
        made = {**{normalize(slot.name): slot.weights for slot in self.earlier.slots}, **self.earlier.aliases}
        aliases = set(map(normalize, self.settings.benchmark_skip_aliases))
        bases = [
            *(slot.model for slot in self.slots),
            *(entry.model for entry in entries),
            *(self.selection.holder(slot.key) for slot in SLOTS),
            *self.selection.all_metrics,
        ]
        for server in self.servers.values():
            for entry in entries:
                refuse_to_overwrite(entry.name, server, made, aliases, {normalize(name) for name in bases if name})

    def _size(self, slot: SlotState, base: InstalledModel, served: InstalledModel) -> None:
        slot.served, slot.weights, slot.context = served, served.weights, served.context
        slot.memory_gb = self.figures.memory_gb(slot.model, base, self.instances[slot.url], served.num_ctx)
        slot.thinking_off = self.figures.metrics(slot.model, base).thinking == "off"

    def _warn(self, slot: SlotState, base: InstalledModel, aliases: Sequence[Alias]) -> None:
        served = slot.served or base
        if self.figures.has_other_weights(slot.model, base):
            self.notes.append(f"{base.name} has other weights than were measured. Run 03_benchmark.yml again.")
        asked = max(slot.needed_context or 0, served.num_ctx or 0)
        if served.clamp(asked) < asked:
            self.notes.append(
                f"{slot.title} has a context of {served.clamp(asked)}, not {asked}: {base.name} is trained for no more."
            )
        twin = slot.shares or next(other for other in self.slots if other.weights == slot.weights)
        if twin is not slot and slot.number:
            outcome = "one loaded copy serves both" if slot.shares else "each instance loads a copy"
            self.notes.append(f"Slots {twin.number} and {slot.number} have the same weights: {outcome}.")
        if slot.number and not slot.shares:
            others = [alias.model for alias in aliases if (alias.slot or slot).url == slot.url]
            others += [
                other.served for other in self.slots if other.shares is slot and not other.number and other.served
            ]
            self.notes += [
                f"{other.name} has the weights of slot {slot.number} but other options: calling it reloads that slot."
                for other in others
                if other.weights == slot.weights and not other.loads_like(served)
            ]

    def _refuse_beyond_memory(self) -> None:
        """A former model that is put back takes no memory from a selected one."""
        for url, instance in self.instances.items():
            slots = sorted((slot for slot in self.slots if slot.url == url), key=lambda slot: bool(slot.replaced_fault))
            refuse_beyond_memory(slots, instance.memory_gb, is_only_instance=len(self.instances) == 1)

    def _list_names(self, slot: SlotState, own_name: str) -> None:
        names = (*(entry.name for entry in self.settings.models_aliases), own_name, slot.name)
        found = {name: self.servers[slot.url].find(name) for name in names}
        slot.digests = {
            name: model.digest
            for name, model in found.items()
            if model and slot.served and model.loads_like(slot.served)
        }

    def _restore(self, slot: SlotState, number: int) -> bool:
        server, name = self.servers[slot.url], lasting_name(number)
        self.store.restore(slot)
        former = server.find(name)
        if former is None or name in self.store.new_names(slot):
            former = self._unnamed_former(slot, number)
        if former is None or (slot.served and former.loads_like(slot.served)):
            return False
        for new in self.store.new_names(slot):
            self.store.remove(new, server)
        if normalize(former.name) != normalize(name):
            server.copy(former, name)
        recorded = (each.model for each in self.earlier.slots if each.weights == former.weights)
        parent = former.shown.details.parent_model if former.shown and is_own_alias(former.name) else ""
        model = next(recorded, parent or former.name)
        slot.replaced_fault = f"{slot.fault} It keeps {model}."
        slot.model = model
        slot.settle("")
        self._size(slot, former, former.named(name))
        self._list_names(slot, model)
        share_runner(slot, self.slots)
        return True

    def _unnamed_former(self, slot: SlotState, number: int) -> InstalledModel | None:
        """For a slot that had no lasting name: the model that was loaded for it, under one of its other names."""
        names = [each.name for each in self.earlier.slots if each.slot == number]
        names += [entry.name for entry in self.settings.models_aliases if entry.slot == number]
        names += [self.selection.holder(each.key) for each in SLOTS if each.number == number]
        models = (self.servers[slot.url].find(name) for name in names if not is_cloud(name))
        return next((model for model in models if model and model.weights in self._loaded_before[slot.url]), None)
