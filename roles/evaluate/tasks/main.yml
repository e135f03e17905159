---
- name: Prepare
  ansible.builtin.import_role:
    name: slotbench.ollama.common
    rolespec_validate: false  # check_settings validates, and also converts text
  vars:
    __common_writes_results: true
    __common_needs: [requests, numpy, bubblewrap]
    __common_roles: [evaluate]

- name: Evaluate the models
  slotbench.ollama.ollama_evaluate:
    endpoints: "{{ evaluate_endpoints }}"
    judge: "{{ evaluate_judge }}"
    api_key: "{{ ollama_api_key }}"
    settings: "{{ __common_checked.settings }}"
    results_dir: "{{ __common_checked.results_dir }}"
  register: __evaluate_done
