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
