---
# The playbooks load these defaults. An empty value means the one in main.yml.
summary_chat: "{{ lookup('env', 'TLDR_BENCH_CHAT') }}"
summary_url: "{{ lookup('env', 'TLDR_BENCH_URL') }}"
summary_runs: "{{ lookup('env', 'TLDR_BENCH_RUNS') }}"
summary_threads: "{{ lookup('env', 'TLDR_BENCH_THREADS') }}"
summary_facts: "{{ lookup('env', 'TLDR_BENCH_FACTS') }}"
summary_prompts_dir: "{{ lookup('env', 'TLDR_BENCH_PROMPTS') }}"
summary_skip_current: "{{ lookup('env', 'TLDR_BENCH_SKIP_CURRENT') }}"
summary_results_dir: "{{ lookup('env', 'TLDR_BENCH_OUT') }}"
summary_omit_text: "{{ lookup('env', 'TLDR_BENCH_OMIT_TEXT') }}"
summary_candidates: "{{ lookup('env', 'TLDR_BENCH_CANDIDATES') }}"
benchmark_models: "{{ lookup('env', 'TLDR_BENCH_MODELS') }}"  # noqa: var-naming[no-role-prefix]
