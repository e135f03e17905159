---
argument_specs:
  main:
    short_description: Measure the installed models and choose the six slots
    options:
      benchmark_profile:
        description: Score by checked answers (verified) or by form alone (classic).
        type: str
        choices: [verified, classic]
        default: verified
      benchmark_models:
        description: Measure only these; other installed models keep their earlier figures.
        type: list
        elements: str
        default: []
      benchmark_exclude:
        description: Names or globs of models that are neither measured nor given a slot.
        type: list
        elements: str
        default: []
      benchmark_suites:
        description: Built-in suite names or suite files.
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
      benchmark_exhaustive:
        description: Put every task to every model, in full.
        type: bool
        default: false
      benchmark_fresh:
        description: Ignore stored replies and the remembered preflight.
        type: bool
        default: false
      benchmark_time_budget:
        description: Seconds after which to decide on what is known.
        type: float
      benchmark_results_dir:
        description: Folder on the controller for reports and the selection.
        type: str
        default: benchmarks/results
      benchmark_state_dir:
        description: Folder on the host for stored replies.
        type: str
        default: ~/.local/state/slotbench
      benchmark_thresholds:
        description: What a model must reach. Keys that are left out keep their defaults.
        type: dict
        default: {min_tokens_per_sec: 5.0, min_quality_score: 0.6, min_composite_score: 0.55}
        options:
          min_tokens_per_sec:
            description: Least speed for a slot.
            type: float
          min_quality_score:
            description: Least quality for a slot, in its category.
            type: float
          min_composite_score:
            description: A slot's model below this is warned about.
            type: float
      benchmark_weights:
        description: What counts in a composite. Keys that are left out keep their defaults, and the sum is scaled to 1.
        type: dict
        default: {quality: 0.45, speed: 0.30, latency: 0.25}
        options:
          quality:
            description: The weight of right answers.
            type: float
          speed:
            description: The weight of tokens a second.
            type: float
          latency:
            description: The weight of the time to the first token.
            type: float
      benchmark_needs:
        description: What a model must have to hold a slot, by category.
        type: dict
        default: {}
        options:
          coding: &need
            description: The needs of this category's slots.
            type: dict
            options:
              tools:
                description: It must meet min_quality_score on the built-in tool-calling tasks.
                type: bool
              vision:
                description: It must accept images.
                type: bool
              context:
                description: It must be trained for this many tokens and fit at that size. It is measured and served so.
                type: int
              prompt_tokens:
                description: The size of prompt for which the wait for the first token is given.
                type: int
              max_wait_s:
                description: The longest wait for the first token after a prompt of prompt_tokens.
                type: float
          general: *need
      benchmark_adopt:
        description: Whether a run replaces model_selection.json. With auto it does, unless the run had a bad day.
        type: str
        choices: [auto, always, never]
        default: auto
      benchmark_toks_norm_ceiling:
        description: The speed in tok/s that earns the full speed score.
        type: float
        default: 40
      benchmark_coding_threshold:
        description: Lead of the coding composite over the general one that makes a coding model.
        type: float
        default: 0.1
      benchmark_coding_patterns:
        description: Parts of a name that make a coding model.
        type: list
        elements: str
        default: [coder, codestral, codellama, starcoder, codegemma, devstral]
      model_category_overrides:
        description: Model name to coding or general.
        type: dict
        default: {}
      benchmark_small_max_gb:
        description: Estimated RAM below which a model is small.
        type: float
        default: 10
      benchmark_medium_max_gb:
        description: Estimated RAM above which a model is large.
        type: float
        default: 15
      benchmark_size_overhead_factor:
        description: Estimated RAM over size on disk.
        type: float
        default: 1.2
      benchmark_small_timeout:
        description: Seconds for one request to a small model.
        type: float
        default: 300
      benchmark_medium_timeout:
        description: Seconds for one request to a medium model.
        type: float
        default: 900
      benchmark_large_timeout:
        description: Seconds for one request to a large model.
        type: float
        default: 1200
      benchmark_load_timeout:
        description: Seconds for loading a model.
        type: float
        default: 900
      benchmark_skip_aliases:
        description: Names that are never measured.
        type: list
        elements: str
        default: [coder-128k, coder-32k, coder-rotate, llama-family, gemma-family]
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
      slot1_model:
        description: The model that holds slot 1 whatever the benchmark finds, or none to keep the slot empty.
        type: str
      slot2_model:
        description: The model that holds slot 2 whatever the benchmark finds, or none to keep the slot empty.
        type: str
      slot3_model:
        description: The model that holds slot 3 whatever the benchmark finds, or none to keep the slot empty.
        type: str
      slot4_model:
        description: The model that holds slot 4 whatever the benchmark finds, or none to keep the slot empty.
        type: str
      slot5_model:
        description: The model that holds slot 5 whatever the benchmark finds, or none to keep the slot empty.
        type: str
      slot6_model:
        description: The model that holds slot 6 whatever the benchmark finds, or none to keep the slot empty.
        type: str
