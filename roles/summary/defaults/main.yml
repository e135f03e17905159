---
summary_chat: null
summary_url: null
summary_runs: 2
summary_threads: null
summary_max_context: 8192
summary_facts: null
summary_prompt: null
summary_prompts_dir: null
summary_skip_current: false
summary_results_dir: bench-out
summary_omit_text: false
summary_candidates: 40

# Shared with other roles.
ollama_general_url: http://127.0.0.1:11434
ollama_coding_url: http://127.0.0.1:11435
ollama_api_key: null
ollama_num_thread: null
ollama_instance_memory_gb: null
ollama_max_loaded_models: null
benchmark_models: []
benchmark_num_predict: 500
benchmark_think: false
benchmark_state_dir: ~/.local/state/slotbench
