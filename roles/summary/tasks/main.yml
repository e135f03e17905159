---
- name: Check the settings
  slotbench.ollama.__private.check_settings:
    role: summary
  register: __summary_checked

- name: Give the host what it needs
  ansible.builtin.import_role:
    name: slotbench.ollama._common
  vars:
    __common_needs: [requests]
  when: __summary_checked.settings.summary_url is none  # with a tunnel, the host needs nothing

- name: Summarize the chat
  slotbench.ollama.ollama_summarize:
    api_key: "{{ ollama_api_key | default(omit) }}"
    settings: "{{ __summary_checked.settings }}"
