# GNU General Public License v3.0 or later (see LICENSE)
"""Plans the pinned Ollama services of a host."""

from __future__ import annotations

DOCUMENTATION = r"""
module: ollama_instance_plan
short_description: Plan a pinned Ollama service for each NUMA node
description:
  - Reads the host's topology and its C(ollama.service), if it has one, and returns the systemd files that would run one
    Ollama instance on each NUMA node, with a thread count that fits.
  - Changes nothing. The role C(slotbench.ollama.instances) carries the plan out.
author: slotbench maintainers (!UNKNOWN)
requirements:
  - Linux with systemd 243 or later
  - An Ollama binary
attributes:
  check_mode:
    description: Can run in check mode.
    support: full
  diff_mode:
    description: Returns what changed in diff mode.
    support: N/A
    details: The module only reads.
options:
  binary:
    description: The Ollama binary of new services. By default that of C(ollama.service), or else the one on C(PATH).
    type: str
  user:
    description: The account that runs the instances. By default that of C(ollama.service), or else V(ollama).
    type: str
  models_dir:
    description:
      - The model store that the instances share.
      - By default that of C(ollama.service), or else C(.ollama/models) in the account's home.
    type: str
  cpus:
    description:
      - The CPUs of each instance, such as V(0-13 28-41), the general instance's first.
      - By default there is one instance for each NUMA node, in the order 1, 0, 2, 3.
    type: list
    elements: str
    default: []
  first_port:
    description: The general instance's port. The others follow it. An existing C(ollama.service) keeps its address.
    type: int
    default: 11434
  max_loaded_models:
    description: How many models each instance keeps loaded.
    type: int
    default: 3
  also_warm:
    description: The instance of each entry of C(models_also_warm), which gets one more place for it.
    type: list
    elements: str
    default: []
  environment:
    description: Further environment variables for every instance. Any user of the host can read them.
    type: dict
    default: {}
  unit_dir:
    description: The folder that systemd loads the units from.
    type: str
    default: /etc/systemd/system
notes:
  - Messages name an option as the role's variable, with the prefix C(instances_).
  - Only root can see whether a running instance is up to date. For other users, its C(state) is V(restarted).
"""

EXAMPLES = r"""
# Private to the collection, and it may change in any release.
"""

RETURN = r"""
instances:
  description: The services, the general instance first and the coding instance second.
  returned: success
  type: list
  elements: dict
  contains:
    unit:
      description: The service's name.
      type: str
      sample: ollama-coding.service
    address:
      description: The address at which the host reaches it.
      type: str
    port:
      description: Its port.
      type: int
    url:
      description: Its URL, as seen from the host.
      type: str
      sample: http://127.0.0.1:11435
    share:
      description: Its C(cpus), its number of C(threads), and the C(memory_nodes) that it is bound to.
      type: dict
    installed:
      description: Whether systemd already knows the unit.
      type: bool
    state:
      description: V(started) if it is running from the planned files already, and otherwise V(restarted).
      type: str
    summary:
      description: The above in one line.
      type: str
files:
  description: The content of each unit, drop-in and view of C(/proc/cpuinfo), by path.
  returned: success
  type: dict
account:
  description: The C(name), C(home) and C(shell) of the user that runs the instances, who may not exist yet.
  returned: success
  type: dict
models_dir:
  description: The shared model store.
  returned: success
  type: str
folders:
  description: The C(path) of each folder to make, with an C(owner) if it is the account's.
  returned: success
  type: list
  elements: dict
retired_units:
  description: Services of an earlier plan that this one has no place for.
  returned: success
  type: list
  elements: str
retired_files:
  description: The files of those services.
  returned: success
  type: list
  elements: str
"""

from dataclasses import asdict

from ansible.module_utils.basic import AnsibleModule

from ...module_utils._errors import SlotbenchError
from ...module_utils._host.instance_plan import InstanceOptions, plan_instances

ARGUMENT_SPEC = {
    "binary": {"type": "str"},
    "user": {"type": "str"},
    "models_dir": {"type": "str"},
    "cpus": {"type": "list", "elements": "str", "default": []},
    "first_port": {"type": "int", "default": 11434},
    "max_loaded_models": {"type": "int", "default": 3},
    "also_warm": {"type": "list", "elements": "str", "default": []},
    "environment": {"type": "dict", "default": {}},
    "unit_dir": {"type": "str", "default": "/etc/systemd/system"},
}


def main() -> None:
    module = AnsibleModule(argument_spec=ARGUMENT_SPEC, supports_check_mode=True)
    try:
        plan = asdict(plan_instances(InstanceOptions(**module.params)))
    except SlotbenchError as error:
        module.fail_json(msg=str(error))
    for note in plan.pop("notes"):
        module.warn(note)
    # Kept apart from the instances, which Ansible prints whole when a loop over them fails.
    files = {path: text for instance in plan["instances"] for path, text in instance.pop("files").items()}
    module.exit_json(changed=False, files=files, **plan)


if __name__ == "__main__":
    main()
