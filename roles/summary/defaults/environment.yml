---
# The playbooks load these defaults.
summary_chat: "{{ lookup('env', 'TLDR_BENCH_CHAT') }}"
summary_url: "{{ lookup('env', 'TLDR_BENCH_URL') }}"
summary_runs: "{{ lookup('env', 'TLDR_BENCH_RUNS') or 2 }}"
summary_threads: "{{ lookup('env', 'TLDR_BENCH_THREADS') }}"
summary_facts: "{{ lookup('env', 'TLDR_BENCH_FACTS') }}"
summary_prompts_dir: "{{ lookup('env', 'TLDR_BENCH_PROMPTS') }}"
summary_skip_current: "{{ lookup('env', 'TLDR_BENCH_SKIP_CURRENT') or false }}"
summary_results_dir: "{{ lookup('env', 'TLDR_BENCH_OUT') or 'bench-out' }}"
summary_omit_text: "{{ lookup('env', 'TLDR_BENCH_OMIT_TEXT') or false }}"
summary_candidates: "{{ lookup('env', 'TLDR_BENCH_CANDIDATES') or 40 }}"
benchmark_models: "{{ lookup('env', 'TLDR_BENCH_MODELS') }}"  # noqa: var-naming[no-role-prefix]
