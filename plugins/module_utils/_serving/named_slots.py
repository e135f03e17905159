"""What is served, as far as the lasting names tell, for a user who has no record of it."""

from __future__ import annotations

from .._engine.instances import reach_instances
from .._engine.job import Job
from .._errors import InputError
from .._host.topology import read_host
from .._servers.sizes import DEFAULT_MAX_LOADED
from .._types.layout import SLOTS, instance_of
from .._types.serving import Capacity, InstancePlan, PlannedSlot
from .._types.settings import Settings
from .server import ManagedServer
from .slots import lasting_name


def plans_from_names(settings: Settings, api_key: str | None) -> list[InstancePlan]:
    instances = reach_instances(settings, api_key, read_host())
    plans = []
    for instance in instances:
        server, slots = ManagedServer(instance.client, Job(), 0), []
        for number in (slot.number for slot in SLOTS if instance_of(slot, instances) is instance):
            if (model := server.find(name := lasting_name(number))) and model.shown:
                context = model.context or model.clamp(instance.placement.num_ctx or 0) or None
                base, digests = model.shown.details.parent_model or name, {name: model.digest}
                slots.append(PlannedSlot(number, base, name, model.weights, 0, digests, context, model.trained_context))
        plans.append(InstancePlan(instance.url, Capacity(None, DEFAULT_MAX_LOADED), slots))
    if not any(plan.slots for plan in plans):
        raise InputError("Every slot is cold: none has been served on this host. Run 04_models.yml.")
    return plans
