---
# Every variable, at its default. Uncomment one to change it; docs/variables.md explains them.

## The instances, as seen from the host. Equal URLs mean one instance; null means detected.
# ollama_general_url: http://127.0.0.1:11434
# ollama_coding_url: http://127.0.0.1:11435
# ollama_api_key: null
# ollama_num_thread: null
# ollama_instance_memory_gb: null
# ollama_max_loaded_models: null

## What 03_benchmark.yml measures. Empty lists mean all models, and the built-in suites.
# benchmark_profile: verified
# benchmark_models: []
# benchmark_exclude: []
# benchmark_suites: []
# benchmark_skip_aliases: [coder-128k, coder-32k, coder-rotate, llama-family, gemma-family]
# benchmark_num_predict: 500
# benchmark_think: false
# benchmark_exhaustive: false
# benchmark_fresh: false
# benchmark_time_budget: null
# benchmark_results_dir: benchmarks/results
# benchmark_state_dir: ~/.local/state/slotbench

## How it decides
# benchmark_thresholds:
#   min_tokens_per_sec: 5.0
#   min_quality_score: 0.6
#   min_composite_score: 0.55
# benchmark_weights: {quality: 0.45, speed: 0.30, latency: 0.25}
# benchmark_needs: {}
# benchmark_adopt: auto
# benchmark_toks_norm_ceiling: 40
# benchmark_coding_threshold: 0.10
# benchmark_coding_patterns: [coder, codestral, codellama, starcoder, codegemma, devstral]
# model_category_overrides: {}

## Pins, for 03 and 04 alike: a model, or "none" to keep the slot empty
# slot1_model: null
# slot2_model: null
# slot3_model: null
# slot4_model: null
# slot5_model: null
# slot6_model: null

## Tiers, and timeouts in seconds
# benchmark_small_max_gb: 10
# benchmark_medium_max_gb: 15
# benchmark_size_overhead_factor: 1.2
# benchmark_small_timeout: 300
# benchmark_medium_timeout: 900
# benchmark_large_timeout: 1200
# benchmark_load_timeout: 900

## 04_models.yml: docs/serving.md
# models_aliases: []
# models_also_warm: []
# models_keep_warm_service: true
# status_metrics_file: null

## 02_instances.yml: docs/instances.md
# instances_binary: ""
# instances_user: ""
# instances_models_dir: ""
# instances_cpus: []
# instances_first_port: 11434
# instances_max_loaded_models: 3
# instances_environment: {}
# instances_unit_dir: /etc/systemd/system

## evaluate.yml: docs/evaluate.md
# benchmark_runs: 4
# evaluate_endpoints: []
# evaluate_judge: null
# evaluate_limit: null
# evaluate_temperature: null
# evaluate_top_p: null
# evaluate_top_k: null
# evaluate_repeat_penalty: 1.0
# evaluate_seed: 42

## summarize.yml and suggest_facts.yml: docs/summary.md
# summary_chat: null
# summary_url: null
# summary_runs: 2
# summary_threads: null
# summary_max_context: 8192
# summary_facts: null
# summary_prompt: null
# summary_prompts_dir: null
# summary_skip_current: false
# summary_results_dir: bench-out
# summary_omit_text: false
# summary_candidates: 40

## report.yml: docs/output.md
# report_file: null
# report_adopt: false

## Examples
# models_aliases:
#   - {name: coder-128k, slot: 3, num_ctx: 131072}
#   - {name: coder-32k, slot: 4, num_ctx: 32768}
#   - {name: coder-rotate, slot: 6, num_ctx: 32768}
#   - {name: llama-family, model: "llama3.2:3b", system: Answer kindly and in words that a child can follow.}
#   - {name: gemma-family, model: "gemma3:12b-it-q4_K_M", system: Answer kindly and in words that a child can follow.}
# models_also_warm:
#   - {model: nomic-embed-text, instance: general}
# benchmark_needs:
#   coding: {tools: true, context: 32768, prompt_tokens: 4000, max_wait_s: 60}
#   general: {vision: true}
# model_category_overrides:
#   "qwen3:14b": coding
