---
- name: Measure the installed models and choose the six slots
  hosts: "{{ 'ollama_servers' if 'ollama_servers' in groups else 'localhost' }}"
  gather_facts: false
  tasks:
    - name: Benchmark and report
      block:
        - name: Benchmark
          ansible.builtin.import_role:
            name: slotbench.ollama.benchmark
            rolespec_validate: false  # check_settings validates, and also converts text

        - name: Report
          ansible.builtin.import_role:
            name: slotbench.ollama.report
            rolespec_validate: false
          vars:
            report_run: "{{ benchmark_measured.run | default(none) }}"
            report_scored: "{{ benchmark_scored }}"
      always:
        - name: Sum up the hosts
          slotbench.ollama.__private.list_outcomes:
          run_once: true  # noqa: run-once[task]
