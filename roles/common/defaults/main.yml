---
ollama_general_url: http://127.0.0.1:11434
ollama_coding_url: http://127.0.0.1:11435
ollama_api_key: null
ollama_num_thread: null
ollama_instance_memory_gb: null
