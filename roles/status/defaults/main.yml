---
# Shared with other roles.
ollama_general_url: http://127.0.0.1:11434
ollama_coding_url: http://127.0.0.1:11435
ollama_api_key: null
benchmark_state_dir: ~/.local/state/slotbench
