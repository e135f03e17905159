---
report_run: "{{ benchmark_measured.run | default(none) }}"
report_scored: "{{ benchmark_scored | default(none) }}"

report_file: null
report_adopt: false

# Shared with other roles.
benchmark_results_dir: benchmarks/results
