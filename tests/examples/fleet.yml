---
# The models that the examples name. The installed ones are measured several times, so keep them few.
time_scale: 0
models:
  - {name: "llama3.2:3b", tokens_per_sec: 30, success_rate: 1}
  - {name: "llama3.2:latest", copy_of: "llama3.2:3b"}
  - {name: "qwen3:4b", tokens_per_sec: 20, success_rate: 1, capabilities: [completion, vision]}
  - name: "qwen2.5-coder:7b"
    tokens_per_sec: 25
    success_rate: 1
    capabilities: [completion, tools]
    context_length: 131072
registry:
  - {name: "mistral:7b"}
  - {name: "gemma3:12b-it-q4_K_M"}
  - {name: nomic-embed-text, size_gb: 0.27, capabilities: [embedding], family: nomic-bert, context_length: 2048}
