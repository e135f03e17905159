# GNU General Public License v3.0 or later (see LICENSE)
"""The ollama_slots module."""

from __future__ import annotations

DOCUMENTATION = r"""
module: ollama_slots
short_description: Pull the six selected models and keep them loaded
description:
  - Pulls what is missing, makes the aliases, and loads each slot on its instance with no expiry, with live progress.
  - Unloads other models only as far as room requires. Fails, naming the slot and the cause, unless all end up loaded;
    on a single instance, slots for which there is no room are listed as cold instead.
  - A slot whose new model will not load keeps its former one, and the task fails.
  - A second run changes nothing. In check mode it says what it would do and how the slots stand now, and loads nothing.
author: slotbench maintainers (!UNKNOWN)
extends_documentation_fragment:
  - slotbench.ollama.options
  - slotbench.ollama.options.api_key
  - slotbench.ollama.options.instances
  - slotbench.ollama.options.payload
options:
  selection:
    description: The C(model_selection.json) on the controller.
    type: path
    required: true
  clients_dir:
    description: A folder on the controller for the configuration of LiteLLM, Open WebUI, Continue and aider.
    type: path
"""

EXAMPLES = r"""
- name: Serve the selection, with another model in slot 5
  slotbench.ollama.ollama_slots:
    selection: benchmarks/results/model_selection.json
    settings:
      slot5_model: mistral:7b
  register: served
"""

RETURN = r"""
slots:
  description:
    - Each C(slot) with its C(url), C(model), the C(name) to call, the C(other_names) that reach it without a reload,
      its C(context), a C(note), and its C(state).
    - The state is V(warm), V(cold) or V(empty), and in check mode also V(expiring) or V(other options).
  type: list
  elements: dict
  returned: success
also_warm:
  description: The same for each entry of C(models_also_warm).
  type: list
  elements: dict
  returned: success
summary:
  description: The slots as a table for the terminal.
  type: str
  returned: success
upkeep:
  description: A sentence on whether a timer keeps the slots warm.
  type: str
  returned: success
units:
  description: The options for M(slotbench.ollama.__private.ollama_keep_warm).
  type: dict
  returned: success
"""

from ..module_utils._engine.job import Job, start_job
from ..module_utils._engine.restore import forget_residents
from ..module_utils._module import API_KEY_OPTION, INSTANCES_OPTIONS, PAYLOAD_OPTION, SETTINGS_OPTION, run_module
from ..module_utils._serving.serving import Serving
from ..module_utils._serving.timer import KeepWarmTimer
from ..module_utils._types.codec import Json, decode, encode
from ..module_utils._types.jobs import HostArguments, Started
from ..module_utils._types.payloads import ServingPayload, unpack
from ..module_utils._types.settings import Settings

ARGUMENT_SPEC = {
    "selection": {"type": "path", "required": True},
    "clients_dir": {"type": "path"},
    **INSTANCES_OPTIONS,
    **API_KEY_OPTION,
    **SETTINGS_OPTION,
    **PAYLOAD_OPTION,
}


def start(params: HostArguments, check_mode: bool) -> Started | Json:
    settings, payload = decode(Settings, params["settings"]), unpack(ServingPayload, params["payload"])
    serving = Serving(settings, params["api_key"], payload.selection, check_mode)
    timer = KeepWarmTimer(settings, bool(params["api_key"]), payload.has_become_password)
    timer.prepare_metrics(check_mode)

    def work(job: Job) -> Json:
        served = serving.run(job)
        if not check_mode:
            forget_residents(settings.state_dir, serving.instances)
        if serving.plan and timer.store_plan(serving.plan, check_mode):
            served.changed = True
        return {**encode(served), "upkeep": timer.summary, "units": encode(timer.units)}

    if check_mode:
        job = Job()
        return {**work(job), "events": job.events}
    return start_job(work, serving.instances, settings.state_dir)


def main() -> None:
    run_module(ARGUMENT_SPEC, start)


if __name__ == "__main__":
    main()
