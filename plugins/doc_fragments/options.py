"""Documentation of the options that modules share."""


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  settings:
    description:
      - Any of the collection's variables by name, such as C(benchmark_thresholds); see C(docs/variables.md).
      - What is not given here has the default that it has in the roles. The module's other options win over it.
    type: dict
"""

    API_KEY = r"""
options:
  api_key:
    description: Bearer token for a proxy in front of Ollama. It is never logged or stored.
    type: str
requirements:
  - requests, on the host
"""

    PAYLOAD = r"""
options:
  payload:
    description: What the action plugin has read on the controller. A playbook never sets it.
    type: str
"""

    INSTANCES = r"""
options:
  urls:
    description:
      - The general instance and, if there is one, the coding instance, as seen from the host.
      - By default C(ollama_general_url) and C(ollama_coding_url) of O(settings).
    type: list
    elements: str
  state_dir:
    description: Folder on the host for what is kept between runs. By default C(benchmark_state_dir) of O(settings).
    type: path
"""
