---
- name: Check the settings
  slotbench.ollama.__private.check_settings:
  register: __models_checked

- name: Give the host what it needs
  ansible.builtin.import_role:
    name: slotbench.ollama._common
  vars:
    __common_needs: [requests]

- name: Pull and warm the slots
  slotbench.ollama.ollama_slots:
    selection: "{{ __models_checked.results_dir }}/model_selection.json"
    clients_dir: "{{ __models_checked.results_dir }}/clients"
    api_key: "{{ ollama_api_key }}"
    settings: "{{ __models_checked.settings }}"
  register: __models_served

- name: Set the keep-warm timer
  slotbench.ollama.__private.ollama_keep_warm:
    state: "{{ __models_served.units.state }}"
    plan: "{{ __models_served.units.plan }}"
    python: "{{ __models_served.units.python }}"
    user: "{{ __models_served.units.user }}"
    metrics_dir: "{{ __models_served.units.metrics_dir }}"
  become: "{{ __models_served.units.state != 'unchanged' }}"
  register: __models_timer
  ignore_errors: true  # a password is no proof of privilege, and the slots are warm either way

- name: Show the slots
  slotbench.ollama.__private.show_slots:
    summary: "{{ __models_served.summary }}"
    upkeep: "{{ 'The keep-warm timer could not be set; see above.' if __models_timer is failed else __models_served.upkeep }}"
