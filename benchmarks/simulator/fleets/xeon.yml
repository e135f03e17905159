---
# The fleet that the speed targets are set on. Speeds and latencies were measured on a dual-socket Xeon host;
# the success rates are invented. Loading takes the default half second for each GB.
time_scale: 0.02
models:
  - {name: "codellama:34b", size_gb: 19, tokens_per_sec: 3.2, latency_ms: 4235.4, success_rate: 0.77}
  - {name: "deepseek-coder-v2:16b", size_gb: 8.9, tokens_per_sec: 23.5, latency_ms: 1568.5, success_rate: 0.83}
  - {name: "gemma3:12b-it-q4_K_M", size_gb: 8.1, tokens_per_sec: 6.1, latency_ms: 5941.9, success_rate: 0.87}
  - {name: "llama3.1:8b", size_gb: 4.9, tokens_per_sec: 11.8, latency_ms: 2202.0, success_rate: 0.73}
  - {name: "llama3.2:3b", size_gb: 2.0, tokens_per_sec: 23.0, latency_ms: 754.8, success_rate: 0.7}
  - {name: "qwen2.5-coder:14B", size_gb: 9.0, tokens_per_sec: 6.6, latency_ms: 2229.7, success_rate: 0.9}
  - {name: "qwen2.5-coder:7b", size_gb: 4.7, tokens_per_sec: 12.5, latency_ms: 1431.0, success_rate: 0.8}
  - {name: "deepseek-coder-v2:latest", copy_of: "deepseek-coder-v2:16b"}
  - {name: "qwen2.5-coder:latest", copy_of: "qwen2.5-coder:7b"}
