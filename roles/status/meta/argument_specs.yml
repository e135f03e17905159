---
argument_specs:
  main:
    short_description: Show whether the slots are warm
    options:
      ollama_general_url:
        description: The instance on node 1, as seen from the host.
        type: str
        default: http://127.0.0.1:11434
      ollama_coding_url:
        description: The instance on node 0. The same value as ollama_general_url means one instance.
        type: str
        default: http://127.0.0.1:11435
      ollama_api_key:
        description: Bearer token for a proxy in front of Ollama.
        type: str
        no_log: true
      benchmark_state_dir:
        description: Folder on the host for stored replies.
        type: str
        default: ~/.local/state/slotbench
