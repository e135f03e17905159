---
benchmark_profile: verified
benchmark_models: []
benchmark_exclude: []
benchmark_suites: []
benchmark_num_predict: 500
benchmark_think: false
benchmark_exhaustive: false
benchmark_fresh: false
benchmark_time_budget: null
benchmark_results_dir: benchmarks/results
benchmark_state_dir: ~/.local/state/slotbench

benchmark_thresholds:
  min_tokens_per_sec: 5.0
  min_quality_score: 0.6
  min_composite_score: 0.55
benchmark_weights: {quality: 0.45, speed: 0.30, latency: 0.25}
benchmark_needs: {}
benchmark_adopt: auto
benchmark_toks_norm_ceiling: 40
benchmark_coding_threshold: 0.10
benchmark_coding_patterns: [coder, codestral, codellama, starcoder, codegemma, devstral]
model_category_overrides: {}

benchmark_small_max_gb: 10
benchmark_medium_max_gb: 15
benchmark_size_overhead_factor: 1.2
benchmark_small_timeout: 300
benchmark_medium_timeout: 900
benchmark_large_timeout: 1200
benchmark_load_timeout: 900
benchmark_skip_aliases: [coder-128k, coder-32k, coder-rotate, llama-family, gemma-family]

# Shared with other roles.
ollama_general_url: http://127.0.0.1:11434
ollama_coding_url: http://127.0.0.1:11435
ollama_api_key: null
ollama_num_thread: null
ollama_instance_memory_gb: null
ollama_max_loaded_models: null
slot1_model: null
slot2_model: null
slot3_model: null
slot4_model: null
slot5_model: null
slot6_model: null
