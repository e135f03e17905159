---
- name: Check the settings
  slotbench.ollama.__private.check_settings:
    role: evaluate
    writes_results: true
  register: __evaluate_checked

- name: Give the host what it needs
  ansible.builtin.import_role:
    name: slotbench.ollama._common
  vars:
    __common_needs: [requests, numpy]
    __common_runs_code: true

- name: Evaluate the models
  slotbench.ollama.ollama_evaluate:
    endpoints: "{{ evaluate_endpoints }}"
    judge: "{{ evaluate_judge }}"
    api_key: "{{ ollama_api_key }}"
    settings: "{{ __evaluate_checked.settings }}"
    results_dir: "{{ __evaluate_checked.results_dir }}"
  register: __evaluate_done
