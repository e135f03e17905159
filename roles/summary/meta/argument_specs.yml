---
argument_specs:
  main:
    short_description: Compare models and prompts at summarizing a chat
    description:
      - The tiers and timeouts of the benchmark role apply here too.
    options:
      summary_chat:
        description: The chat's file, on the controller.
        type: str
      summary_url:
        description: An Ollama as seen from the controller, such as a tunnel. The host is then not contacted.
        type: str
      summary_runs:
        description: Runs for each model and prompt.
        type: int
        default: 2
      summary_threads:
        description: The num_thread of each request. By default what the instance is served with.
        type: int
      summary_max_context:
        description: The largest context in tokens. The oldest messages that do not fit it are dropped.
        type: int
        default: 8192
      summary_facts:
        description: A JSON file of facts that a summary should state.
        type: str
      summary_prompt:
        description: The prompt called current, as a file or as text. By default the built-in one.
        type: str
      summary_prompts_dir:
        description: A folder of .txt prompts to compare with it.
        type: str
      summary_skip_current:
        description: Run only the prompts of summary_prompts_dir.
        type: bool
        default: false
      summary_results_dir:
        description: Folder on the controller for the results.
        type: str
        default: bench-out
      summary_omit_text:
        description: Keep chat and model text out of every file.
        type: bool
        default: false
      summary_candidates:
        description: The most facts that suggest_facts.yml proposes.
        type: int
        default: 40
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
      ollama_num_thread:
        description: The thread count that fits each instance. Detected by default.
        type: int
      ollama_instance_memory_gb:
        description: Memory for each instance's models, in GB. Detected by default.
        type: float
      ollama_max_loaded_models:
        description: How many models an instance keeps loaded. By default its OLLAMA_MAX_LOADED_MODELS if that can be read, or 3.
        type: int
      benchmark_models:
        description: The installed models to compare. At least one is needed.
        type: list
        elements: str
        default: []
      benchmark_num_predict:
        description: Token limit of a reply.
        type: int
        default: 500
      benchmark_think:
        description: Let thinking models think.
        type: bool
        default: false
      benchmark_state_dir:
        description: Folder on the host for stored replies.
        type: str
        default: ~/.local/state/slotbench
