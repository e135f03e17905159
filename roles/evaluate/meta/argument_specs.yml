---
argument_specs:
  main:
    short_description: Rank models on any suite, at any endpoints
    description:
      - The tiers and timeouts of the benchmark role apply here too.
    options:
      benchmark_runs:
        description: Times that each task is asked. With more than one, the first is warm-up and is not counted.
        type: int
        default: 4
      evaluate_endpoints:
        description: Entries of url, api (ollama or openai) and api_key. By default the two instances.
        type: list
        elements: raw
        default: []
        no_log: true
      evaluate_judge:
        description: The url (OpenAI-compatible), model and api_key of a judge. By default there is none.
        type: dict
        no_log: true
      evaluate_limit:
        description: Ask only the first so many tasks of each suite.
        type: int
      evaluate_temperature:
        description: By default 0 for a single run, and 0.7 for several.
        type: float
      evaluate_top_p:
        description: Nucleus sampling. By default the server's.
        type: float
      evaluate_top_k:
        description: Sample among so many tokens. By default the server's.
        type: int
      evaluate_repeat_penalty:
        description: On Ollama's own API. The default of 1 is no penalty, as in published figures.
        type: float
        default: 1.0
      evaluate_seed:
        description: The seed of the first run. Each further run takes the next number.
        type: int
        default: 42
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
        description: Evaluate only these. By default all that are served.
        type: list
        elements: str
        default: []
      benchmark_suites:
        description: Built-in suite names or suite files. By default codebench.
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
      benchmark_fresh:
        description: Ignore stored replies and the remembered preflight.
        type: bool
        default: false
      benchmark_time_budget:
        description: Seconds after which to report on what is known.
        type: float
      benchmark_results_dir:
        description: Folder on the controller for the record and the reports.
        type: str
        default: benchmarks/results
      benchmark_state_dir:
        description: Folder on the host for stored replies.
        type: str
        default: ~/.local/state/slotbench
