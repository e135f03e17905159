---
argument_specs:
  main:
    short_description: Check the settings and give the host what the modules need
    options:
      ollama_general_url:
        description: The instance on node 1, as seen from the host.
        type: str
      ollama_coding_url:
        description: The instance on node 0. The same value as ollama_general_url means one instance.
        type: str
      ollama_api_key:
        description: Bearer token for a proxy in front of Ollama.
        type: str
        no_log: true
      ollama_num_thread:
        description: The thread count that fits each instance. Detected by default.
        type: int
      ollama_instance_memory_gb:
        description: Memory for each instance's models, in GB. Detected by default.
        type: float
