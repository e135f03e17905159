---
- name: Check the settings
  slotbench.ollama.__private.check_settings:
    writes_results: true
  register: __benchmark_checked

- name: Give the host what it needs
  ansible.builtin.import_role:
    name: slotbench.ollama._common
  vars:
    __common_needs: [requests, numpy]
    __common_runs_code: "{{ __benchmark_checked.settings.benchmark_profile == 'verified' }}"

- name: List the installed models
  slotbench.ollama.ollama_list:
    api_key: "{{ ollama_api_key }}"
    settings: "{{ __benchmark_checked.settings }}"
  register: __benchmark_found

- name: Measure the models
  slotbench.ollama.ollama_bench:
    models: "{{ __benchmark_found.models }}"
    others: "{{ __benchmark_found.others }}"
    set_aside: "{{ __benchmark_found.set_aside }}"
    previous_selection: "{{ __benchmark_checked.results_dir }}/model_selection.json"
    api_key: "{{ ollama_api_key }}"
    settings: "{{ __benchmark_checked.settings }}"
  register: benchmark_measured

- name: Choose the six
  slotbench.ollama.ollama_score:
    run: "{{ benchmark_measured.run }}"
  register: benchmark_scored
  when: not ansible_check_mode
