---
# The fleet of `make demo`: six models that deserve a slot, and one of each kind that does not.
# Every figure is invented.
time_scale: 0.01
jitter: 0.03
models:
  - {name: "llama3.2:3b", size_gb: 2.0, tokens_per_sec: 24, success_rate: {coding: 0.62, general: 0.78}}
  - {name: "llama3.1:8b", size_gb: 4.9, tokens_per_sec: 12, success_rate: {coding: 0.7, general: 0.86}}
  - name: "qwen3:14b"
    size_gb: 9.3
    tokens_per_sec: 7
    capabilities: [thinking]
    success_rate: {coding: 0.82, general: 0.92}
  - {name: "deepseek-coder-v2:16b", size_gb: 8.9, tokens_per_sec: 22, success_rate: {coding: 0.88, general: 0.7}}
  - {name: "qwen2.5-coder:7b", size_gb: 4.7, tokens_per_sec: 13, success_rate: {coding: 0.86, general: 0.68}}
  - {name: "codegemma:7b", size_gb: 5.0, tokens_per_sec: 10, success_rate: {coding: 0.76, general: 0.6}}
  # Fast, and has every marker of good code, but never a right answer.
  - {name: "bluffer-coder:1b", size_gb: 0.8, tokens_per_sec: 60, success_rate: 0, all_markers: true}
  # Able, but too slow.
  - {name: "codellama:34b", size_gb: 19, tokens_per_sec: 3.2, success_rate: 0.9}
  - {name: "llama3.2:latest", copy_of: "llama3.2:3b"}
  - {name: coder-32k, weights: "qwen2.5-coder:7b", parameters: {num_ctx: 32768}}
  - {name: nomic-embed-text, size_gb: 0.27, capabilities: [embedding], family: nomic-bert, context_length: 2048}
  - {name: "gpt-oss:120b-cloud", remote: true}
registry:
  - {name: "mistral:7b", size_gb: 4.4, tokens_per_sec: 13, success_rate: 0.72}
