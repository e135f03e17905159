---
# Six real models on Ollama 0.24, with one core for each instance. Speeds and the coding and general success rates were
# measured, the rates on every task. Load times and the rates for tools are guesses. The lengths of code and prose
# are set so that the baseline of `make speed` takes as long as it does on the real models.
time_scale: 0.01
jitter: 0.03
use_difficulty: true
use_usual_tokens: true
reply_tokens: {code: 350, prose: 400}
models:
  - name: "granite3.3:8b"
    family: granite
    quantization: Q4_K_M
    size_gb: 4.9
    tokens_per_sec: 4.8
    prompt_tokens_per_sec: 6
    load_seconds: 5
    success_rate: {coding: 0.775, general: 0.75, tools: 0.85}
    capabilities: [tools]
    context_length: 131072
    block_count: 40
    head_count: 32
    head_count_kv: 8
    embedding_length: 4096
  - name: "smollm3:3b"
    family: smollm3
    quantization: Q4_K_M
    size_gb: 1.9
    tokens_per_sec: 11.9
    prompt_tokens_per_sec: 16
    load_seconds: 2
    success_rate: {coding: 0.742, general: 0.7, tools: 0.2}
    capabilities: [tools, thinking]
    context_length: 65536
    block_count: 36
    head_count: 16
    head_count_kv: 4
    embedding_length: 2048
  - name: "granite3.3:2b"
    family: granite
    quantization: Q4_K_M
    size_gb: 1.5
    tokens_per_sec: 14.0
    prompt_tokens_per_sec: 14
    load_seconds: 1.5
    success_rate: {coding: 0.667, general: 0.658, tools: 0.65}
    capabilities: [tools]
    context_length: 131072
    block_count: 40
    head_count: 32
    head_count_kv: 8
    embedding_length: 2048
  - name: "smollm2:1.7b"
    family: llama
    quantization: Q8_0
    size_gb: 1.8
    tokens_per_sec: 13.7
    prompt_tokens_per_sec: 28
    load_seconds: 2
    success_rate: {coding: 0.558, general: 0.408}
    context_length: 8192
    block_count: 24
    head_count: 32
    head_count_kv: 32
    embedding_length: 2048
  - name: "smollm2:360m"
    family: llama
    quantization: Q8_0
    size_gb: 0.39
    tokens_per_sec: 59
    prompt_tokens_per_sec: 136
    load_seconds: 0.6
    success_rate: {coding: 0.417, general: 0.283}
    context_length: 8192
    block_count: 32
    head_count: 15
    head_count_kv: 5
    embedding_length: 960
  - name: "smollm2:135m"
    family: llama
    quantization: Q8_0
    size_gb: 0.14
    tokens_per_sec: 167
    prompt_tokens_per_sec: 413
    load_seconds: 0.4
    success_rate: {coding: 0.167, general: 0.05}
    context_length: 8192
    block_count: 30
    head_count: 9
    head_count_kv: 3
    embedding_length: 576
