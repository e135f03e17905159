---
benchmark_runs: 4
evaluate_endpoints: []
evaluate_judge: null
evaluate_limit: null
evaluate_temperature: null
evaluate_top_p: null
evaluate_top_k: null
evaluate_repeat_penalty: 1.0
evaluate_seed: 42

# Shared with other roles.
ollama_general_url: http://127.0.0.1:11434
ollama_coding_url: http://127.0.0.1:11435
ollama_api_key: null
ollama_num_thread: null
ollama_instance_memory_gb: null
ollama_max_loaded_models: null
benchmark_models: []
benchmark_suites: []
benchmark_num_predict: 500
benchmark_think: false
benchmark_fresh: false
benchmark_time_budget: null
benchmark_results_dir: benchmarks/results
benchmark_state_dir: ~/.local/state/slotbench
