---
argument_specs:
  main:
    short_description: Pull the selected models and keep them warm
    options:
      models_aliases:
        description: Modelfile aliases to create, each on a slot's model or on a named one.
        type: list
        elements: dict
        default: []
        options:
          name:
            description: The alias.
            type: str
            required: true
          slot:
            description: The slot whose model it names.
            type: int
            choices: [1, 2, 3, 4, 5, 6]
          model:
            description: The model that it names, instead of a slot.
            type: str
          num_ctx:
            description: Its context size.
            type: int
          system:
            description: Its system prompt.
            type: str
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
      models_also_warm:
        description: Further models to keep warm beside the slots, such as an embedding model.
        type: list
        elements: dict
        default: []
        options:
          model:
            description: Its name.
            type: str
            required: true
          instance:
            description: The instance that holds it.
            type: str
            choices: [general, coding]
            default: general
      status_metrics_file:
        description: A file on the host to which the keep-warm timer writes Prometheus metrics.
        type: str
      models_keep_warm_service:
        description: Under systemd, keep the slots warm across restarts.
        type: bool
        default: true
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
      benchmark_results_dir:
        description: Folder on the controller for reports and the selection.
        type: str
        default: benchmarks/results
      benchmark_state_dir:
        description: Folder on the host for stored replies.
        type: str
        default: ~/.local/state/slotbench
      benchmark_load_timeout:
        description: Seconds for loading a model.
        type: float
        default: 900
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
