---
- name: Prepare
  ansible.builtin.import_role:
    name: slotbench.ollama.common
    tasks_from: settings
    rolespec_validate: false  # check_settings validates, and also converts text
  vars:
    __common_roles: [summary]

- name: Propose facts
  slotbench.ollama.suggest_facts:
    settings: "{{ __common_checked.settings }}"
  run_once: true  # noqa: run-once[task]
