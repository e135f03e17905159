---
models_aliases: []
slot1_model: null
slot2_model: null
slot3_model: null
slot4_model: null
slot5_model: null
slot6_model: null
models_also_warm: []
models_keep_warm_service: true
status_metrics_file: null

# Shared with other roles.
ollama_general_url: http://127.0.0.1:11434
ollama_coding_url: http://127.0.0.1:11435
ollama_api_key: null
ollama_num_thread: null
ollama_instance_memory_gb: null
ollama_max_loaded_models: null
benchmark_results_dir: benchmarks/results
benchmark_state_dir: ~/.local/state/slotbench
benchmark_load_timeout: 900
benchmark_needs: {}
