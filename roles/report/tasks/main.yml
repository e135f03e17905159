---
- name: Write the reports and the selection
  slotbench.ollama.write_report:
    run: "{{ __benchmark_measured.run | default(omit) }}"
    scored: "{{ __benchmark_scored }}"
    results_dir: "{{ __common_checked.results_dir }}"
  register: __report_written
