"""What all modules share: common options, and one way in and out."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ._errors import SlotbenchError
from ._libraries import require_libraries
from ._types.codec import Json, encode

# Documented in the `options` doc fragment. The action plugins complete them from the roles' defaults.
SETTINGS_OPTION = {"settings": {"type": "dict"}}
API_KEY_OPTION = {"api_key": {"type": "str", "no_log": True}}
# JSON text from the action plugin; no_log keeps its bulk, and any chat in it, out of the host's log.
PAYLOAD_OPTION = {"payload": {"type": "str", "no_log": True}}
INSTANCES_OPTIONS = {"urls": {"type": "list", "elements": "str"}, "state_dir": {"type": "path"}}


def run_module(argument_spec: Json, act: Callable[[Any, bool], object]) -> None:
    """Exit with the record that `act(params, check_mode)` returns, or fail with the message of its error."""
    module = AnsibleModule(argument_spec, supports_check_mode=True)
    try:
        require_libraries("host")
        result = encode(act(module.params, module.check_mode))
    except SlotbenchError as error:
        module.fail_json(str(error), invocation={})
    # No result holds a key, and masking would garble whatever resembles one, such as "ollama" in a name.
    module.no_log_values.clear()
    module.exit_json(invocation={}, **result)
