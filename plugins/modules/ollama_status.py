# GNU General Public License v3.0 or later (see LICENSE)
"""The ollama_status module."""

from __future__ import annotations

DOCUMENTATION = r"""
module: ollama_status
short_description: Show whether the slots are warm
description:
  - Prints what is loaded for each slot, with its context and its expiry, and any other model that is loaded.
  - Fails when a slot is cold, will expire, is loaded with other options, or has lost its name.
  - It changes nothing, and works in check mode.
author: slotbench maintainers (!UNKNOWN)
extends_documentation_fragment:
  - slotbench.ollama.options
  - slotbench.ollama.options.api_key
  - slotbench.ollama.options.instances
"""

EXAMPLES = r"""
- name: Fail unless every slot is warm
  slotbench.ollama.ollama_status:
"""

RETURN = r"""
instances:
  description:
    - Each instance's C(url), its C(slots), and its C(strangers), which are the loaded models that hold no slot.
    - A slot has its number as C(slot), its C(name), C(model) and C(state), and under C(resident) what is loaded.
    - A loaded model has a C(name), a C(context) and C(expires_in_s), which is null for never.
  type: list
  elements: dict
  returned: success
"""

from ..module_utils._module import API_KEY_OPTION, INSTANCES_OPTIONS, SETTINGS_OPTION, run_module
from ..module_utils._serving.named_slots import plans_from_names
from ..module_utils._serving.plan_files import last_plan
from ..module_utils._serving.status import read_status
from ..module_utils._types.codec import decode
from ..module_utils._types.jobs import HostArguments
from ..module_utils._types.serving import InstanceStatus
from ..module_utils._types.settings import Settings

ARGUMENT_SPEC = {**INSTANCES_OPTIONS, **API_KEY_OPTION, **SETTINGS_OPTION}


def look(params: HostArguments, check_mode: bool) -> dict[str, list[InstanceStatus]]:
    settings = decode(Settings, params["settings"])
    plan = last_plan(settings)
    instances = plan.instances if plan else plans_from_names(settings, params["api_key"])
    return {"instances": read_status(instances, params["api_key"])}


def main() -> None:
    run_module(ARGUMENT_SPEC, look)


if __name__ == "__main__":
    main()
