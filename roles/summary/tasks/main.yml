---
- name: Prepare
  ansible.builtin.include_role:
    name: slotbench.ollama.common
    tasks_from: "{{ 'settings' if summary_url else 'main' }}"  # with a tunnel, the host needs nothing
    rolespec_validate: false  # check_settings validates, and also converts text
  vars:
    __common_roles: [summary]

- name: Summarize the chat
  slotbench.ollama.ollama_summarize:
    api_key: "{{ ollama_api_key | default(omit) }}"
    settings: "{{ __common_checked.settings }}"
