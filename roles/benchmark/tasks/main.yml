---
- name: Prepare
  ansible.builtin.import_role:
    name: slotbench.ollama.common
    rolespec_validate: false  # check_settings validates, and also converts text
  vars:
    __common_writes_results: true
    __common_needs: [requests, numpy, bubblewrap]

- name: List the installed models
  slotbench.ollama.ollama_list:
    api_key: "{{ ollama_api_key }}"
    settings: "{{ __common_checked.settings }}"
  register: __benchmark_found

- name: Measure the models
  slotbench.ollama.ollama_bench:
    models: "{{ __benchmark_found.models }}"
    others: "{{ __benchmark_found.others }}"
    set_aside: "{{ __benchmark_found.set_aside }}"
    previous_selection: "{{ __common_checked.results_dir }}/model_selection.json"
    api_key: "{{ ollama_api_key }}"
    settings: "{{ __common_checked.settings }}"
  register: __benchmark_measured

- name: Choose the six
  slotbench.ollama.ollama_score:
    run: "{{ __benchmark_measured.run }}"
  register: __benchmark_scored
  when: not ansible_check_mode
